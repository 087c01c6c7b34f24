import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { unitText } from '../../app/service/unit.ts';
import { setHalt, setPaused } from '../../src/governance/brakes.ts';
import { keys } from '../../src/store/keys.ts';
import { settableClock } from '../support/clock.ts';
import { gate, startFleet } from '../support/fleet.ts';
import { freePort } from '../support/free-port.ts';
import { agentFile } from '../support/home.ts';
import { clientOf, outsideRedis } from '../support/redis.ts';
import { like, patient } from './patient.ts';

const DAILY = { 'agents/brief.md': agentFile('schedule: "30 7 * * *"\nlate: 10m') };

test('an agent is seen to stop firing with its hub, to have missed its time, and to be well again', async () => {
  const clock = settableClock('2027-01-04T06:00');
  const { home, lines } = patient({}, DAILY, { clock });
  const start = () => startFleet(home, { script: ['Done.'], clock });
  await (await start()).stop();
  expect(await lines(['redis', 'hub', 'agents'])).toEqual(
    like(/^ok private/, /^warning process: No hub/, /^ok schedules: 1 schedule/),
  );

  clock.set('2027-01-06T09:00');
  expect(await lines('agents')).toEqual(
    like(
      /^problem schedules: 1 agent stopped firing, the first at 2027-01-04 07:30: brief\. → .*service install/,
    ),
  );

  const fleet = await start();
  expect(await lines(['hub', 'agents'])).toEqual(
    like(/^ok process/, /^warning schedules: .* missed.*brief.*trigger/),
  );
  await fleet.stop();

  clock.set('2027-01-07T07:31');
  await start();
  expect(await lines('agents')).toEqual(like(/^ok schedules/));
});

test('a halt, a pause, a failing agent, a spent budget and an edit that is not loaded each have their remedy', async () => {
  const clock = settableClock('2027-01-04T12:00');
  const { home, lines } = patient(
    { budget: { dailyUsd: 1 } },
    { ...DAILY, 'agents/bad.md': agentFile() },
    { clock },
  );
  const fleet = await startFleet(home, { script: [{ text: '' }], clock });
  const { run } = await fleet.run('bad');
  await setHalt(fleet.redis, 'command', true, clock());
  await setPaused(fleet.redis, 'brief', true, clock());
  await fleet.redis.set(keys.spent('2027-01-04'), 0.95);
  home.write('.env', 'NEW=1');
  await expect.poll(() => fleet.redis.scard(keys.unloadedEdits)).toBe(1);

  expect(await lines(['hub', 'agents'])).toEqual(
    expect.arrayContaining(
      like(
        /^warning process: \.env changed.*Restart the hub/,
        /^problem halt: .*arnes unhalt/,
        /^warning schedules: Paused: brief.*arnes resume/,
        /^problem budget: .*budget\.dailyUsd/,
        `^problem bad: Its last run failed.*arnes trace ${run.runId.slice(0, 8)}`,
      ),
    ),
  );
});

test('a run that outlasts two due times is named, with the command that ends it', async () => {
  const clock = settableClock('2027-01-04T07:00');
  const { home, lines } = patient({}, DAILY, { clock });
  const script = ({ signal }) => gate().pass(signal);
  await (await startFleet(home, { script, clock })).stop();
  clock.set('2027-01-04T07:31');
  const { redis } = await startFleet(home, { script, clock });
  await expect.poll(() => redis.scard(keys.working('brief'))).toBe(1);
  const held = async () => (await lines('agents')).filter((line) => line.includes(' brief: '));
  expect(await held()).toEqual([]);
  clock.set('2027-01-06T07:31');
  expect(await held()).toEqual(like(/^problem brief: Run \w+ has not ended in .*arnes cancel/));
});

test("a Redis of one's own is held to what the fleet needs", async () => {
  const { url } = await outsideRedis('--appendonly', 'yes');
  const [{ lines }, redis] = [patient({ redis: url }), await clientOf(url)];
  expect(await lines('redis')).toEqual(like(/^warning .*appendfsync everysec.* → Set appendfsync to always/));
  await redis.config('SET', 'appendfsync', 'always');
  expect(await lines('redis')).toEqual(like(/^ok /));
  await redis.hset(keys.meta, 'home', 'other', 'where', '/srv/other on pi');
  await redis.config('SET', 'maxmemory', '100000');
  expect(await lines('redis')).toEqual(
    like(/^problem .*Raise its maxmemory/, /^problem .*another home \(\/srv\/other on pi\)/),
  );
  await redis.config('SET', 'maxmemory', '0', 'maxmemory-policy', 'allkeys-lru');
  expect(await lines('redis')).toEqual(like(/^problem .*may evict.* → Set maxmemory-policy/));
});

test('a Redis that is away is a problem, its password is not shown, and the rest is still examined', async () => {
  const { findings } = patient({ redis: `redis://:hunter2-hunter2@127.0.0.1:${await freePort()}` });
  const found = await findings();
  expect(found).toContainEqual(expect.objectContaining({ area: 'redis', level: 'problem' }));
  expect(found).toContainEqual(expect.objectContaining({ area: 'agents', level: 'skipped' }));
  expect(found).toContainEqual(expect.objectContaining({ area: 'disk', subject: 'room' }));
  expect(JSON.stringify(found)).not.toContain('hunter2');
});

test('a clock is doubted if nothing sets it, or if it differs from what Redis says and holds', async () => {
  const [clock, { url }] = [settableClock(), await outsideRedis()];
  const { home, systemd, lines } = patient({ redis: url }, { 'agents/a.md': agentFile() }, { clock });
  const fleet = await startFleet(home, { script: ['Done.'] });
  await fleet.run('a');
  expect(await lines('clock')).toEqual(like(/^ok time: It is .* in UTC, by NTP/));
  clock.advance(-3_630_000);
  systemd.set({ timedatectl: 'echo no' });
  expect(await lines('clock')).toEqual(
    like(/1h behind the end of the last run/, /1h behind Redis's/, /^warning time: .*set-ntp/),
  );
});

test('a disk under its floor, the halt that it brings, and secrets that anyone may read', async () => {
  const { home, lines } = patient({ retention: { diskFloor: '900000TB' } });
  chmodSync(home.root, 0o755);
  chmodSync(home.secrets, 0o644);
  const { redis } = await startFleet(home);
  await expect.poll(() => redis.exists(keys.diskHalt)).toBe(1);
  expect(await lines(['disk', 'hub'])).toEqual(
    like(
      /^problem room: .* → Make room/,
      /^warning rights: .*chmod 600/,
      /^ok process/,
      /^problem halt: .*nearly full.* → Make room/,
    ),
  );
});

test('a missing sandbox is a problem only for a home that uses it, and so is a missing program', async () => {
  const { home, systemd, lines } = patient({
    commands: { copy: { description: 'Copies.', run: ['no-such-restic'], risk: 'green', timeout: '1m' } },
  });
  systemd.set({ bwrap: 'echo "No permissions to create new namespace" >&2; exit 1' });
  expect(await lines(['connectors', 'sandbox'])).toEqual(
    like(/^problem commands.copy: There is no program no-such-restic/, /^skipped bubblewrap/),
  );
  home.write('agents/nightly.md', '---\ncommand: [scripts/gone.sh]\n---\n');
  expect(await lines('agents')).toEqual(like(/^warning jobs: agents.nightly.md: command: .*gone\.sh/));
  home.write('agents/coder.md', agentFile('tools: [sandbox_shell]'));
  expect(await lines('sandbox')).toEqual(
    like(/^problem .* for coder: .*new namespace.* → Install bubblewrap/),
  );
});

test("the home's unit is examined: its state, and whether its Node is still there", async () => {
  const { home, systemd, lines } = patient();
  const unit = { role: 'hub', home: home.root, node: process.execPath, main: home.settings, env: {} };
  systemd.units.write('arnes.service', unitText(unit));
  systemd.units.write('other.service', unitText({ ...unit, home: '/srv/other' }));
  systemd.set({ systemctl: 'printf "ActiveState=active\\nSubState=running\\nUnitFileState=enabled"' });
  expect(await lines('service')).toEqual(['ok arnes.service: It is active.']);

  systemd.set({
    systemctl: 'printf "ActiveState=activating\\nSubState=auto-restart\\nUnitFileState=disabled"',
    loginctl: 'echo no',
  });
  expect(await lines('service')).toEqual(
    like(/^problem .*journalctl/, /^warning .*enable arnes/, /^warning .*linger/),
  );

  systemd.units.write('arnes.service', unitText({ ...unit, node: '/opt/node-18/bin/node' }));
  expect(await lines('service')).toEqual(like(/^problem .*node-18.*no longer there.*service install/));
});
