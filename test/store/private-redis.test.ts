import { appendFileSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listWaiting } from '../../app/backup/waiting.ts';
import { verifyAudit } from '../../app/operations/audit.ts';
import { pauseAgent, resumeAgent } from '../../app/operations/brakes.ts';
import { unhalt } from '../../app/operations/halt.ts';
import { currentFile } from '../../src/store/private-redis/append-only-file.ts';
import { obtainServer } from '../../src/store/private-redis/binary.ts';
import { isAlive, launch } from '../support/cli.ts';
import { calls, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { freePort } from '../support/free-port.ts';
import { agentFile, makeHome, scratchFolder } from '../support/home.ts';
import { clientOf, outsideRedis, serverPid } from '../support/redis.ts';

const FILES = { 'tools/ledger.mjs': LEDGER_TOOLS, 'agents/a.md': agentFile('tools: [send]') };
const start = (home, script = ['Done.']) => startFleet(home, { script, durable: true });

test('it has no port, syncs every write, lives in a private folder, and stops with the hub', async () => {
  const home = makeHome(FILES);
  const fleet = await start(home);
  const pid = await serverPid(fleet.redis);

  expect(fleet.address).toBe(join(home.data, 'redis.sock'));
  expect(statSync(home.data).mode & 0o777).toBe(0o700);
  for (const setting of [
    ['port', '0'],
    ['appendfsync', 'always'],
  ])
    expect(await fleet.redis.config('GET', setting[0])).toEqual(setting);
  await fleet.stop();
  expect(isAlive(pid)).toBe(false);
});

test('a home whose path is too long for a socket works all the same', async () => {
  const home = makeHome(FILES, join(scratchFolder(), 'a long name with spaces and an ñ '.repeat(5).trim()));
  expect((await (await start(home)).run('a')).run.outcome).toBe('done');
});

test('killed in the middle of a write, it is started again and the run goes on', async () => {
  const home = makeHome(FILES);
  const fleet = await start(home, [calls(['send', { until: 'go' }]), 'Done.']);
  const running = fleet.run('a');
  await expect.poll(() => home.lines('ledger')).toEqual(['send']);

  process.kill(await serverPid(fleet.redis), 'SIGKILL');
  home.write('go', '');

  expect((await running).run.outcome).toBe('done');
  expect(home.lines('ledger')).toEqual(['send']);
});

test('a server that was left running on the socket is stopped before another starts', async () => {
  const home = makeHome({ ...FILES, 'data/redis/.keep': '' });
  const { path, env } = await obtainServer(process.env, () => {});
  const flags = [
    '--port',
    '0',
    '--unixsocket',
    join(home.data, 'redis.sock'),
    '--appendonly',
    'yes',
    '--save',
    '',
  ];
  const orphan = launch([path, ...flags], { env, cwd: join(home.data, 'redis') });
  await expect.poll(() => orphan.seen.stdout).toMatch(/ready to accept/i);
  await (await clientOf(join(home.data, 'redis.sock'))).set('mine', 'kept');

  const fleet = await start(home);
  expect((await orphan.ended).code).toBe(0);
  expect(await fleet.redis.get('mine')).toBe('kept');
});

describe('after a power cut', () => {
  async function stoppedHome() {
    const home = makeHome(FILES);
    const fleet = await start(home);
    await fleet.redis.set('mine', 'acknowledged');
    await fleet.stop();
    return { home, file: currentFile(join(home.data, 'redis')) };
  }

  test.each([
    ['zeros', '\0'.repeat(4096)],
    ['half a command', '*3\r\n$3\r\nSET\r\n$4\r\nmine\r\n$4\r\nto'],
    ['a value that turned to zeros', `*3\r\n$3\r\nSET\r\n$4\r\nmine\r\n$4\r\nto${'\0'.repeat(4)}`],
    [
      'half a transaction and zeros',
      `*1\r\n$5\r\nMULTI\r\n*2\r\n$3\r\nDEL\r\n$4\r\nmine\r\n${'\0'.repeat(99)}`,
    ],
    ['old text', 'whatever the disk held before\r\n'],
  ])('a tail of %s is cut off, and nothing acknowledged is lost', async (_what, tail) => {
    const { home, file } = await stoppedHome();
    appendFileSync(file, tail);

    const fleet = await start(home);
    expect(await fleet.redis.get('mine')).toBe('acknowledged');
    expect(fleet.logged.map(({ msg }) => msg)).toContainEqual(
      expect.stringContaining('Repaired the private Redis'),
    );
    await fleet.redis.set('later', 'too');
    await fleet.stop();
    expect(await (await start(home)).redis.mget('mine', 'later')).toEqual(['acknowledged', 'too']);
  });

  test('damage before acknowledged data is left untouched, and after its remedy nothing goes on by itself', async () => {
    const home = makeHome(FILES);
    const script = ({ step }) => (step === 0 ? calls(['send', { what: 'once' }]) : 'Done.');
    const first = await start(home, script);
    await pauseAgent(first.hub.fleet, 'a');
    const runId = await first.enqueue('a');
    await first.redis.set('the damage', 'begins here');
    await resumeAgent(first.hub.fleet, 'a');
    await first.traceWhenEnded(runId);
    await first.stop();
    const file = currentFile(join(home.data, 'redis'));
    const damaged = readFileSync(file);
    writeFileSync(file, damaged.fill(0, damaged.indexOf('the damage'), damaged.indexOf('begins here')));

    const { message } = await start(home).catch((error) => error);
    expect(message).toMatch(/holds acknowledged data/);
    expect(readFileSync(file).equals(damaged)).toBe(true);
    truncateSync(file, Number(/truncate -s (\d+)/.exec(message)[1]));
    const repaired = await start(home, script);
    expect(await repaired.status()).toMatchObject({ halted: true, undecided: 1 });
    await unhalt(repaired.redis, home, Date.now());
    await resumeAgent(repaired.hub.fleet, 'a');
    await repaired.stop();

    const later = await start(home);
    expect((await later.run('a', 'Go.', { route: 'queued' })).run.outcome).toBe('done');
    expect(await listWaiting(later.redis)).toMatchObject([{ id: runId }]);
    expect(home.lines('ledger')).toEqual(['send once']);
    expect((await verifyAudit(later.redis, home)).ok).toBe(true);
  });

  test('so it is after damage to an earlier file, however the owner mends that', async () => {
    const { home, file } = await stoppedHome();
    const base = join(
      dirname(file),
      readdirSync(dirname(file)).find((name) => name.includes('.base.')) ?? '',
    );
    writeFileSync(base, '*1\r\nnot a command\r\n');
    await expect(start(home)).rejects.toThrow('The private Redis did not start');
    truncateSync(base);
    expect((await (await start(home)).status()).halted).toBe(true);
  });
});

test('a stop while Redis is away logs no error', async () => {
  const { url } = await outsideRedis();
  const fleet = await startFleet(makeHome({ ...FILES, 'arnes.yaml': `redis: ${url}` }), {
    script: ['Done.'],
  });
  process.kill(await serverPid(fleet.redis), 'SIGKILL');
  await expect.poll(() => fleet.logged.at(-1)?.msg).toContain('Lost the connection');
  await fleet.abort();
  expect(fleet.logged.filter(({ level }) => level >= 50).map(({ msg }) => msg)).toEqual([]);
});

test('data from a newer version is refused, untouched', async () => {
  const home = makeHome({ ...FILES, 'data/home.json': '{"v":99,"id":"x"}' });
  await expect(start(home)).rejects.toThrow(/format 99.*upgrade Arnés/);
  expect(home.read('data/home.json')).toBe('{"v":99,"id":"x"}');
});

describe('with no server installed', () => {
  const bareMachine = (programs) => {
    const { root } = makeHome();
    for (const [name, code] of Object.entries(programs))
      writeFileSync(join(root, name), `#!/bin/sh\n${String(code)}\n`, { mode: 0o755 });
    return { PATH: root, XDG_CACHE_HOME: scratchFolder() };
  };

  test('a system without apt is told its own command', async () => {
    await expect(obtainServer(bareMachine({ pacman: '' }), () => {})).rejects.toThrow(
      '\n  sudo pacman -S valkey\n',
    );
  });

  test('an apt that cannot reach its sources gives the reason, and the command', async () => {
    const said = [];
    const env = bareMachine({ 'apt-get': 'echo "E: Temporary failure resolving" >&2; exit 100' });
    await expect(obtainServer(env, (message) => said.push(message))).rejects.toThrow(
      /failure resolving.*sudo apt-get install redis-server/s,
    );
    expect(said).toEqual([expect.stringContaining('without root')]);
  });
});

describe('an outside Redis', () => {
  const homeOn = (url, more = {}) => makeHome({ ...FILES, 'arnes.yaml': `redis: ${url}`, ...more });

  test('is used instead, with a warning if it keeps nothing on disk', async () => {
    const { url } = await outsideRedis();
    const home = homeOn(url);
    const fleet = await start(home);

    expect((await fleet.run('a')).run.outcome).toBe('done');
    expect(statSync(join(home.data, 'redis'), { throwIfNoEntry: false })).toBeUndefined();
    expect(fleet.logged.map(({ msg }) => msg)).toContainEqual(expect.stringContaining('no append-only file'));
  });

  test('belongs to one home, though another database of it may belong to another', async () => {
    const { url } = await outsideRedis();
    const first = homeOn(url);
    await start(first);
    await expect(start(homeOn(url))).rejects.toThrow(`belongs to another home (${first.root} on`);
    expect((await (await start(homeOn(`${url}/1`))).run('a')).run.outcome).toBe('done');
  });

  test('is refused if it may evict keys, or holds newer data', async () => {
    await expect(
      start(homeOn((await outsideRedis('--maxmemory-policy', 'allkeys-lru')).url)),
    ).rejects.toThrow('may evict keys');
    const { url } = await outsideRedis();
    await (await clientOf(url)).hset('arnes:meta', 'v', 99);
    await expect(start(homeOn(url))).rejects.toThrow('format 99');
  });

  test('that is not there, or wants another password, is named without the password', async () => {
    const gone = await freePort();
    await expect(start(homeOn(`redis://:hunter22@127.0.0.1:${gone}`))).rejects.toThrow(
      `Redis at redis://127.0.0.1:${gone}: connect ECONNREFUSED`,
    );
    const { port } = await outsideRedis('--requirepass', 'right');
    await expect(start(homeOn(`redis://:wrong@127.0.0.1:${port}`))).rejects.toThrow(
      /at redis:\/\/127.*WRONGPASS/,
    );
    expect((await (await start(homeOn(`redis://:right@127.0.0.1:${port}`))).run('a')).run.outcome).toBe(
      'done',
    );
  });
});
