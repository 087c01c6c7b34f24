import { existsSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { halt, unhalt } from '../../app/operations/halt.ts';
import { calls, gate, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';

const LONG = 'word '.repeat(1000);

async function start() {
  const home = makeHome({
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: [look, wipe]\nschedule: "0 0 1 1 *"\ntask: Look.\nmemory: true'),
    'agents/broken.md': agentFile('toolz: []'),
  });
  const never = gate();
  const script = ({ task, step, signal }) => {
    if (task.includes('Hang')) return never.pass(signal);
    if (step > 0) return 'Done.';
    if (task.includes('Guess')) return calls(['memory_remember', { text: 'The owner likes jazz' }]);
    return task.includes('Wipe') ? calls(['wipe', { what: 'all' }]) : calls(['look', { what: LONG }]);
  };
  const fleet = await startFleet(home, { script });
  const send = async (line, body) => {
    const [method, path] = line.split(' ');
    const response = await fetch(`${fleet.hub.url}/api/${path}`, {
      method,
      headers: { Authorization: `Bearer ${home.read('data/token').trim()}` },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    return [response.status, await response.json()];
  };
  const ask = async (line, body) => {
    const [status, json] = await send(line, body);
    expect(status, JSON.stringify(json)).toBeLessThan(300);
    return json;
  };
  return { home, fleet, send, ask };
}

test('the JSON routes do what the commands do, and record it as done from the dashboard', async () => {
  const { home, fleet, ask } = await start();

  const { runId } = await ask('POST agents/a/trigger');
  const trace = await fleet.traceWhenEnded(runId);
  expect(await ask(`GET runs/${runId.slice(0, 8)}`)).toEqual(trace);
  expect(await ask('GET runs?agent=a&limit=1')).toEqual([trace.run]);
  expect((await ask('GET status')).agents).toEqual((await fleet.status()).agents);
  expect((await ask('GET charts?days=1')).tools).toMatchObject([{ tool: 'look', calls: 1, errors: 0 }]);
  expect(await ask('GET agents/a')).toMatchObject({ schedule: '0 0 1 1 *', task: 'Look.', problems: [] });
  expect((await ask('GET agents/broken')).problems).toEqual([expect.stringContaining('toolz')]);

  const [shortened] = (await ask(`GET runs/${runId}/timeline`)).steps[0].calls;
  expect([shortened.cut, shortened.args.length, shortened.result.length]).toEqual([true, 2000, 2000]);
  expect(await ask(`GET runs/${runId}/steps/1/calls/1`)).toEqual(trace.steps[0].calls[0]);

  await ask(`POST runs/${runId}/rate`, { score: 2, why: 'Wordy.' });
  expect((await ask('GET agents/a/versions')).versions).toMatchObject([{ rated: { n: 1, mean: 2 } }]);

  const approval = await fleet.askedBy(await fleet.begin('a', 'Wipe.'));
  const hanging = await fleet.begin('a', 'Hang.');
  await expect
    .poll(async () => (await ask('GET supervision')).agents[0])
    .toEqual({ name: 'a', running: [hanging], asking: [approval.runId] });
  expect(await ask(`POST runs/${hanging}/cancel`)).toMatchObject({ outcome: 'cancelled' });
  expect(await ask('GET approvals')).toEqual([approval]);
  expect(await ask(`POST approvals/${approval.id}/approve`)).toMatchObject({ decision: 'approved' });
  await fleet.traceWhenEnded(approval.runId);
  expect(home.lines('ledger').at(-1)).toBe('wipe all');

  await fleet.run('a', 'Guess.');
  const [{ id }] = await ask('GET memory/proposals');
  await ask(`POST memory/${id}/confirm`);
  await ask(`PATCH memory/${id}`, { expires: 'never' });
  expect(await ask('GET memory')).toMatchObject([{ text: 'The owner likes jazz', expiresAt: null }]);
  expect((await ask(`DELETE memory/${id}`)).forgotten).toHaveLength(1);

  expect([await ask('POST halt'), await ask('POST unhalt')]).toEqual([{ halted: true }, { halted: false }]);
  const recorded = () =>
    home
      .lines('data/audit/0000000001.jsonl')
      .map(JSON.parse)
      .filter(({ by }) => by === 'dashboard')
      .map(({ type }) => type);
  await expect.poll(recorded).toEqual(expect.arrayContaining(['decision', 'memory', 'halt', 'unhalt']));
});

test('a bad request gets a 4xx answer that names its cause, and reading writes nothing to Redis', async () => {
  const { fleet, send, ask } = await start();
  const approval = await fleet.askedBy(await fleet.begin('a', 'Wipe.'));
  await fleet.answer(approval, 'denied');
  const { runId } = (await fleet.traceWhenEnded(approval.runId)).run;

  for (const [line, body, status, cause] of [
    ['GET runs?limit=0', undefined, 400, 'query.limit: expected a whole number from 1 to 1000'],
    ['GET charts?days=soon', undefined, 400, 'query.days'],
    ['GET charts?day=7', undefined, 400, '"day"'],
    ['GET runs/zzz', undefined, 404, 'zzz'],
    [`GET runs/${runId}/steps/9/calls/1`, undefined, 404, 'no call 1 in step 9'],
    ['GET agents/b', undefined, 404, 'unknown agent'],
    ['POST agents/b/pause', undefined, 404, 'unknown agent'],
    ['POST agents/broken/trigger', undefined, 400, 'toolz'],
    ['POST approvals/zzz/approve', undefined, 404, 'zzz'],
    [`POST approvals/${approval.id}/approve`, undefined, 409, 'has already been denied'],
    [`POST runs/${runId}/cancel`, undefined, 409, 'has already ended'],
    [`POST runs/${runId}/rate`, { score: 6 }, 400, 'from 1 (bad) to 5'],
    [`POST runs/${runId}/rate`, { score: '5' }, 400, 'body.score'],
    ['POST memory', '{', 400, 'not JSON'],
    ['POST memory', { text: ' ' }, 400, 'empty'],
    ['POST memory', { text: 'Tea.', expires: 'soon' }, 400, 'body.expires: expected never, or a duration'],
    ['POST memory', { text: 'x'.repeat(70_000) }, 400, 'up to 1,000 characters'],
    ['PATCH memory/zzz', {}, 400, 'give text, expires or both'],
    ['PATCH memory/zzz', { text: 'Tea.' }, 404, 'zzz'],
    ['POST memory/zzz/confirm', undefined, 404, 'zzz'],
    ['DELETE memory/zzz', undefined, 404, 'zzz'],
  ])
    expect(await send(line, body), line).toEqual([status, { error: expect.stringContaining(cause) }]);

  const changes = async () =>
    /rdb_changes_since_last_save:(\d+)/.exec(await fleet.redis.info('persistence'))[1];
  const reads = 'status supervision charts approvals memory memory/proposals runs agents/a agents/a/versions';
  // The hub's own work after the run ends by itself, while a read that wrote would never leave a round clean.
  await expect
    .poll(async () => {
      const before = await changes();
      for (const path of [...reads.split(' '), `runs/${runId}/timeline`]) await ask(`GET ${path}`);
      return (await changes()) - before;
    })
    .toBe(0);
});

test('while Redis is away only a halt is taken, and an unhalt that was kept waiting does not lift a later halt', async () => {
  const { home, fleet, send } = await start();
  const { redis } = fleet;
  redis.disconnect();
  for (const line of ['POST unhalt', 'POST agents/a/trigger', 'GET status'])
    expect(await send(line)).toEqual([503, { error: expect.stringContaining('Redis does not answer') }]);
  expect([await send('POST halt'), existsSync(home.stop)]).toEqual([[200, { halted: true }], true]);
  await redis.connect();

  const again = { 'the STOP file': () => utimesSync(home.stop, 1, 1), 'a command': () => halt(redis, 0) };
  for (const [name, haltAgain] of Object.entries(again)) {
    const lifting = unhalt(redis, home, 0).catch(String);
    await haltAgain();
    expect([await lifting, existsSync(home.stop)], name).toEqual([
      expect.stringContaining('stays halted'),
      true,
    ]);
  }
  expect([await send('POST unhalt'), existsSync(home.stop)]).toEqual([[200, { halted: false }], false]);
});
