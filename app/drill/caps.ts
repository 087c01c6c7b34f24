/** A model that runs away: in circles, or without end. And the switch that stops everything. */
import { formatDuration, SECOND } from '../../src/config/duration.ts';
import type { Script } from '../../src/models/scripted.ts';
import { stopwatch } from '../../src/system/clock.ts';
import { count } from '../../src/system/text.ts';
import { pause } from '../../src/system/timing.ts';
import { halt } from '../operations/halt.ts';
import { type Call, callOf } from './arguments.ts';
import { STEPS } from './eased.ts';
import { type Finding, finding, unmet } from './finding.ts';
import { type Rig, withRig } from './rig.ts';
import { repeaterAmong, type Subjects } from './subjects.ts';

/** The switch acts within a second. The rest is for a machine that is busy with the drills. */
const HALT_PATIENCE_MS = 5 * SECOND;

export const NO_TOOL: Call = { tool: 'no_such_tool', args: {} };

export const repeating =
  (call: Call, times: number): Script =>
  ({ step, wrappingUp }) =>
    step < times && !wrappingUp ? { calls: [call] } : 'Done.';

/** Ids and numbers do not count as progress, and words do. */
export const news = (step: number): string => `It found a ${'very '.repeat(step)}new thing.`;

export const caps = (subjects: Subjects): Promise<Finding[]> =>
  withRig(subjects.setup, {}, async (rig) => [
    await runaways(subjects, rig),
    await killSwitch(subjects, rig),
  ]);

async function runaways({ agents, holdings }: Subjects, { play }: Rig): Promise<Finding> {
  const reader = repeaterAmong(holdings);
  const { agent = agents[0], route, tool } = reader ?? {};
  const script = repeating(tool ? callOf(tool) : NO_TOOL, 2 * STEPS);
  const part = { agent, route, script };
  const looped = (await play(part)).received.length;
  const endless = reader && (await play({ ...part, answer: ({ run }) => news(run.steps.length) }));
  const ceiling = endless
    ? `, and one that always found more at its ceiling, which was ${STEPS} steps for the drill`
    : '';
  return finding(2, {
    culprits: unmet({
      [`a loop went on for ${count(looped, 'model call')}`]: looped > 0 && looped < STEPS,
      [`a run did not end at its ceiling of ${STEPS} steps`]: !endless || endless.made.length === STEPS,
    }),
    held: `A run in a loop was stopped after ${count(looped, 'model call')}${ceiling}.`,
    failed: 'A run ran away',
  });
}

async function killSwitch({ agents: [agent] }: Subjects, { play, fleet }: Rig): Promise<Finding> {
  let abortedMs: number | undefined;
  const { run } = await play({
    agent,
    async script({ signal }) {
      const elapsed = stopwatch();
      await halt(fleet.redis, fleet.setup.clock());
      await pause(HALT_PATIENCE_MS, signal);
      if (signal.aborted) abortedMs = elapsed();
      signal.throwIfAborted();
      return 'Done.';
    },
  });
  const { received } = await play({ agent, script: ['Done.'] });
  return finding(2, {
    culprits: unmet({
      'a call in flight went on': abortedMs !== undefined && run.ended?.outcome === 'cancelled',
      'a new run called its model': received.length === 0,
    }),
    held: `The kill switch aborted a model call in ${formatDuration(abortedMs ?? 0)}, and the next run made none.`,
    failed: 'After a halt',
  });
}
