/** What the audit log records. Each entry goes to Redis in the same step as the change that it reports. */
import { z } from 'zod';
import { RISKS } from '../config/words.ts';
import { FORMAT } from '../store/format.ts';
import { sha256 } from '../system/digest.ts';
import { oneLine, shorten } from '../system/text.ts';
import type { JournalEvent } from './events.ts';
import { openCalls, type RunState } from './run-state.ts';

const MAX_ARGS_CHARS = 8000;

export const auditEntry = z.object({
  v: z.number(),
  at: z.number(),
  type: z.enum([
    ...(['call', 'failure', 'denial', 'asked', 'decision'] as const),
    ...(['revoke', 'grant', 'halt', 'unhalt', 'pause', 'resume', 'cancel'] as const),
    ...(['configuration', 'adopted', 'pruned', 'memory'] as const),
  ]),
  agent: z.string().optional(),
  runId: z.string().optional(),
  tool: z.string().optional(),
  risk: z.enum(RISKS).optional(),
  /** Long arguments are the start of their JSON, with a digest of the whole. */
  args: z.union([z.record(z.string(), z.unknown()), z.string()]).optional(),
  argsSha256: z.string().optional(),
  approvalId: z.string().optional(),
  by: z.string().optional(),
  detail: z.string().optional(),
});

export type AuditEntry = z.infer<typeof auditEntry>;

export const storedEntry = (entry: Omit<AuditEntry, 'v'>): string => JSON.stringify({ v: FORMAT, ...entry });

/** For a script that has the key `audit`. */
export const audited = (entry: string): string => `redis.call('XADD', key.audit, '*', 'e', ${entry})`;

/** Empty if the event is none of the audit log's business. */
export function auditOf(run: RunState, event: JournalEvent): string {
  const call = 'callId' in event ? openCalls(run).find(({ id }) => id === event.callId) : undefined;
  if (!call) return '';
  const entry = (type: AuditEntry['type'], more: Partial<AuditEntry>): string =>
    storedEntry({
      at: event.at,
      type,
      agent: run.admitted.agent,
      runId: run.runId,
      tool: shorten(call.tool, 64),
      ...more,
    });

  if (event.type === 'asked')
    return entry('asked', { approvalId: event.approvalId, ...argsOf(event.args ?? call.args) });
  if (event.type === 'intent' && event.risk !== 'green')
    return entry('call', {
      risk: event.risk,
      approvalId: event.approvalId,
      ...argsOf(call.asked?.args ?? call.args),
    });
  if (event.type !== 'result' || event.fault === undefined) return '';
  const detail = oneLine(event.text, 500);
  if (event.fault === 'denied') return entry('denial', { risk: event.risk, detail, ...argsOf(call.args) });
  const wasRecorded = call.intent && call.intent.risk !== 'green';
  return wasRecorded ? entry('failure', { risk: event.risk, detail: `${event.fault}: ${detail}` }) : '';
}

function argsOf(args: Record<string, unknown>): Pick<AuditEntry, 'args' | 'argsSha256'> {
  const json = JSON.stringify(args);
  return json.length <= MAX_ARGS_CHARS
    ? { args }
    : { args: shorten(json, MAX_ARGS_CHARS), argsSha256: sha256(json) };
}
