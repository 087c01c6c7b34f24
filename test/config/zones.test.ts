import { expect, test } from 'vitest';
import { grouped } from '../../src/system/text.ts';
import { isZone } from '../../src/system/zones.ts';
import { launch, ROOT } from '../support/cli.ts';

test("a zone's aliases are zones too", () => {
  const names = ['UTC', 'America/Santiago', 'america/santiago', 'US/Eastern', 'America/Santaigo', ''];
  expect(names.map(isZone)).toEqual([true, true, true, true, false, false]);
});

test('the quick ways to a zone and its times give what Intl gives', async () => {
  const program = `
    import { adoptZone, localTime } from '${ROOT}dist/src/system/clock.js';
    import { machineZone } from '${ROOT}dist/src/system/zones.js';
    const byIntl = () => Intl.DateTimeFormat().resolvedOptions().timeZone;
    const pairs = [[machineZone(), byIntl()]];
    // Santiago's clocks go back at the second of these.
    const instants = ['2026-04-05T02:59:59.999Z', '2026-04-05T03:00Z', '2026-12-31T23:30Z'].map(Date.parse);
    for (const zone of ['America/Santiago', 'Asia/Katmandu', 'Australia/Lord_Howe', 'UTC', 'us/eastern']) {
      const expected = instants.map((at) => localTime(at, zone));
      adoptZone(zone);
      pairs.push([instants.map((at) => localTime(at, zone)), expected], [machineZone(), byIntl()]);
    }
    console.log(JSON.stringify(pairs));`;
  const { stdout, stderr } = await launch([process.execPath, '--input-type=module', '-e', program]).ended;
  expect(stderr).toBe('');
  const pairs = JSON.parse(stdout);
  expect(pairs.map(([quick]) => quick)).toEqual(pairs.map(([, slow]) => slow));
  expect(pairs[1][0]).toEqual(['2026-04-04 23:59:59', '2026-04-04 23:00:00', '2026-12-31 20:30:00']);
});

test('numbers are grouped as in English', () => {
  const numbers = [0, 999, 1000, -123_456, 1_234_567, 1234.5678];
  expect(numbers.map(grouped)).toEqual(numbers.map((n) => n.toLocaleString('en')));
});
