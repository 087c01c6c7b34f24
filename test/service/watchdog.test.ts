import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { takeNotifier } from '../../app/service/notifier.ts';
import { startWatchdog, whyNotAlive } from '../../app/service/watchdog.ts';
import { findProgram } from '../../src/system/programs.ts';
import { cliOf, launch } from '../support/cli.ts';
import { makeHome, placeOf, scratchFolder } from '../support/home.ts';
import { freshRedis, serverPid } from '../support/redis.ts';
import { standIns } from './stand-ins.ts';

/** Node has no datagram socket to listen on. This prints each message as one line. */
const LISTENER = `use Socket; $| = 1;
socket(S, AF_UNIX, SOCK_DGRAM, 0) && bind(S, sockaddr_un($ARGV[0])) or die $!;
print "listening\\n";
while (defined recv(S, $m, 4096, 0)) { $m =~ tr/\\n/ /; print "$m\\n" unless $m =~ /BARRIER/ }`;

async function listen() {
  const socket = join(scratchFolder(), 'notify');
  const { seen } = launch(['perl', '-e', LISTENER, socket]);
  await expect.poll(() => seen.stdout).toContain('listening');
  const env = { NOTIFY_SOCKET: socket, WATCHDOG_USEC: '800000' };
  return { env, heard: () => seen.stdout.split('\n').slice(1, -1) };
}

const hasPrograms = ['systemd-notify', 'perl'].every((name) => findProgram([name], process.env.PATH));

test.skipIf(!hasPrograms)('a hub and a worker say that they are ready, alive and stopping', async () => {
  const home = makeHome({ 'arnes.yaml': 'http: { port: 0 }' });
  const running = [];
  for (const command of ['start', 'worker']) {
    const { env, heard } = await listen();
    running.unshift({ heard, ...(await cliOf(home, env).serve(command)) });
    await expect.poll(() => heard().length).toBeGreaterThan(1);
    expect(heard().slice(0, 2)).toEqual(['READY=1 WATCHDOG=1 STATUS=Running', 'WATCHDOG=1 STATUS=Running']);
  }
  for (const { heard, kill } of running) {
    expect((await kill('SIGTERM')).code).toBe(0);
    await expect.poll(() => heard().at(-1)).toBe('STOPPING=1 STATUS=Stopping');
  }
});

test('a hub that cannot start never says that it is ready', async () => {
  const systemd = standIns({ 'systemd-notify': '' });
  const home = makeHome({ 'arnes.yaml': 'models: { m: { provider: deepseek } }' });
  const { code } = await cliOf(home, { ...systemd.env, NOTIFY_SOCKET: join(home.root, 'notify') }).arnes(
    'start',
  );
  expect([code, systemd.asked()]).toEqual([2, []]);
});

function watch(redis, script = '') {
  const [systemd, { home, log, logged }] = [standIns({ 'systemd-notify': script }), placeOf(makeHome())];
  const env = { ...systemd.env, NOTIFY_SOCKET: join(home.root, 'notify'), WATCHDOG_USEC: '400000' };
  const watchdog = startWatchdog(takeNotifier(env, log), () => ({ redis, children: [] }), log);
  onTestFinished(() => watchdog.stop());
  return { ...systemd, logged };
}

test('no sign of life is given while Redis is frozen, and they resume when it answers', async () => {
  const redis = await freshRedis();
  const [pid, { asked }] = [await serverPid(redis), watch(redis)];
  await expect.poll(() => asked()[0]).toContain('READY=1');

  process.kill(pid, 'SIGSTOP');
  try {
    await expect.poll(() => asked().at(-1)).toBe('systemd-notify STATUS=Not working: Redis does not answer');
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  await expect.poll(() => asked().at(-1)).toBe('systemd-notify WATCHDOG=1 STATUS=Running');
});

test('readiness that did not arrive is said again, and the failure is logged once', async () => {
  const { asked, logged } = watch(await freshRedis(), 'echo refused >&2; exit 1');
  await expect.poll(() => asked().length).toBeGreaterThan(2);
  expect(new Set(asked())).toEqual(new Set(['systemd-notify READY=1 WATCHDOG=1 STATUS=Running']));
  expect(logged.map(({ msg }) => msg)).toEqual(['Cannot tell systemd that this process is alive: refused']);
});

test('a hub is not alive without its schedules, and is without Telegram or an MCP server', async () => {
  const redis = await freshRedis();
  const down = (name) => ({ name, state: 'down', children: [] });
  const up = (name, ...children) => ({ name, state: 'up', children });
  const why = (...children) => whyNotAlive({ redis, children: [up('the fleet', ...children)] });
  expect(await why(up('worker'), down('schedules'))).toBe('schedules is down');
  expect(await why(down('Telegram'), up('MCP servers', down('worker')))).toBeUndefined();
});

test('a hub whose Redis waits for room on the disk is not restarted', async () => {
  const redis = await freshRedis();
  redis.disconnect();
  expect(await whyNotAlive({ redis, children: [], isOutOfRoom: () => false })).toBe('Redis does not answer');
  expect(await whyNotAlive({ redis, children: [], isOutOfRoom: () => true })).toBeUndefined();
});

test("the programs that tools start cannot speak to systemd, and another process's watchdog is not fed", () => {
  const env = { NOTIFY_SOCKET: join(scratchFolder(), 'notify'), WATCHDOG_USEC: '1000', WATCHDOG_PID: '1' };
  expect(takeNotifier(env, placeOf(makeHome()).log).watchdogMs).toBeUndefined();
  expect(env).toEqual({});
});
