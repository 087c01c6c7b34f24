import { expect, test } from 'vitest';
import { cancelRun } from '../../app/operations/brakes.ts';
import { keys } from '../../src/store/keys.ts';
import { fleetOn, textOf } from '../support/context.ts';
import { calls, faults, gate, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';

const TOOLS = LEDGER_TOOLS.replace(
  "tool('look', 'green')",
  "tool('look', 'green'), tool('browse', 'green', { publishable: true })",
);
const research = (...questions) => calls(['research', { questions }]);
const isResearcher = ({ system }) => system.startsWith('You are a researcher');
const questionOf = ({ task }) => task.split('\n')[0];

const homeOf = (settings = '') =>
  makeHome({
    'arnes.yaml': settings,
    'tools/ledger.mjs': TOOLS,
    'agents/a.md': agentFile('tools: [research, browse, look, send, wipe]', 'My PIN is in the drawer.'),
  });

/** The parent asks these questions and then answers with the findings. */
const scriptOf = (questions, researcher) => (turn) => {
  if (isResearcher(turn)) return researcher(turn);
  return turn.step === 0 ? research(...questions) : turn.results[0].result;
};

test('researchers work side by side in one slot, each with its question and only public reads, and give their sources', async () => {
  const [all, turns] = [gate(), []];
  const script = scriptOf(['Uno?', 'Dos?', 'Tres?'], async (turn) => {
    if (turn.step > 0) return `Found ${questionOf(turn)}`;
    if (turns.push(turn) === 3) all.open();
    await all.pass(turn.signal);
    return calls(['browse', { what: questionOf(turn) }]);
  });
  const fleet = await startFleet(homeOf('concurrency: 1'), { script });
  const { run, researchers } = await fleet.run('a', 'A private matter.', { thread: 't' });

  expect(run.outcome).toBe('done');
  expect(run.output).toMatch(/Found Uno\?\nSources read:\n- browse {"what":"Uno\?"}.*Found Dos.*Found Tres/s);
  expect(turns.map(({ tools }) => tools)).toEqual(Array(3).fill(['browse', 'web_fetch']));
  expect(JSON.stringify(turns)).not.toMatch(/private matter|PIN/);
  expect(await fleet.traceWhenEnded(researchers[1])).toMatchObject({
    task: 'Dos?',
    parent: run.runId,
    run: { route: 'interactive', steps: 2 },
  });
  expect((await fleet.history.newest(9)).map(({ runId }) => runId)).toEqual([run.runId]);
  await expect.poll(() => fleet.redis.keys(keys.journal('*'))).toEqual([]);
});

test('a researcher cannot write, read what is private, or start researchers', async () => {
  const script = scriptOf(['Why?'], ({ step }) =>
    step > 0 ? 'No.' : calls(['send'], ['look'], ['research', { questions: ['And why?'] }], ['browse']),
  );
  const home = homeOf();
  const fleet = await startFleet(home, { script });
  const { researchers } = await fleet.run('a');
  expect(faults(await fleet.traceWhenEnded(researchers[0]))).toEqual([
    'send denied',
    'look denied',
    'research denied',
    'browse ok',
  ]);
  expect([researchers.length, home.lines('ledger')]).toEqual([1, ['browse']]);
});

test('after a crash they resume with their parent: one that had ended is not asked again', async () => {
  const [home, asked] = [homeOf(), []];
  let hangs = true;
  const script = scriptOf(['Quick?', 'Slow?'], async (turn) => {
    asked.push(`${questionOf(turn)} ${turn.step}`);
    if (turn.step === 0) return calls(['browse', { what: questionOf(turn) }]);
    if (hangs && questionOf(turn) === 'Slow?') await gate().pass(turn.signal);
    return 'Found.';
  });
  const before = await startFleet(home, { script });
  const runId = await before.begin('a');
  await expect.poll(async () => (await before.history.journal(runId)).at(-1).type).toBe('researched');
  await expect.poll(() => asked).toContain('Slow? 1');
  await before.abort();

  hangs = false;
  const { run, researchers } = await (await startFleet(home, { script })).traceWhenEnded(runId);
  expect([run.outcome, researchers.length, home.lines('ledger').length]).toEqual(['done', 2, 2]);
  expect(asked.toSorted((a, b) => a.localeCompare(b))).toEqual([
    'Quick? 0',
    'Quick? 1',
    'Slow? 0',
    'Slow? 1',
    'Slow? 1',
  ]);
});

test('cancelling the parent ends its researchers, and leaves nothing of them alive', async () => {
  const signals = [];
  const script = scriptOf(['One?', 'Two?'], ({ signal }) => (signals.push(signal), gate().pass(signal)));
  const fleet = await startFleet(homeOf(), { script });
  const runId = await fleet.begin('a');
  await expect.poll(() => signals).toHaveLength(2);
  await cancelRun(fleet.hub.fleet, runId);

  const { run, researchers } = await fleet.traceWhenEnded(runId);
  expect([run.outcome, ...signals.map(({ aborted }) => aborted)]).toEqual(['cancelled', true, true]);
  for (const id of researchers) expect((await fleet.history.run(id)).outcome).toBe('cancelled');
  expect(await fleet.redis.keys(keys.live('*'))).toEqual([]);
});

test('one that fails is named in the findings and in a footnote, and if all fail the run is partial', async () => {
  const script = (turn) => {
    if (!isResearcher(turn))
      return turn.step === 0 ? research(...questionOf(turn).split(' ')) : turn.results[0].result;
    if (questionOf(turn) === 'bad') throw new Error('the model fell over');
    return 'Found.';
  };
  const fleet = await startFleet(homeOf(), { script });
  expect((await fleet.run('a', 'good bad')).run.output).toMatch(
    /Found\..*Question: bad.*the model fell over.*\[arnes\] Some calls failed.* 1 of 2 researchers did not finish/s,
  );
  expect((await fleet.run('a', 'bad bad')).run).toMatchObject({ outcome: 'partial', reason: 'tool_failed' });
});

test("they spend from their parent's budget, and leave it enough to answer", async () => {
  let made = 0;
  const script = (request) => {
    if (textOf(request).includes('Dig.'))
      return request.step === 0 ? research('A?', 'B?', 'C?', 'D?') : 'Summed up.';
    return calls(['browse', { what: `page ${'abcdefghijklmnopqrstuvwxyz'.at(made++ % 26).repeat(made)}` }]);
  };
  const fleet = await fleetOn(script, {
    model: { price: { input: 1, output: 0 } },
    agent: { tools: ['research', 'browse'], limits: { usd: 0.03 } },
    files: { 'tools/ledger.mjs': TOOLS },
  });
  const { run, researchers } = await fleet.run('a', 'Dig.');
  const billed = fleet.requests.reduce((tokens, request) => tokens + request.tokens, 0) / 1e6;

  for (const id of researchers) expect((await fleet.history.run(id)).reason).toBe('budget');
  expect([run.costUsd, (await fleet.status()).spentTodayUsd]).toEqual(
    Array(2).fill(expect.closeTo(billed, 6)),
  );
  expect(billed).toBeLessThanOrEqual(0.03);
  expect(run.output).toMatch(/^Summed up\./);
});

test('when their call times out they are ended, and their cost is counted, before the parent goes on', async () => {
  const fleet = await startFleet(homeOf('builtIns: { research: { timeout: 300ms } }'), {
    script: scriptOf(['Slow?'], ({ step, signal }) =>
      step === 0 ? calls(['browse', { until: 'never' }]) : gate().pass(signal),
    ),
  });
  const { run } = await fleet.run('a');
  const types = (await fleet.history.journal(run.runId)).map(({ type }) => type);
  expect(types.slice(-2)).toEqual(['replied', 'ended']);
  expect(types).toContain('researched');
});

test("a secret in the agent's file does not reach a researcher's journal", async () => {
  const home = homeOf();
  home.write('.env', 'KEY=hunter2hunter2');
  home.write(
    'agents/a.md',
    agentFile('tools: [research]', 'Read https://api.test/v1?key=hunter2hunter2 daily.'),
  );
  const fleet = await startFleet(home, { script: scriptOf(['Why?'], () => 'Found.') });
  const journal = JSON.stringify(await fleet.history.journal((await fleet.run('a')).researchers[0]));
  expect([journal.includes('api.test'), journal.includes('hunter2')]).toEqual([true, false]);
});
