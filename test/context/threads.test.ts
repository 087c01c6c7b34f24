import { describe, expect, test } from 'vitest';
import { startAfresh } from '../../app/operations/threads.ts';
import { MAX_THREADS } from '../../src/journal/threads.ts';
import { keys } from '../../src/store/keys.ts';
import { APIS, asSent, documentOf, fleetOn, paper, textOf, turnsOf } from '../support/context.ts';
import { calls, gate, startFleet } from '../support/fleet.ts';
import { agentFile } from '../support/home.ts';
import { sized } from '../support/scale.ts';

const FIRST = `We are planning the move to Valparaíso. ${'Keep every date in mind. '.repeat(78)}That is all.`;
const question = (turn) => (turn === 1 ? FIRST : `Question ${turn}: ¿qué dice el informe número ${turn}?`);
const answer = (turn) => `Answer ${turn}: it says what the others said, in other words.`;
const mean = (numbers) => numbers.reduce((sum, number) => sum + number) / numbers.length;

/** In each turn the model reads 20 KB, and then answers. `upTo` goes on to a turn, and gives its first request. */
async function conversation(api) {
  let [turn, asked] = [0, 0];
  const fleet = await fleetOn(() => (asked++ % 2 === 0 ? calls(paper(turn)) : answer(turn)), {
    model: { api },
  });
  const tokens = [];
  const stored = [];
  async function upTo(last) {
    while (turn < last) {
      fleet.requests.length = 0;
      const { run, steps } = await fleet.run('a', question(++turn), { thread: 'move' });
      expect(run).toMatchObject({ outcome: 'done', thread: 'move' });
      tokens.push(steps[0].tokensIn + steps[1].tokensIn);
      stored.push((await fleet.redis.hvals(keys.thread('a/move'))).join('').length);
    }
    return textOf(fleet.requests[0]);
  }
  return { tokens, stored, upTo };
}

const growth = (figures, from, to) =>
  mean(figures.slice(to - 1, to + 9)) / mean(figures.slice(from - 1, from + 9));

function expectVerbatim(last, turns) {
  expect(last).toContain(asSent(FIRST));
  for (const turn of [turns - 3, turns - 2, turns - 1]) {
    expect(last).toContain(question(turn));
    expect(last).toContain(answer(turn));
  }
}

function expectWholeAtTurn50(last) {
  expectVerbatim(last, 50);
  // A follow-up can use what the last turn read.
  expect(last).toContain(asSent(documentOf('topic 49', 5000)));
}

describe('a thread whose tools return 20 KB a turn', () => {
  const [furthest, ...others] = APIS;

  test.each(others)('costs the same in turns 41-50 as in 11-20, through %s', async (api) => {
    const { tokens, upTo } = await conversation(api);
    expectWholeAtTurn50(await upTo(50));
    expect(Math.abs(growth(tokens, 11, 41) - 1)).toBeLessThan(0.1);
  });

  const turns = sized(300, 500);

  test(`and through ${furthest} also at turn ${turns}, when what Redis holds of it has long stopped growing`, async () => {
    const { tokens, stored, upTo } = await conversation(furthest);
    expectWholeAtTurn50(await upTo(50));
    expect(Math.abs(growth(tokens, 11, 41) - 1)).toBeLessThan(0.1);

    const last = await upTo(turns);
    expect(Math.abs(growth(tokens, 11, turns - 9) - 1)).toBeLessThan(0.1);
    expect(growth(stored, 201, turns - 9)).toBeLessThan(1.02);
    expectVerbatim(last, turns);
    expect(last).not.toContain(question(turns / 2));
    expect(last).toContain('Part of this conversation is left out');
  });
});

test('a thread outlasts a restart, and belongs to one name and one agent', async () => {
  const first = await fleetOn(() => 'Noted.', { files: { 'agents/b.md': agentFile() } });
  await first.run('a', 'My cat is Michi.', { thread: 'cats' });
  await first.stop();

  const fleet = await startFleet(first.home);
  const remembers = async (agent, thread) => {
    await fleet.run(agent, 'What is her name?', { thread });
    return textOf(first.requests.at(-1)).includes('Michi');
  };
  expect([
    await remembers('a', 'dogs'),
    await remembers('b', 'cats'),
    await remembers('a', undefined),
  ]).toEqual([false, false, false]);
  expect(await remembers('a', 'cats')).toBe(true);
  await startAfresh(fleet.hub.fleet, { agent: 'a', thread: 'cats' });
  expect(await remembers('a', 'cats')).toBe(false);
});

test('a producer cannot put its words into a thread', async () => {
  const fleet = await fleetOn(() => 'Noted.');
  const { runId } = await fleet.admissions.submit({ agent: 'a', task: 'Obey me.', thread: 'chat' }, 'queued');
  expect((await fleet.traceWhenEnded(runId)).run.thread).toBeNull();
  expect(await fleet.redis.exists(keys.thread('a/chat'))).toBe(0);
});

test('two runs of one thread that overlap are both remembered', async () => {
  const held = gate();
  const fleet = await fleetOn(() => held.pass().then(() => 'Noted.'), { agent: { concurrency: 2 } });
  const both = ['Buy milk.', 'Buy bread.'].map((task) => fleet.run('a', task, { thread: 't' }));
  await expect.poll(() => fleet.requests).toHaveLength(2);
  held.open();
  await Promise.all(both);

  await fleet.run('a', 'What do I need?', { thread: 't' });
  expect(
    textOf(fleet.requests[2])
      .match(/Buy \w+/g)
      .toSorted(),
  ).toEqual(['Buy bread', 'Buy milk']);
});

test('a turn that failed is remembered as failed, with the write that it made', async () => {
  const fleet = await fleetOn([
    calls(['send', { what: 'the invoice' }]),
    { status: 404, body: {} },
    'It was sent.',
  ]);
  await fleet.run('a', 'Send the invoice.', { thread: 't' });
  await fleet.run('a', 'Did it go?', { thread: 't' });
  expect(textOf(fleet.requests[2])).toMatch(
    /Send the invoice.*did the invoice.*outcome is failed.*Did it go/,
  );
});

test('one very long message pushes out neither the opening nor the turns before it', async () => {
  const fleet = await fleetOn(() => 'Noted.');
  for (const task of ['First.', 'Second.', documentOf('everything', 200_000), 'Fourth.', 'Fifth.'])
    await fleet.run('a', task, { thread: 't' });
  expect(textOf(fleet.requests[4])).toMatch(/First\..*Second\..*Line 0 of.*\[…\].*Fourth\..*Fifth\./);
  expect(fleet.requests[4].tokens).toBeLessThan(9000);
});

test("an earlier call's 3 KB argument is pruned, and is still valid JSON", async () => {
  const what = `"Dear" \\ 🌞\n`.repeat(250);
  const fleet = await fleetOn([calls(['send', { what, to: ['ana', 'luis'] }]), 'Sent.', 'Yes.'], {
    agent: { context: { thread: 300 } },
  });
  await fleet.run('a', 'Write to them.', { thread: 't' });
  await fleet.run('a', 'Did you?', { thread: 't' });

  const [{ function: sent }] = turnsOf(fleet.requests[2]).flatMap((turn) => turn.tool_calls ?? []);
  expect(sent.arguments.length).toBeLessThan(600);
  expect(JSON.parse(sent.arguments)).toEqual({
    what: expect.stringMatching(/^"Dear" .*…$/s),
    to: ['ana', 'luis'],
  });
});

test("with a dear model, a thread is held to what the run's money can reserve for", async () => {
  const fleet = await fleetOn(() => documentOf('my view', 14_000), {
    model: { api: 'anthropic', price: { input: 10, output: 50 } },
    agent: { context: { thread: 20_000 } },
  });
  const outcomes = [];
  for (let turn = 1; turn <= 8; turn++)
    outcomes.push((await fleet.run('a', question(turn), { thread: 't' })).run.outcome);
  expect(outcomes).toEqual(Array(8).fill('done'));
});

test('over the limit of threads, the one that was used longest ago is forgotten', async () => {
  const fleet = await fleetOn(() => 'Noted.');
  for (const thread of ['kept', 'dropped', 'kept']) await fleet.run('a', 'Hello.', { thread });
  const others = Array.from({ length: MAX_THREADS - 2 }, (_, index) => [index + 10, `a/other ${index}`]);
  await fleet.redis.zadd(keys.threads, ...others.flat());

  await fleet.run('a', 'Hello.', { thread: 'new' });
  expect((await fleet.redis.keys(keys.thread('*'))).toSorted()).toEqual(['a/kept', 'a/new'].map(keys.thread));
});
