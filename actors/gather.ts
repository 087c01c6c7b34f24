/** What comes before the model: the agent's errands, one at a time, and then the data that they and other agents give it. */
import type { Agent } from '../src/config/agent.ts';
import { argsOf } from '../src/executor/errands.ts';
import { ERRANDS } from '../src/journal/codes.ts';
import type { Draft } from '../src/journal/events.ts';
import { type Heritage, joined } from '../src/journal/heritage.ts';
import { GIVEN_DATA } from '../src/journal/labels.ts';
import { lastOutput } from '../src/journal/outputs.ts';
import { type RunState, yieldOf } from '../src/journal/run-state.ts';
import { errandText } from '../src/journal/trace-notes.ts';
import { localTime } from '../src/system/clock.ts';
import { oneLine } from '../src/system/text.ts';
import type { RunScope } from './scope.ts';

interface Part {
  from: string;
  text: string;
  /** An errand's labels are those of its result. */
  heritage?: Heritage;
}

/** The next thing to record before the run can be prepared, if there is any. */
export async function gather(
  scope: RunScope,
  agent: Agent,
): Promise<Draft<'errand' | 'gathered'> | undefined> {
  const { run } = scope.lease;
  if (run.gathered) return undefined;
  for (const kind of ERRANDS) {
    // A task from the owner or from a producer is to be done, whatever a watch or a `before` would say.
    const source = kind === 'command' || run.admitted.route === 'scheduled' ? agent.job[kind] : undefined;
    if (source && !run.errands.some(({ id }) => id === kind))
      return { type: 'errand', kind, args: argsOf(source, scope.toolbox) };
  }

  const parts = [...(await outputsFor(scope, agent)), ...yieldsOf(run)];
  if (parts.length === 0) return undefined;
  const given = { untrusted: run.admitted.data ? [GIVEN_DATA] : [], private: [], quotes: [], links: [] };
  return {
    type: 'gathered',
    from: parts.map(({ from }) => from),
    data: parts.map(({ from, text }) => `## ${from}\n${text}`).join('\n\n'),
    heritage: joined([given, ...parts.flatMap(({ heritage }) => heritage ?? [])]),
  };
}

function yieldsOf(run: RunState): Part[] {
  return run.errands.flatMap(({ id, args }) => {
    const kind = id === 'watch' ? id : 'before';
    const text = yieldOf(run, kind)?.text.trim() || '(nothing)';
    return {
      from: `${kind === 'watch' ? 'The watch on' : 'The output of'} ${oneLine(errandText(args), 200)}`,
      text,
    };
  });
}

async function outputsFor(
  { lease, redis, toolbox }: RunScope,
  { name, job, timezone }: Agent,
): Promise<Part[]> {
  const { thread, after } = lease.run.admitted;
  if (thread !== undefined) return [];
  const found = await Promise.all(
    job.outputs.map(async (agent) => ({ agent, last: await lastOutput(redis, agent) })),
  );
  return found.flatMap(({ agent, last }) => {
    // A run that follows another has that one's output already.
    if (!last || (after && last.runId === after.runId)) return [];
    const whose = agent === name ? 'Your own last output' : `The last output of ${agent}`;
    // A value may have become a secret since.
    return {
      from: `${whose}, of ${localTime(last.at, timezone)}`,
      text: toolbox.redact(last.text),
      heritage: last.heritage,
    };
  });
}
