import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { halt } from '../../app/operations/halt.ts';
import { keys } from '../../src/store/keys.ts';
import { cliHome } from '../support/cli-home.ts';
import { settableClock } from '../support/clock.ts';
import { calls, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { NEVER } from '../support/provider/server.ts';
import { startWebhook } from '../support/webhook.ts';

const homeWith = (settings, agents = { a: '' }) =>
  makeHome({
    'arnes.yaml': stringify({ timezone: 'UTC', ...settings }),
    'tools/ledger.mjs': LEDGER_TOOLS,
    ...Object.fromEntries(
      Object.entries(agents).map(([name, fields]) => [
        `agents/${name}.md`,
        agentFile(`tools: [send]\n${fields}`),
      ]),
    ),
  });
const echo = ({ task }) => task.split('\n')[0];
const scheduled = async (fleet, agent) => (await fleet.traceWhenEnded(await fleet.trigger(agent))).run;

test('a scheduled run reports with its writes; [SILENT], `deliver` and the other routes send nothing', async () => {
  const webhook = await startWebhook();
  const agents = {
    quiet: 'task: "[SILENT]"',
    local: 'task: Local.\ndeliver: [telegram]',
    a: 'task: ¡Buenos días! 🌞',
  };
  const home = homeWith({ notify: { webhook: webhook.url, headers: { Authorization: 'Bearer t' } } }, agents);
  const fleet = await startFleet(home, {
    script: (turn) => (turn.step === 0 ? calls(['send']) : echo(turn)),
  });
  await fleet.run('a');
  await fleet.traceWhenEnded(await fleet.enqueue('a'));
  expect((await scheduled(fleet, 'quiet')).output).toBe('[SILENT]');
  await scheduled(fleet, 'local');
  const { runId } = await scheduled(fleet, 'a');
  await fleet.stop();

  const [{ message, headers }, ...others] = webhook.requests;
  expect(others).toEqual([]);
  expect(message).toEqual({
    id: headers['idempotency-key'],
    at: expect.any(String),
    kind: 'report',
    agent: 'a',
    runId,
    outcome: 'done',
    text: '¡Buenos días! 🌞\n\nWrites made: send.',
  });
  expect(headers.authorization).toBe('Bearer t');
  expect(fleet.told('report')).toHaveLength(2);
});

test('delivery is tracked apart from the run: what a dead webhook missed arrives in order after a kill', async () => {
  let status = 503;
  const webhook = await startWebhook(() => status);
  const fleet = await cliHome(['First.', 'Second.'], { settings: { notify: { webhook: webhook.url } } });
  const hub = await fleet.serve();
  for (let run = 0; run < 2; run++) expect((await fleet.json('trigger', 'a')).outcome).toBe('done');
  await expect
    .poll(async () => (await fleet.json('status')).outbox)
    .toMatchObject({ waiting: 2, errors: { webhook: 'it answered 503' } });

  await hub.kill('SIGKILL');
  status = 200;
  await fleet.serve();
  await expect
    .poll(() => webhook.received.map(({ text }) => text.split('\n')[0]))
    .toEqual(['First.', 'Second.', 'Arnés has started again after a crash.']);
  expect(webhook.received[0].id).toBe(webhook.requests[0].message.id);
  await expect
    .poll(async () => (await fleet.json('status')).outbox)
    .toEqual({ waiting: 0, undelivered: 0, errors: {} });
});

test('a message that the webhook refuses for good is kept, and holds up no other', async () => {
  const webhook = await startWebhook(({ text }) => (text === 'Huge.' ? 413 : 200));
  const fleet = await startFleet(
    homeWith({ notify: { webhook: webhook.url } }, { a: 'task: Huge.', b: 'task: Small.' }),
    { script: echo },
  );
  await scheduled(fleet, 'a');
  await scheduled(fleet, 'b');
  await expect.poll(() => webhook.received).toMatchObject([{ text: 'Small.' }]);
  expect(JSON.stringify(await fleet.redis.xrange(keys.undelivered, '-', '+'))).toMatch(/413.*Huge/);
});

test('with no hub, the command that does the work also delivers', async () => {
  const webhook = await startWebhook();
  const fleet = await cliHome(['Report.'], { settings: { notify: { webhook: webhook.url } } });
  await fleet.json('trigger', 'a');
  expect(webhook.received).toMatchObject([{ kind: 'report', text: 'Report.' }]);
});

test('such a command shows the report of another run that it takes up, and its own only once', async () => {
  const fleet = await cliHome([NEVER, 'Resumed.', 'Mine.']);
  const stopped = fleet.start(['trigger', 'a']);
  await expect.poll(() => fleet.provider.requests).toHaveLength(1);
  await stopped.kill('SIGKILL');
  const { stdout, stderr } = await fleet.arnes('trigger', 'a');
  expect([stdout, stderr.match(/report: \w+/g)]).toEqual(['Mine.\n', ['report: Resumed']]);
});

test('a webhook whose secret is not set stops a hub, but not `status`', async () => {
  const fleet = await cliHome([], { settings: { notify: { webhook: '${HOOK}' } } });
  expect(await fleet.arnes('start')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('HOOK is not set'),
  });
  expect((await fleet.arnes('status')).code).toBe(0);
});

test('a start after a crash sends one summary of what was missed, resumed and unknown', async () => {
  const script = ({ step, task }) => (step === 0 ? calls([task.split('\n')[0], { until: 'go' }]) : 'Done.');
  const webhook = await startWebhook();
  const fleet = await cliHome(script, {
    settings: { notify: { webhook: webhook.url } },
    files: { 'agents/b.md': agentFile('tools: ["*"]') },
  });
  await (await fleet.serve()).kill('SIGTERM');
  const hub = await fleet.serve();
  const runs = [await fleet.json('enqueue', 'a', 'send'), await fleet.json('enqueue', 'b', 'look')];
  await expect.poll(() => fleet.home.lines('ledger')).toHaveLength(2);
  await hub.kill('SIGKILL');
  fleet.home.write('go', '');
  fleet.home.write('agents/c.md', agentFile('schedule: at 2020-01-01 09:00'));

  const next = await fleet.serve();
  for (const { runId } of runs) await fleet.traceWhenEnded(runId);
  await next.kill('SIGTERM');
  expect(webhook.received).toMatchObject([
    {
      kind: 'summary',
      text: expect.stringMatching(/crash.*missed: c\..*resumed: [ab], [ab]\..*- a: send \(arnes trace/s),
    },
  ]);
});

test('catch-ups are staggered', async () => {
  const home = homeWith(
    {},
    Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [name, 'schedule: "0 7 * * *"'])),
  );
  const clock = settableClock('2027-01-04T06:59:00');
  await (await startFleet(home, { script: echo, clock })).stop();
  clock.set('2027-01-04T07:01:00');
  const fleet = await startFleet(home, { script: echo, clock });
  await expect.poll(() => fleet.told('report')).toHaveLength(4);

  const waits = (await fleet.history.newest(4)).map(
    (run) => Date.parse(run.startedAt) - Date.parse(run.admittedAt),
  );
  for (const [place, wait] of waits.toSorted((x, y) => x - y).entries())
    expect(wait).toBeGreaterThanOrEqual(place * 500);
});

test('the digest comes once a day, at its time, in the language of the settings', async () => {
  const clock = settableClock('2027-01-04T21:00:00');
  const fleet = await startFleet(homeWith({ language: 'es', notify: { digest: '7:30' } }), {
    script: [calls(['send']), 'Hecho.'],
    clock,
  });
  const digestsAt = async (time) => {
    clock.set(time);
    await fleet.traceWhenEnded(await fleet.enqueue('a'));
    await fleet.allTold();
    return fleet.told('digest');
  };
  expect([await digestsAt('2027-01-04T21:00:00'), await digestsAt('2027-01-05T07:29:00')]).toEqual([[], []]);
  await digestsAt('2027-01-05T07:30:00');
  await digestsAt('2027-01-05T05:00:00');
  expect(await digestsAt('2027-01-05T23:00:00')).toEqual([
    expect.stringMatching(/^Resumen del 2027-01-05\n.*\n- a: send \([23]×\)$/),
  ]);
});

test('a bad edit is one alert, and its mending one notice', async () => {
  const home = homeWith({});
  const fleet = await startFleet(home, { script: echo });
  home.write('agents/a.md', agentFile('shedule: every 1h'));
  await expect
    .poll(() => fleet.told('alert'))
    .toEqual([expect.stringMatching(/keeps its last good version.*did you mean "schedule"/)]);
  home.write('agents/a.md', agentFile());
  await expect.poll(() => fleet.told('recovery')).toHaveLength(1);
});

test('files that need settings which the hub has not read are one alert, which says to restart', async () => {
  const home = homeWith({});
  const fleet = await startFleet(home, { script: echo });
  home.write('.env', 'NEW_KEY=0123456789');
  for (const name of ['c', 'd', 'b']) home.write(`agents/${name}.md`, agentFile('model: new'));
  await expect.poll(() => fleet.told('alert')).toEqual([expect.stringContaining('Restart the hub')]);
  for (const name of ['c', 'd', 'b']) home.write(`agents/${name}.md`, agentFile());
  await expect.poll(() => fleet.told('recovery')).toHaveLength(1);
  expect(fleet.told('alert')).toHaveLength(1);
});

test('a service that crashes is restarted while the fleet goes on, and the owner hears of it if it keeps crashing', async () => {
  const home = homeWith({});
  const first = await startFleet(home, { script: echo });
  await first.redis.set(keys.inbox, 'not a stream');
  await first.stop();

  const fleet = await startFleet(home, { script: echo });
  await expect
    .poll(() => fleet.told('alert'))
    .toEqual([expect.stringMatching(/inbox keeps crashing.*WRONGTYPE/)]);
  expect((await fleet.run('a')).run.outcome).toBe('done');
  await fleet.redis
    .multi()
    .del(keys.inbox)
    .xadd(keys.inbox, '*', 'agent', 'a', 'task', 'Hi.', 'replyTo', 'mine')
    .exec();
  await expect.poll(() => fleet.redis.llen('mine')).toBe(1);
  await expect.poll(() => fleet.told('recovery')).toEqual(["The hub's inbox is running again."]);
});

test('the heartbeat is sent while all is well, and withheld while the fleet is halted', async () => {
  const monitor = await startWebhook();
  const home = homeWith({ heartbeatUrl: monitor.url });
  const well = await startFleet(home, { script: echo });
  await expect.poll(() => monitor.requests).toMatchObject([{ method: 'GET', url: '/hook' }]);
  await halt(well.redis, Date.now());
  await well.stop();

  const halted = await startFleet(home, { script: echo });
  await expect
    .poll(() => halted.logged.map(({ msg }) => msg))
    .toContain('No heartbeat was sent: the fleet is halted.');
  expect(monitor.requests).toHaveLength(1);
});
