import { expect, test } from 'vitest';
import { decideWaiting } from '../../app/backup/decide.ts';
import { statusText } from '../../app/cli/output/status-text.ts';
import { colours } from '../../app/cli/output/terminal.ts';
import { unhalt } from '../../app/operations/halt.ts';
import { DAY } from '../../src/config/duration.ts';
import { patient } from '../doctor/patient.ts';
import { settableClock } from '../support/clock.ts';
import { startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { startTelegram } from '../support/telegram.ts';
import { backupOf, restoredFrom } from './support.ts';

const command = (line, more = '') => agentFile(`command: [sh, -c, "${line}"]\n${more}`, '');

test('a command and a follower are held, every front end says so, and the command is not run twice', async () => {
  const [clock, telegram] = [settableClock(), await startTelegram()];
  clock.advance(-DAY);
  const first = makeHome({
    'arnes.yaml': JSON.stringify({ telegram: telegram.settings }),
    'agents/dump.md': command('true'),
    'agents/upload.md': command('echo upload >> ledger; sleep 600', 'after: dump\nlate: 2d'),
    'agents/medic.md': command('echo medic >> ledger', 'after: { agent: upload, on: [failed] }'),
  });
  const fleet = await startFleet(first, { clock });
  await fleet.traceWhenEnded(await fleet.trigger('dump'));
  await expect.poll(() => first.lines('ledger')).toEqual(['upload']);
  await fleet.trigger('upload');
  await fleet.allTold();
  const backup = await backupOf(fleet);
  await fleet.abort();

  const { home, findings } = patient();
  const { waiting } = await restoredFrom(backup, { home, clock, replace: true });
  expect(waiting.map(({ about }) => about.replace(/: .*/, ''))).toEqual([
    'after dump, begun, was in `sh -c echo upload >> ledger; sleep 600`',
    'not begun',
  ]);
  clock.advance(DAY);
  const again = await startFleet(home, { clock });
  const told = /: 2\. See: arnes restore --waiting/;
  expect((await telegram.next()).text).toMatch(new RegExp(`^Digest.*${told.source}`, 's'));
  for (const word of ['/status', '/resume']) {
    telegram.write(word);
    expect((await telegram.next()).text).toMatch(told);
  }
  const status = await again.status();
  expect(status).toMatchObject({ halted: false, undecided: 2 });
  expect(statusText(status, clock(), colours({}))).toMatch(/2 items.*arnes restore --waiting/);
  expect(await findings({ offline: true })).toContainEqual(
    expect.objectContaining({ subject: 'restore', message: expect.stringContaining('2 items') }),
  );

  await decideWaiting(again.hub.fleet, [waiting[1].id], 'drop');
  expect((await again.status()).undecided).toBe(1);
  await decideWaiting(again.hub.fleet, ['all'], 'resume');
  expect((await again.traceWhenEnded(waiting[0].id)).run.reason).toBe('unknown_effect');
  await expect.poll(() => home.lines('ledger')).toEqual(['upload', 'medic']);
  expect((await again.status()).undecided).toBe(0);
});

test("a backup taken under the disk's halt brings neither that halt nor its alert to a disk with room", async () => {
  const clock = settableClock();
  const first = makeHome({ 'arnes.yaml': 'retention: { diskFloor: 900000GB }' });
  const fleet = await startFleet(first, { clock });
  await expect.poll(() => fleet.told('alert')).toHaveLength(1);
  await fleet.allTold();
  const { home, waiting } = await restoredFrom(await backupOf(fleet), { clock });
  expect(waiting).toEqual([]);

  home.write('arnes.yaml', '');
  clock.advance(DAY);
  const again = await startFleet(home, { clock });
  await expect.poll(() => again.told('digest')).toEqual([expect.not.stringContaining('disk')]);
  await unhalt(again.redis, home, clock());
  expect(await again.status()).toMatchObject({ halted: false, diskFull: null });
});
