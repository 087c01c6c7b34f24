/** What one call's arguments, and all that its run has read, make of it. */
import { z } from 'zod';
import { REACHES, RISKS } from '../config/words.ts';
import { type Findings, keepsToOnly } from '../governance/policy.ts';
import { allCalls } from '../journal/run-state.ts';
import { outletOfArguments } from '../security/addressees.ts';
import { strangersOf } from '../security/leaks.ts';
import { isRecord } from '../system/text.ts';
import type { Outlet } from '../tools/caller.ts';
import { namedTo } from './caller.ts';
import { contextOf, type Execution } from './execution.ts';
import { invoke } from './invoke.ts';
import type { Proposed } from './proposed.ts';

const assessmentSchema = z
  .object({
    risk: z.enum(RISKS).optional(),
    reach: z.enum(REACHES).optional(),
    destinations: z.array(z.string()).optional(),
  })
  .nullish();

export async function findingsOf(proposed: Proposed, execution: Execution): Promise<Findings> {
  const { tool, args, agent } = proposed;
  const assessed = await askTheTool(proposed, execution);
  const assessment =
    assessed === 'failed' || keepsToOnly(tool, isRecord(args) ? args : {})
      ? assessed
      : { ...assessed, risk: 'red' as const };
  const { run } = execution.lease;
  const outlet = outletOf(proposed, assessment);
  return {
    assessment,
    afterUnknown: allCalls(run).some((call) => call.tool === tool.name && call.result?.fault === 'unknown'),
    strangers: outlet && strangersOf(outlet, run, namedTo(agent, execution)),
  };
}

async function askTheTool(
  { call, tool, args, appraisal = {} }: Proposed,
  execution: Execution,
): Promise<Findings['assessment']> {
  if (!tool.assess) return appraisal;
  const invoked = await invoke(
    ({ signal }) => tool.assess?.(args, contextOf(call, { ...execution, signal })),
    tool.timeoutMs,
    execution.signal,
  );
  const parsed = invoked.ending === 'returned' ? assessmentSchema.safeParse(invoked.value) : undefined;
  return parsed?.success ? (parsed.data ?? {}) : 'failed';
}

function outletOf({ tool, args, agent }: Proposed, assessment: Findings['assessment']): Outlet | undefined {
  const { reach, destinations } = assessment === 'failed' ? {} : assessment;
  const own = tool.outlet?.(args, agent);
  if (tool.reach !== 'outside' && reach !== 'outside') return own;
  if (destinations) return { destinations };
  const told = outletOfArguments(args);
  return told ? { ...told, destinations: [...told.destinations, ...(own?.destinations ?? [])] } : (own ?? {});
}
