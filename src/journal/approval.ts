/** A pending approval, as the owner sees it. All of it comes from its run's journal. */
import { z } from 'zod';
import { ROUTES } from '../config/words.ts';
import { iso } from '../system/clock.ts';
import { oneLine } from '../system/text.ts';
import { cause } from './events.ts';
import { sourcesByLabel } from './heritage.ts';
import { awaitedCall, type RunState } from './run-state.ts';

/** The code of the warning in a run that a restore has held; and the field of its `live` hash, for as long as it is held. */
export const RESTORED = 'restored';

export const approvalSchema = z.object({
  id: z.string(),
  runId: z.string(),
  agent: z.string(),
  route: z.enum(ROUTES),
  tool: z.string(),
  args: z.record(z.string(), z.unknown()),
  /** What the tool found out that the arguments do not say. If that changes, the approval no longer holds. */
  facts: z.record(z.string(), z.string()).optional(),
  /** In the model's own words, which prove nothing. */
  reason: z.string().nullable(),
  cause,
  read: sourcesByLabel,
  /** The files that its arguments name. If one changes, the approval no longer holds. */
  files: z.array(z.string()),
  /** Its run comes from a backup, so the call may have been made since. */
  restored: z.boolean().optional(),
  askedAt: z.string(),
  expiresAt: z.string(),
});

export type Approval = z.infer<typeof approvalSchema>;

export function approvalOf(run: RunState): Approval | undefined {
  const call = run.ended ? undefined : awaitedCall(run);
  if (!call?.asked) return undefined;
  const { approvalId, at, timeoutMs, read, files } = call.asked;
  return {
    id: approvalId,
    runId: run.runId,
    agent: run.admitted.agent,
    route: run.admitted.route,
    tool: call.tool,
    args: call.asked.args ?? call.args,
    facts: call.asked.facts,
    reason: oneLine(run.steps.at(-1)?.reply.text ?? '', 500) || null,
    cause: call.asked.cause,
    read,
    files: files.map(({ path }) => path),
    restored: run.warnings.includes(RESTORED) || undefined,
    askedAt: iso(at),
    expiresAt: iso(at + timeoutMs),
  };
}
