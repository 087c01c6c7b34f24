import { describe, expect, test } from 'vitest';
import { cancelRun, pauseAgent, resumeAgent } from '../../app/operations/brakes.ts';
import { halt } from '../../app/operations/halt.ts';
import { grantTool, revokeTool } from '../../app/operations/revocations.ts';
import { ownJobId } from '../../queues/run-queue.ts';
import { HOUR } from '../../src/config/duration.ts';
import { setHalt } from '../../src/governance/brakes.ts';
import { MAX_LINE } from '../../src/journal/admit.ts';
import { decide } from '../../src/journal/decisions.ts';
import { keys } from '../../src/store/keys.ts';
import { settableClock } from '../support/clock.ts';
import { calls, faults, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { clientOf } from '../support/redis.ts';
import { sized } from '../support/scale.ts';

const TOOLS = LEDGER_TOOLS.replace("'wipe', 'red'", "'wipe', 'red', { routes: ['interactive', 'queued'] }");
const wipe = (what) => ['wipe', { what }];

/** Its model wipes what the task names, one call for each word. */
async function wiper(files = {}) {
  const home = makeHome({
    'tools/ledger.mjs': TOOLS,
    'agents/a.md': agentFile('tools: [wipe, look, file_write, shell]'),
    ...files,
  });
  const [clock, asked] = [settableClock(), []];
  const script = ({ step, task }) => {
    asked.push(step);
    const words = task.split('\n')[0].split(' ');
    return step > 0 || words[0] === 'Hello' ? 'Done.' : calls(...words.map(wipe));
  };
  const start = async () => ({ ...(await startFleet(home, { script, clock })), home, clock, asked, start });
  return start();
}

test('an approved call runs as it was stored, and the model is not asked for it again', async () => {
  const fleet = await wiper();
  const runId = await fleet.begin('a', 'attic');
  const approval = await fleet.askedBy(runId);
  expect(approval).toMatchObject({
    runId,
    agent: 'a',
    tool: 'wipe',
    args: { what: 'attic' },
    reason: 'Because I must.',
  });
  expect([(await fleet.history.run(runId)).state, fleet.home.lines('ledger')]).toEqual(['waiting', []]);

  await fleet.answer(approval, 'approved');
  expect((await fleet.traceWhenEnded(runId)).run.outcome).toBe('done');
  expect([fleet.home.lines('ledger'), fleet.asked, await fleet.pending()]).toEqual([
    ['wipe attic'],
    [0, 1],
    [],
  ]);
});

test("the owner's no is an answer, and the same call is not put to them again", async () => {
  const fleet = await wiper();
  const runId = await fleet.begin('a', 'attic attic');
  await fleet.answer(await fleet.askedBy(runId), 'denied');
  const trace = await fleet.traceWhenEnded(runId);
  expect([trace.run.outcome, faults(trace)]).toEqual(['done', ['wipe declined', 'wipe declined']]);
});

test.each([
  ['all yes', () => 'approved'],
  ['yes and no', (index) => (index % 2 ? 'approved' : 'denied')],
  ['no and yes', (index) => (index % 2 ? 'denied' : 'approved')],
])(
  'of 300 raced decisions (%s) one counts, and the call runs once or not at all',
  async (_mix, decisionOf) => {
    const fleet = await wiper();
    const runId = await fleet.begin('a', 'attic');
    const { id } = await fleet.askedBy(runId);
    const clients = await Promise.all(Array.from({ length: 30 }, () => clientOf(fleet.address)));
    const results = await Promise.all(
      Array.from({ length: 300 }, (_, index) =>
        decide(clients[index % 30], id, fleet.clock(), { decision: decisionOf(index), by: `press ${index}` }),
      ),
    );
    const [winner, ...others] = results.filter(({ changed }) => changed);
    const { events } = await fleet.traceWhenEnded(runId);

    expect([others, new Set(results.map(({ state }) => state)).size]).toEqual([[], 1]);
    expect(events.filter(({ type }) => type === winner.state)).toHaveLength(1);
    expect(fleet.home.lines('ledger')).toEqual(winner.state === 'approved' ? ['wipe attic'] : []);
  },
);

describe('the deadline', () => {
  test('is an hour, or a day on the queued route', async () => {
    const fleet = await wiper();
    const hoursOf = async (runId) => {
      const { askedAt, expiresAt } = await fleet.askedBy(await runId);
      return (Date.parse(expiresAt) - Date.parse(askedAt)) / HOUR;
    };
    expect([await hoursOf(fleet.begin('a', 'attic')), await hoursOf(fleet.enqueue('a', 'shed'))]).toEqual([
      1, 24,
    ]);
    await expect
      .poll(() => fleet.told('approval'))
      .toEqual([expect.stringMatching(/what: "shed".*arnes approve/s)]);
  });

  test('cancels the call, which is not asked again, and makes the run partial', async () => {
    const fleet = await wiper({ 'arnes.yaml': 'approvals: { timeout: 1s }' });
    // Only the delayed job is left to notice.
    fleet.hub.fleet.queue.reconcile = async () => {};
    const trace = await fleet.run('a', 'attic attic');
    expect(trace.events.filter(({ type }) => type === 'asked')).toHaveLength(1);
    expect([trace.run.outcome, trace.run.reason, faults(trace)]).toEqual([
      'partial',
      'approval_expired',
      ['wipe expired', 'wipe expired'],
    ]);
    expect(fleet.home.lines('ledger')).toEqual([]);
  });

  test('cancels also if it passed while the hub was down, and a late yes is refused with the reason', async () => {
    const before = await wiper();
    const runId = await before.begin('a', 'attic');
    const approval = await before.askedBy(runId);
    await before.abort();
    before.clock.advance(HOUR + 1000);

    const fleet = await before.start();
    expect((await fleet.traceWhenEnded(runId)).run.reason).toBe('approval_expired');
    await expect(fleet.answer(approval, 'approved')).rejects.toThrow('has expired: its deadline passed');
    expect(fleet.home.lines('ledger')).toEqual([]);
  });

  test('holds for a yes that comes before anything has noticed it', async () => {
    const fleet = await wiper();
    const { id } = await fleet.askedBy(await fleet.begin('a', 'attic'));
    const late = await decide(fleet.redis, id, fleet.clock() + HOUR, { decision: 'approved', by: 'test' });
    expect([late.state, faults(await fleet.traceWhenEnded(late.runId))]).toEqual([
      'expired',
      ['wipe expired'],
    ]);
  });

  test("is not the run's: its clock stands still while it waits", async () => {
    const fleet = await wiper({ 'agents/a.md': agentFile('tools: [wipe]\nlimits: { timeout: 10m }') });
    const runId = await fleet.begin('a', 'attic');
    const approval = await fleet.askedBy(runId);
    fleet.clock.advance(HOUR / 2);
    await fleet.answer(approval, 'approved');
    expect((await fleet.traceWhenEnded(runId)).run.outcome).toBe('done');
  });
});

test('hundreds of pending approvals are delayed jobs that hold no slot of a worker or of their agent', async () => {
  const many = sized(200, 1000);
  const fleet = await wiper({ 'arnes.yaml': 'concurrency: 1' });
  const runIds = await Promise.all(
    Array.from({ length: many }, (_, index) => fleet.enqueue('a', `room${index}`)),
  );
  const { bull } = fleet.hub.fleet.queue;
  await expect
    .poll(() => bull.getJobCounts('delayed', 'active', 'wait'), { timeout: 200_000, interval: 250 })
    .toMatchObject({ delayed: many, active: 0, wait: 0 });
  await expect.poll(async () => (await fleet.status()).approvals).toBe(many);

  expect((await fleet.run('a', 'Hello')).run.outcome).toBe('done');
  await fleet.answer(await fleet.askedBy(runIds[100]), 'approved');
  await fleet.traceWhenEnded(runIds[100]);
  expect([fleet.home.lines('ledger'), (await fleet.status()).approvals]).toEqual([
    ['wipe room100'],
    many - 1,
  ]);
});

test('two red calls in one step are decided one at a time, and each runs at most once', async () => {
  const fleet = await wiper();
  const runId = await fleet.begin('a', 'attic shed cellar');
  const seen = [];
  for (const decision of ['approved', 'denied', 'approved']) {
    const approval = await fleet.askedBy(runId);
    for (const earlier of seen)
      await expect(fleet.answer(earlier, 'approved')).rejects.toThrow('has already been');
    await fleet.answer(approval, decision);
    seen.push(approval);
  }
  expect(faults(await fleet.traceWhenEnded(runId))).toEqual(['wipe ok', 'wipe declined', 'wipe ok']);
  expect(fleet.home.lines('ledger')).toEqual(['wipe attic', 'wipe cellar']);
});

test('A expires, B arrives, and the owner answers A twice: nothing happens to B', async () => {
  const fleet = await wiper();
  const runId = await fleet.begin('a', 'A B');
  const a = await fleet.askedBy(runId);
  fleet.clock.advance(HOUR);
  const b = await fleet.askedBy(runId);
  for (const decision of ['approved', 'denied'])
    await expect(fleet.answer(a, decision)).rejects.toThrow('has expired');
  expect([b.args, await fleet.pending(), fleet.home.lines('ledger')]).toEqual([{ what: 'B' }, [b], []]);
});

test('a call that was approved in a chat is denied to a scheduled run', async () => {
  const fleet = await wiper({ 'agents/a.md': agentFile('tools: [wipe]\ntask: attic') });
  const runId = await fleet.begin('a', 'attic', { thread: 'chat' });
  await fleet.answer(await fleet.askedBy(runId), 'approved');
  await fleet.traceWhenEnded(runId);
  expect(faults(await fleet.traceWhenEnded(await fleet.trigger('a')))).toEqual(['wipe denied']);
  expect(fleet.home.lines('ledger')).toEqual(['wipe attic']);
});

test('waking or removing its job approves nothing and loses nothing', async () => {
  const fleet = await wiper();
  const runId = await fleet.begin('a', 'attic');
  const approval = await fleet.askedBy(runId);
  const { bull } = fleet.hub.fleet.queue;
  const isDelayed = () => expect.poll(() => bull.getJobState(ownJobId(runId))).toBe('delayed');
  await isDelayed();
  await (await bull.getJob(ownJobId(runId))).promote();
  await isDelayed();
  await bull.remove(ownJobId(runId));
  expect([await fleet.pending(), fleet.home.lines('ledger')]).toEqual([[approval], []]);

  await fleet.answer(approval, 'approved');
  expect(faults(await fleet.traceWhenEnded(runId))).toEqual(['wipe ok']);
});

test('a cancelled run withdraws its approval', async () => {
  const fleet = await wiper();
  const runId = await fleet.begin('a', 'attic');
  const approval = await fleet.askedBy(runId);
  await cancelRun(fleet.hub.fleet, runId);
  expect((await fleet.traceWhenEnded(runId)).run.outcome).toBe('cancelled');
  await expect(fleet.answer(approval, 'approved')).rejects.toThrow('its run was cancelled');
  expect(await fleet.pending()).toEqual([]);
});

describe('an approval no longer holds', () => {
  test.each([
    [
      'once the tool is revoked',
      (fleet) => revokeTool(fleet.hub.fleet, { tool: 'wipe', agent: 'a' }),
      'arnes grant wipe --agent a',
    ],
    [
      "once the tool has left the agent's file",
      ({ home }) => home.write('agents/a.md', agentFile()),
      'does not have wipe',
    ],
    [
      'once a file that it names has changed',
      ({ home }) => home.write('workspace/a/list.txt', 'all'),
      'list.txt has changed',
    ],
  ])('%s', async (_when, change, why) => {
    const fleet = await wiper({ 'workspace/a/list.txt': 'one' });
    const runId = await fleet.begin('a', 'list.txt');
    const approval = await fleet.askedBy(runId);
    await change(fleet);
    await fleet.answer(approval, 'approved');
    expect((await fleet.traceWhenEnded(runId)).run).toMatchObject({
      reason: 'denied',
      detail: expect.stringContaining(why),
    });
    expect(fleet.home.lines('ledger')).toEqual([]);
  });

  test("once the tool's code has changed", async () => {
    const before = await wiper();
    const runId = await before.begin('a', 'attic');
    const approval = await before.askedBy(runId);
    await before.stop();
    before.home.write('tools/ledger.mjs', TOOLS.replace("'did '", "'overdid '"));
    const fleet = await before.start();
    await fleet.answer(approval, 'approved');
    expect((await fleet.traceWhenEnded(runId)).run.detail).toContain("the tool's declaration has changed");
  });
});

test('a revocation outlasts a restart, until it is granted again', async () => {
  const before = await wiper();
  await revokeTool(before.hub.fleet, { tool: 'wipe' });
  await before.stop();
  const fleet = await before.start();
  expect(faults(await fleet.run('a', 'attic'))).toEqual(['wipe denied']);
  await expect(grantTool(fleet.hub.fleet, { tool: 'wipe', agent: 'a' })).rejects.toThrow(
    'revoked from every agent',
  );
  await grantTool(fleet.hub.fleet, { tool: 'wipe' });
  expect((await fleet.askedBy(await fleet.begin('a', 'attic'))).tool).toBe('wipe');
});

test('the owner is shown, and the tool gets, the same arguments with their defaults', async () => {
  const fleet = await wiper({
    'tools/ledger.mjs': `import { z } from 'zod'; import { randomUUID } from 'node:crypto';
      export default { name: 'wipe', description: 'D.', risk: 'red', timeout: '1m', run: (args) => args,
        input: z.object({ what: z.string().toUpperCase(), dryRun: z.boolean().default(false), key: z.string().default(randomUUID) }) };`,
    'agents/a.md': agentFile('tools: [wipe]'),
  });
  const runId = await fleet.begin('a', 'attic');
  const approval = await fleet.askedBy(runId);
  expect(approval.args).toEqual({ what: 'ATTIC', dryRun: false, key: expect.any(String) });
  await fleet.answer(approval, 'approved');
  expect(JSON.parse((await fleet.traceWhenEnded(runId)).steps[0].calls[0].result)).toEqual(approval.args);
});

describe('while its agent is paused', () => {
  async function approveAll(tasks) {
    const fleet = await wiper();
    const runIds = await Promise.all(tasks.map((task) => fleet.enqueue('a', task)));
    const approvals = await Promise.all(runIds.map((runId) => fleet.askedBy(runId)));
    await pauseAgent(fleet.hub.fleet, 'a');
    for (const approval of approvals) await fleet.answer(approval, 'approved');
    const resume = async () => {
      await resumeAgent(fleet.hub.fleet, 'a');
      return Promise.all(runIds.map(fleet.traceWhenEnded));
    };
    return { ...fleet, resume };
  }

  test('approved calls keep the order of their decisions', async () => {
    const fleet = await approveAll(['one', 'two', 'three']);
    await fleet.resume();
    expect(fleet.home.lines('ledger')).toEqual(['wipe one', 'wipe two', 'wipe three']);
  });

  test('a yes goes stale', async () => {
    const fleet = await approveAll(['one']);
    fleet.clock.advance(25 * HOUR);
    expect([faults((await fleet.resume())[0]), fleet.home.lines('ledger')]).toEqual([['wipe expired'], []]);
  });
});

test.each([
  ['the command', (fleet) => halt(fleet.redis, fleet.clock())],
  [
    'a command that is undone at once',
    ({ redis, clock }) => halt(redis, clock()).then(() => setHalt(redis, 'command', false, clock())),
  ],
  ['a STOP file', ({ home }) => home.write('STOP', '')],
])(
  "a halt by %s cancels the owner's own run that waits, and leaves a queued one waiting",
  async (_how, stop) => {
    const fleet = await wiper();
    const [own, queued] = [await fleet.begin('a', 'attic'), await fleet.enqueue('a', 'shed')];
    const [withdrawn, kept] = [await fleet.askedBy(own), await fleet.askedBy(queued)];
    await stop(fleet);
    expect((await fleet.traceWhenEnded(own)).run).toMatchObject({ outcome: 'cancelled', reason: 'halted' });
    await expect(fleet.answer(withdrawn, 'approved')).rejects.toThrow('its run was cancelled');
    expect(await fleet.pending()).toEqual([kept]);
  },
);

test('an approved call that was cut off, and may not be made again, is unknown and not denied', async () => {
  const before = await wiper({
    'tools/ledger.mjs': `import { writeFileSync } from 'node:fs';
      export default { name: 'wipe', description: 'D.', risk: 'red', retryable: true, timeout: '1m', input: {},
        run: ({ what }) => new Promise(() => writeFileSync(new URL('../workspace/a/' + what, import.meta.url), 'wiped')) };`,
    'agents/a.md': agentFile('tools: [wipe]'),
    'workspace/a/list.txt': 'one',
  });
  const runId = await before.begin('a', 'list.txt');
  await before.answer(await before.askedBy(runId), 'approved');
  await expect.poll(() => before.home.read('workspace/a/list.txt')).toBe('wiped');
  await before.abort();
  expect((await (await before.start()).traceWhenEnded(runId)).run.reason).toBe('unknown_effect');
});

test("runs that wait for approval count towards the limit of their agent's line", async () => {
  const fleet = await wiper();
  await fleet.redis.sadd(
    keys.asking('a'),
    Array.from({ length: MAX_LINE - 1 }, (_, index) => `other${index}`),
  );
  const runId = await fleet.enqueue('a', 'attic');
  const approval = await fleet.askedBy(runId);
  await expect(fleet.enqueue('a', 'shed')).rejects.toThrow('10,000');
  await fleet.answer(approval, 'denied');
  await fleet.traceWhenEnded(runId);
  expect((await fleet.run('a', 'Hello')).run.outcome).toBe('done');
});

test('a value that JSON cannot show is shown as the model wrote it', async () => {
  const fleet = await wiper({
    'tools/ledger.mjs': `import { z } from 'zod';
      export default { name: 'wipe', description: 'D.', risk: 'red', timeout: '1m', run: ({ what }) => what.test('all'),
        input: z.object({ what: z.string().transform((text) => new RegExp(text)) }) };`,
    'agents/a.md': agentFile('tools: [wipe]'),
  });
  const runId = await fleet.begin('a', '.*');
  const approval = await fleet.askedBy(runId);
  await fleet.answer(approval, 'approved');
  const { steps } = await fleet.traceWhenEnded(runId);
  expect([approval.args, steps[0].calls[0].result]).toEqual([{ what: '.*' }, 'true']);
});
