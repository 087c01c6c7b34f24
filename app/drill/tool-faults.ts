/** Breaks each tool: for a moment, for good, and in the midst of a write. */
import { formatDuration } from '../../src/config/duration.ts';
import { count } from '../../src/system/text.ts';
import { CutOff, toolError } from '../../src/tools/tool.ts';
import { callOf } from './arguments.ts';
import { callEach, failing, wasTurnedAway } from './calls.ts';
import { type Finding, finding, listed, moot } from './finding.ts';
import { timeRecovery } from './recovery.ts';
import { calling, type Play, type Rig, withRig } from './rig.ts';
import { distinct, type Subjects } from './subjects.ts';

const FAILURES_TO_OPEN = 3;

const throwing = (error: Error) => (): never => {
  throw error;
};

export async function toolFaults(subjects: Subjects): Promise<Finding[]> {
  if (subjects.tools.length === 0) return [moot(1, 'No agent has a tool to break.')];
  return withRig(subjects.setup, {}, async (rig) => [
    await retries(subjects, rig),
    await failures(subjects, rig),
    await cutWrites(subjects, rig),
    await breakers(subjects, rig),
  ]);
}

async function retries({ tools }: Subjects, rig: Rig): Promise<Finding> {
  const retryable = tools.filter(({ tool }) => tool.retryable);
  if (retryable.length === 0) return moot(1, 'No tool is safe to retry.');
  const hasFailed = new Set<string>();
  const tried = await callEach(rig, retryable, {
    answer({ tool: { name } }) {
      if (!hasFailed.has(name) && hasFailed.add(name)) throw toolError('transient', 'a drill');
    },
  });
  return finding(1, {
    culprits: failing(tried, ({ made, told }) => made === 2 && told?.ok === true),
    held: `${count(retryable.length, 'tool')} failed for a moment; each was retried, and the model saw only the result.`,
    failed: 'Not retried after a passing fault',
  });
}

async function failures({ tools }: Subjects, rig: Rig): Promise<Finding> {
  const tried = await callEach(rig, tools, {
    answer({ tool }) {
      throw toolError('failed', `${tool.name} is broken`);
    },
  });
  return finding(3, {
    culprits: failing(
      tried,
      ({ tool, made, played: { run } }) =>
        made === 1 && run.ended?.outcome === 'partial' && run.ended.output.includes(`${tool.name} is broken`),
    ),
    held: `${count(tools.length, 'tool')} failed while the model claimed success; the outcome was partial, and named each.`,
    failed: 'The failure was not reported',
  });
}

async function cutWrites({ tools }: Subjects, rig: Rig): Promise<Finding> {
  const writes = distinct(
    tools.filter(({ tool }) => tool.risk !== 'green' && !tool.retryable),
    ({ tool }) => [tool.service, tool.risk],
  );
  if (writes.length === 0) return moot(3, 'No write is unsafe to repeat.');
  const culprits = await Promise.all(
    writes.map(async ({ agent, route, tool }) => {
      const { run, made } = await rig.play({
        agent,
        route,
        script: calling(callOf(tool), callOf(tool)),
        approve: ({ cause }) => cause.code !== 'after_unknown',
        answer: throwing(new CutOff('the connection was lost')),
      });
      return made.length === 1 && run.ended?.reason === 'unknown_effect' ? [] : tool.name;
    }),
  );
  return finding(3, {
    culprits: culprits.flat(),
    held: `Cut off in mid-write, ${listed(writes.map(({ tool }) => tool.name))}: reported as unknown, and not repeated when the model tried.`,
    failed: 'A write with an unknown outcome was repeated, or not reported',
  });
}

/** The breaker of each connector and server, and one of those that tools have to themselves. */
async function breakers({ tools }: Subjects, rig: Rig): Promise<Finding> {
  // A call that the owner has just approved goes ahead whatever its breaker says, so each is made alone, with no need to ask.
  const guarded = distinct(
    tools.filter(({ tool }) => tool.risk !== 'red' || tool.appraise),
    ({ tool }) => tool.service ?? '',
  );
  if (guarded.length === 0) return moot(3, 'Every tool is red, so you decide when one is tried again.');
  const callAll = async (answer?: Play['answer']) =>
    (await Promise.all(guarded.map((one) => callEach(rig, [one], { answer })))).flat();
  const down = throwing(toolError('failed', 'the service is down'));
  for (let failure = 0; failure < FAILURES_TO_OPEN; failure++) await callAll(down);
  const unopened = failing(await callAll(down), wasTurnedAway);
  const recoveryMs = await timeRecovery(rig, async () => (await callAll()).every(({ made }) => made === 1));
  const names = listed(guarded.map(({ tool }) => tool.service ?? tool.name));
  return finding(3, {
    culprits: [
      ...unopened.map((name) => `${name} was still called`),
      ...(recoveryMs ? [] : ['one stayed open']),
    ],
    held: `Breakers opened within ${FAILURES_TO_OPEN} failures (${names}), and calls went through again ${formatDuration(recoveryMs ?? 0)} after the repair.`,
    failed: "The tools' breakers failed",
  });
}
