import type { Agent } from '../src/config/agent.ts';
import { fitThread } from '../src/context/thread.ts';
import type { Draft } from '../src/journal/events.ts';
import { readThread } from '../src/journal/threads.ts';
import type { Move } from './next-move.ts';
import { prefixOf } from './prefix-of.ts';
import type { RunScope } from './scope.ts';
import { finalVerdict, verdictOnClaim } from './verdicts.ts';

/** Readies a run that was just claimed, new or resumed. Calls for its end if it may not go on. */
export async function prepare(scope: RunScope): Promise<Move | undefined> {
  const { lease, toolbox, clock, signal } = scope;
  if (signal.aborted) return undefined;
  const verdict = finalVerdict(lease.run) ?? verdictOnClaim(lease, clock());
  if (verdict) return { to: 'end', verdict };

  const { admitted, prepared } = lease.run;
  const agent = toolbox.findAgent(admitted.agent);
  if (typeof agent === 'string')
    return { to: 'end', verdict: { outcome: 'failed', reason: 'agent_unavailable', detail: agent } };
  if (!prepared) await lease.append(await freeze(scope, agent));
  return undefined;
}

async function freeze({ lease, toolbox, models, redis }: RunScope, agent: Agent): Promise<Draft<'prepared'>> {
  const { admitted } = lease.run;
  const { thread: name } = admitted;
  const thread =
    name === undefined ? undefined : await readThread(redis, { agent: agent.name, thread: name });
  return {
    type: 'prepared',
    ...prefixOf(agent, admitted, { toolbox, models }),
    thread: thread && fitThread(thread, agent.context.thread),
    models: agent.models,
    limits: agent.limits,
    timezone: agent.timezone,
  };
}
