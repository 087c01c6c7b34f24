import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { nextDue, settle } from '../../queues/due-times.ts';
import { parseSchedule } from '../../src/config/schedule.ts';

const HOUR = 3_600_000;
const short = (at) => new Date(at).toISOString().slice(0, 16);

/** Looks at a schedule at each of the given moments, as a hub that is up only then would. */
function timeline(text, { zone = 'UTC', lateMs } = {}) {
  let schedule = parseSchedule(text, zone);
  let stored;
  const look = (moment) => {
    const dues = [];
    for (;;) {
      const { cursor, due } = settle(
        stored,
        { schedule, lateMs },
        typeof moment === 'string' ? Date.parse(`${moment}Z`) : moment,
      );
      stored = JSON.parse(JSON.stringify(cursor));
      if (!due) return dues;
      dues.push(due);
    }
  };
  const at = (moment) =>
    look(moment).map(
      ({ kind, first, dueAt }) =>
        `${kind} ${first && first !== dueAt ? `${short(first)}..` : ''}${short(dueAt)}`,
    );
  const moveTo = (other) => {
    schedule = parseSchedule(text, other);
  };
  return {
    moveTo,
    schedule,
    look,
    at,
    next: (moment) => short(nextDue(stored, schedule, Date.parse(`${moment}Z`))),
  };
}

test('due at 07:00 and down from 06:59 to 07:01, it runs once', () => {
  const daily = timeline('0 7 * * *');
  expect(daily.at('2027-01-04T06:59')).toEqual([]);
  expect(daily.at('2027-01-04T07:01')).toEqual(['run 2027-01-04T07:00']);
  expect(daily.at('2027-01-04T07:02')).toEqual([]);
});

test('due at 09:00 and booted at 21:00, it is missed; many missed times merge into one', () => {
  const daily = timeline('0 9 * * *');
  daily.at('2027-01-04T08:00');
  expect(daily.at('2027-01-04T21:00')).toEqual(['missed 2027-01-04T09:00']);
  expect(daily.at('2027-01-20T21:00')).toEqual(['missed 2027-01-05T09:00..2027-01-20T09:00']);
  expect(daily.at('2027-01-25T09:30')).toEqual([
    'missed 2027-01-21T09:00..2027-01-24T09:00',
    'run 2027-01-25T09:00',
  ]);
});

test("`late` replaces half the period, and a weekend does not stretch Friday's", () => {
  const [strict, weekdays] = [timeline('0 9 * * *', { lateMs: 2 * HOUR }), timeline('0 9 * * 1-5')];
  for (const one of [strict, weekdays]) one.at('2027-01-08T08:00');
  expect(strict.at('2027-01-08T11:00')).toEqual(['missed 2027-01-08T09:00']);
  expect(strict.at('2027-01-09T10:59')).toEqual(['run 2027-01-09T09:00']);
  expect(weekdays.at('2027-01-09T08:00')).toEqual(['missed 2027-01-08T09:00']);
});

test('a new schedule owes nothing for the past, but a one-off always gets one outcome', () => {
  expect(timeline('0 9 * * *').at('2027-01-04T09:01')).toEqual([]);
  expect(timeline('at 2027-01-04 09:00').at('2027-01-04T09:01')).toEqual(['run 2027-01-04T09:00']);
  const old = timeline('at 2027-01-04 09:00', { zone: 'Europe/Madrid' });
  expect([...old.at('2027-02-01T00:00'), ...old.at('2027-02-02T00:00')]).toEqual(['missed 2027-01-04T08:00']);
});

test('a one-off gets one run, whichever way its zone is edited', () => {
  const ran = timeline('at 2027-01-04 09:00', { zone: 'Europe/Madrid' });
  expect(ran.at('2027-01-04T08:00')).toEqual(['run 2027-01-04T08:00']);
  ran.moveTo('America/Santiago');
  expect(ran.at('2027-01-04T12:00')).toEqual([]);

  const waiting = timeline('at 2027-01-04 09:00', { zone: 'America/Santiago' });
  expect(waiting.at('2027-01-04T08:30')).toEqual([]);
  waiting.moveTo('Europe/Madrid');
  expect(waiting.at('2027-01-04T08:31')).toEqual(['run 2027-01-04T08:00']);
});

describe('when the clocks change', () => {
  test.each([
    ['30 2 * * *', 'Europe/Madrid', '2027-03-27T22:00', ['2027-03-28T01:00']],
    ['30 2 * * *', 'Europe/Madrid', '2027-10-30T22:00', ['2027-10-31T00:30']],
    ['30 2,14 * * *', 'Europe/Madrid', '2027-03-27T22:00', ['2027-03-28T01:00']],
    ['0,30 2 * * *', 'Europe/Madrid', '2027-10-30T22:00', ['2027-10-31T00:00', '2027-10-31T00:30']],
    ['0 0 * * *', 'America/Santiago', '2026-09-06T01:00', ['2026-09-06T04:00']],
    ['30 23 * * *', 'America/Santiago', '2026-04-05T00:00', ['2026-04-05T02:30']],
  ])('"%s" in %s runs once on the night of %s', (text, zone, evening, expected) => {
    const night = timeline(text, { zone });
    const minutes = Array.from(
      { length: 6 * 60 },
      (_, minute) => Date.parse(`${evening}Z`) + minute * 60_000,
    );
    expect(minutes.flatMap((minute) => night.at(minute))).toEqual(expected.map((time) => `run ${time}`));
  });
});

describe('on a machine with no clock battery', () => {
  test('a boot two hours behind fires nothing twice', () => {
    const quarterly = timeline('every 15m');
    for (const moment of ['07:59', '09:00']) quarterly.at(`2027-01-04T${moment}`);
    expect(['07:01', '08:15', '09:00'].flatMap((moment) => quarterly.at(`2027-01-04T${moment}`))).toEqual([]);
    expect(quarterly.next('2027-01-04T07:01')).toBe('2027-01-04T09:15');
    expect(quarterly.at('2027-01-04T09:15')).toEqual(['run 2027-01-04T09:15']);
  });

  test('nor does a clock that is set back four hours', () => {
    const often = timeline('every 5m');
    const from = (start) =>
      Array.from({ length: 61 }, (_, step) => Date.parse(`2027-01-04T${start}Z`) + step * 300_000);
    const dues = [...from('07:00'), ...from('08:00')].flatMap((moment) => often.at(moment));
    expect([dues.length, new Set(dues).size, dues.at(-1)]).toEqual([72, 72, 'run 2027-01-04T13:00']);
  });

  test('a one-off that a wrong clock skipped still runs on its day', () => {
    const reminder = timeline('at 2027-02-10 09:00');
    for (const moment of ['2027-01-04T06:00', '2032-01-04T06:00', '2027-01-04T06:01']) reminder.at(moment);
    expect(reminder.at('2027-02-10T09:00')).toEqual(['run 2027-02-10T09:00']);
  });

  test('a boot in 1970 neither repeats nor misses anything once the clock is set', () => {
    const daily = timeline('0 7 * * *');
    for (const moment of ['2027-01-04T06:00', '2027-01-04T07:00', '1970-01-01T00:00']) daily.at(moment);
    expect(daily.at('2027-01-04T07:05')).toEqual([]);
    expect(daily.at('2027-01-05T07:00')).toEqual(['run 2027-01-05T07:00']);
  });

  test('a jump five years ahead is one record, and the schedule is not locked once the clock is back', () => {
    const often = timeline('* * * * *');
    for (const moment of ['2027-01-04T06:59', '2027-01-04T07:00']) often.at(moment);
    expect(often.at('2032-01-04T07:00:45')).toEqual(['missed 2027-01-04T07:01..2032-01-04T07:00']);
    expect(often.at('2027-01-04T07:00:10')).toEqual([]);
    expect(often.at('2027-01-04T07:01')).toEqual(['run 2027-01-04T07:01']);
  });
});

test('however the hub comes and goes, each due time gets exactly one outcome', () => {
  const texts = fc.constantFrom(
    '30 2 * * *',
    '0 */2 * * *',
    '15,45 1-3 * * *',
    '*/40 * * * *',
    '0 0 * * 0',
    'every 90m',
  );
  const nights = fc.constantFrom(
    ['Europe/Madrid', '2027-03-27T12:00Z'],
    ['Europe/Madrid', '2027-10-30T12:00Z'],
    ['America/Santiago', '2026-09-05T15:00Z'],
    ['America/Santiago', '2026-04-04T15:00Z'],
  );
  const gaps = fc.array(fc.integer({ min: -60, max: 600 }), { maxLength: 10 });
  fc.assert(
    fc.property(texts, nights, gaps, (text, [zone, start], minutes) => {
      const { schedule, look } = timeline(text, { zone });
      let [now, latest] = [Date.parse(start), Date.parse(start)];
      const dues = [0, ...minutes].flatMap((gap) => {
        now = Math.max(now + gap * 60_000, latest - 2 * HOUR);
        latest = Math.max(latest, now);
        return look(now);
      });
      const outcomes = [];
      for (let at = schedule.after(Date.parse(start)); at <= latest; at = schedule.after(at)) {
        outcomes.push(dues.filter(({ first, dueAt }) => (first ?? dueAt) <= at && at <= dueAt).length);
      }
      expect(outcomes).toEqual(outcomes.map(() => 1));
      for (const { dueAt } of dues) expect(schedule.after(dueAt - 1)).toBe(dueAt);
    }),
    { seed: 58, numRuns: 200 },
  );
});

describe('an interval with a first due time', () => {
  test('begins then, in its zone, and keeps that rhythm', () => {
    const anchored = timeline('every 90m from 2027-01-04 09:05', { zone: 'Europe/Madrid' });
    expect(anchored.at('2027-01-01T00:00')).toEqual([]);
    expect(anchored.next('2027-01-01T00:00')).toBe('2027-01-04T08:05');
    expect(anchored.at('2027-01-04T08:06')).toEqual(['run 2027-01-04T08:05']);
    expect(anchored.at('2027-01-04T11:06')).toEqual(['missed 2027-01-04T09:35', 'run 2027-01-04T11:05']);
    expect(anchored.next('2027-01-04T11:06')).toBe('2027-01-04T12:35');
  });

  test('owes nothing for the due times before it was written', () => {
    const anchored = timeline('every 1h from 2020-01-01T00:20:00.250Z');
    expect(anchored.at('2027-01-04T09:21')).toEqual([]);
    expect(anchored.look('2027-01-04T10:21')).toMatchObject([
      { dueAt: Date.parse('2027-01-04T10:20:00.250Z') },
    ]);
  });

  test.each(['every 1h from', 'every 1h from Monday', 'every 1h from 2027-02-30'])(
    '"%s" is refused',
    (text) => {
      expect(parseSchedule(text, 'UTC')).toMatch(/^after "from", expected a date and time/);
    },
  );
});
