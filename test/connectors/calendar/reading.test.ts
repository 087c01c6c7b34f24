import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { HOUR } from '../../../src/config/duration.ts';
import { readSettings } from '../../../src/config/settings.ts';
import { parseCalendar } from '../../../src/connectors/calendar/ical/component.ts';
import { eventsIn } from '../../../src/connectors/calendar/ical/event.ts';
import { Effort, expand } from '../../../src/connectors/calendar/ical/expand.ts';
import { parseRule } from '../../../src/connectors/calendar/ical/rule.ts';
import { endSeries, shiftSeries } from '../../../src/connectors/calendar/ical/shift.ts';
import { zonesOf } from '../../../src/connectors/calendar/ical/stamp.ts';
import { readZone, writeZone } from '../../../src/connectors/calendar/ical/vtimezone.ts';
import { parseWall, wallText } from '../../../src/connectors/calendar/ical/wall.ts';
import { WINDOWS_ZONES } from '../../../src/connectors/calendar/ical/windows-zones.ts';
import { namedZone, UTC } from '../../../src/connectors/wall-clock.ts';
import { makeHome } from '../../support/home.ts';
import { vcalendar, vevent } from '../../support/radicale.ts';
import { redirectTo, startSite } from '../../support/web.ts';
import { calendarTools } from './tools.ts';

/** A feed can hold what no CalDAV server would store. */
async function feedOf(components, options) {
  const body = Buffer.isBuffer(components) ? components : vcalendar(components);
  const site = await startSite({ '*': { type: 'text/calendar', body } });
  return calendarTools({ feeds: { Feed: `${site.url}/private-abc123/basic.ics` } }, options);
}

const event = (title, ...lines) => vevent(title, `SUMMARY:${title}`, ...lines);

describe('rules', () => {
  const walls = (rule, start, from = start) => [
    ...expand(
      parseRule(rule, UTC),
      parseWall(start),
      { from: parseWall(from), to: parseWall('20120101') },
      new Effort(),
    ),
  ];

  // Most are the examples of RFC 5545, 3.8.5.3.
  test.each([
    ['FREQ=DAILY;INTERVAL=10;COUNT=3', '19970902 19970912 19970922'],
    ['FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=MO', '19970805 19970810 19970819 19970824'],
    ['FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU', '19970805 19970817 19970819 19970831'],
    ['FREQ=MONTHLY;COUNT=3;BYDAY=-2MO', '19970922 19971020 19971117'],
    ['FREQ=MONTHLY;COUNT=3;BYMONTHDAY=-3', '19970928 19971029 19971128'],
    ['FREQ=MONTHLY;COUNT=3;BYDAY=FR;BYMONTHDAY=13', '19980213 19980313 19981113'],
    ['FREQ=MONTHLY;COUNT=3;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2', '19970929 19971030 19971127'],
    ['FREQ=MONTHLY;COUNT=3;BYMONTHDAY=28,29,30;BYSETPOS=-1', '20070130 20070228 20070330'],
    ['FREQ=MONTHLY;COUNT=3', '20070131 20070331 20070531'],
    ['FREQ=YEARLY', '20000229 20040229 20080229'],
    ['FREQ=YEARLY;COUNT=3;BYDAY=20MO', '19970519 19980518 19990517'],
    ['FREQ=YEARLY;COUNT=3;BYWEEKNO=20;BYDAY=MO', '19970512 19980511 19990517'],
    ['FREQ=YEARLY;COUNT=2;BYWEEKNO=52;BYDAY=SU', '20091227 20110102'],
    ['FREQ=YEARLY;INTERVAL=3;COUNT=4;BYYEARDAY=1,100,200', '19970101 19970410 19970719 20000101'],
    [
      'FREQ=YEARLY;INTERVAL=4;BYMONTH=11;BYDAY=TU;BYMONTHDAY=2,3,4,5,6,7,8',
      '19961105 20001107 20041102 20081104',
    ],
    ['FREQ=WEEKLY;UNTIL=19970916;', '19970902 19970909 19970916'],
    ['FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30', '19970902'],
  ])('%s', (rule, days) => {
    const expected = days.split(' ').map((day) => parseWall(`${day}T090000`));
    expect(walls(rule, `${days.slice(0, 8)}T090000`)).toEqual(expected);
  });

  test('rules within a day, and one that is joined years after its start', () => {
    const hours = (...args) => walls(...args).map((wall) => wallText(wall).slice(4, 13));
    expect(hours('FREQ=MINUTELY;INTERVAL=90;COUNT=3', '19970902T090000')).toEqual([
      '0902T0900',
      '0902T1030',
      '0902T1200',
    ]);
    expect(hours('FREQ=DAILY;BYHOUR=9,21;COUNT=3', '19970902T090000')).toEqual([
      '0902T0900',
      '0902T2100',
      '0903T0900',
    ]);
    expect(hours('FREQ=HOURLY;INTERVAL=8', '19000101T010000', '20111231')).toEqual([
      '1231T0100',
      '1231T0900',
      '1231T1700',
    ]);
  });
});

test('an added date with a length of its own keeps it when its series is moved or ended', () => {
  const root = parseCalendar(
    vcalendar(event('Yoga', 'DTSTART:20270104T090000Z', 'RDATE;VALUE=PERIOD:20270105T090000Z/PT2H')),
  );
  const [series] = eventsIn(root, zonesOf(root, UTC));
  shiftSeries(series, series.master, HOUR);
  endSeries(series, series.master, { wall: parseWall('20270201'), zone: UTC, form: 'utc' });
  expect(series.master.first('RDATE').line).toBe('RDATE;VALUE=PERIOD:20270105T100000Z/P0DT7200S');
});

describe('zones', () => {
  const OUTLOOK = `BEGIN:VTIMEZONE TZID:Customized_Time_Zone
    BEGIN:STANDARD DTSTART:16010101T020000 TZOFFSETFROM:-0400 TZOFFSETTO:-0500 RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11 END:STANDARD
    BEGIN:DAYLIGHT DTSTART:16010101T020000 TZOFFSETFROM:-0500 TZOFFSETTO:-0400 RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3 END:DAYLIGHT
    END:VTIMEZONE`.split(/\s+/);

  test.each([
    [';TZID=America/New_York:20270510T090000', '15:00'],
    [';TZID="Eastern Standard Time":20270510T090000', '15:00'],
    [';TZID=GMT Standard Time:20270510T090000', '10:00'],
    [';TZID=GMT:20270510T090000', '11:00'],
    [';TZID=Customized_Time_Zone:20270510T090000', '15:00'],
    [';TZID=/mozilla.org/20050126_1/America/New_York:20270510T090000', '15:00'],
    [';TZID="GMT+05:30":20270510T090000', '05:30'],
    [':20270510T090000Z', '11:00'],
    [':20270510T090000', '09:00'],
  ])('DTSTART%s is %s in Madrid', async (start, time) => {
    const { agenda } = await feedOf([...OUTLOOK, event('Call', `DTSTART${start}`)]);
    expect(await agenda('2027-05-10')).toEqual([`Mon 2027-05-10 ${time} | Call`]);
  });

  test('a series keeps the time of its own zone, while two zones change their clocks in different weeks', async () => {
    const { agenda } = await feedOf([
      event(
        'Sync',
        'DTSTART;TZID=America/New_York:20270309T090000',
        'DURATION:PT30M',
        'RRULE:FREQ=WEEKLY;UNTIL=20270330T130000Z',
      ),
    ]);
    expect(await agenda('2027-03-01', '2027-04-30')).toEqual([
      'Tue 2027-03-09 15:00–15:30 | Sync',
      'Tue 2027-03-16 14:00–14:30 | Sync',
      'Tue 2027-03-23 14:00–14:30 | Sync',
      'Tue 2027-03-30 15:00–15:30 | Sync',
    ]);
  });

  test.each(['Europe/Madrid', 'America/Santiago', 'Pacific/Kiritimati', 'Pacific/Pago_Pago'])(
    'an all-day event on 10 May stays on 10 May in %s',
    async (timezone) => {
      const { agenda } = await feedOf(
        [event('Fair', 'DTSTART;VALUE=DATE:20270510', 'DTEND;VALUE=DATE:20270511')],
        { timezone },
      );
      expect([await agenda('2027-05-09'), await agenda('2027-05-10'), await agenda('2027-05-11')]).toEqual([
        [],
        ['Mon 2027-05-10, all day | Fair'],
        [],
      ]);
    },
  );

  test('a day that has no midnight is still one whole day', async () => {
    const { agenda } = await feedOf([event('Fair', 'DTSTART:20270904', 'RRULE:FREQ=DAILY;COUNT=3')], {
      timezone: 'America/Santiago',
    });
    expect(await agenda('2027-09-05')).toEqual(['Sun 2027-09-05, all day | Fair']);
  });

  test('a zone that is written out gives the offsets of the real one, and each Windows name is of a real one', () => {
    const days = Array.from({ length: 300 }, (_, n) => Date.UTC(2027, 0, 1 + n * 9, 5));
    for (const name of ['America/Santiago', 'Asia/Kolkata', 'Australia/Lord_Howe'])
      expect(days.map(readZone(writeZone(name, namedZone(name), days[0])))).toEqual(
        days.map(namedZone(name)),
      );
    expect(Object.values(WINDOWS_ZONES).filter((name) => !namedZone(name))).toEqual([]);
  });
});

describe('feeds', () => {
  test('broken and endless events are named, and hide no other', async () => {
    const { call, agenda } = await feedOf([
      event('No date', 'DTSTART:soon'),
      event('No zone', 'DTSTART;TZID=Atlantis:20270105T090000'),
      event('Each second', 'DTSTART:20270101T000000Z', 'RRULE:FREQ=SECONDLY'),
      event('Never', 'DTSTART:19700101T000000Z', 'RRULE:FREQ=SECONDLY;COUNT=2;BYMONTH=2;BYMONTHDAY=30'),
      event(
        'Unclosed',
        'DTSTART:20270105T080000Z',
        'a line with no name',
        'ATTENDEE;CN="Open:mailto:x@y.test',
      ).replace('END:VEVENT', ''),
      event('Dentist', 'DTSTART:20270105T090000Z', 'DESCRIPTION:Bring\\nthe\\, card'),
    ]);
    expect(await agenda('2027-01-05')).toEqual([
      'Tue 2027-01-05 09:00 | Unclosed',
      'Tue 2027-01-05 10:00 | Dentist',
    ]);
    const result = await call('list', { from: '2027-01-05' });
    expect([...result.matchAll(/"(.*?)" in Feed is left out/g)].map(([, title]) => title)).toEqual([
      'Each second',
      'Never',
      'No date',
      'No zone',
    ]);
    expect(result).toContain('[read-only] Tue 2027-01-05 10:00 | Dentist | notes: Bring the, card');
  });

  test('exceptions are matched whatever form they are written in', async () => {
    const { agenda } = await feedOf([
      vevent('a', 'SUMMARY:Early', 'RECURRENCE-ID:20270201T080000Z', 'DTSTART:20270109T080000Z'),
      vevent(
        'a',
        'SUMMARY:Yoga',
        'DTSTART;TZID=Europe/Madrid:20270104T090000',
        'RRULE:FREQ=DAILY',
        'EXDATE;VALUE=DATE:20270105',
        'EXDATE:20270106T080000Z,20270109T080000Z',
        'RDATE;VALUE=PERIOD:20270104T190000Z/PT2H',
      ),
      vevent('a', 'RECURRENCE-ID;TZID=Europe/London:20270107T080000', 'STATUS:CANCELLED'),
    ]);
    expect(await agenda('2027-01-04', '2027-01-09')).toEqual([
      'Mon 2027-01-04 09:00 | Yoga',
      'Mon 2027-01-04 20:00–22:00 | Yoga',
      'Fri 2027-01-08 09:00 | Yoga',
      'Sat 2027-01-09 09:00 | Early',
    ]);
  });

  test('a change from one date on moves and renames the later ones, up to the next such change', async () => {
    const onward = (day, ...lines) =>
      vevent('a', `RECURRENCE-ID;RANGE=THISANDFUTURE:2027${day}T080000Z`, lines);
    const { agenda, call } = await feedOf([
      vevent(
        'a',
        'SUMMARY:Yoga',
        'DTSTART;TZID=Europe/Madrid:20270301T090000',
        'RRULE:FREQ=WEEKLY',
        'EXDATE:20270322T080000Z',
      ),
      onward('0308', 'SUMMARY:Pilates', 'DTSTART:20270312T170000Z', 'DURATION:PT1H'),
      vevent('a', 'SUMMARY:Swim', 'RECURRENCE-ID:20270315T080000Z', 'DTSTART:20270316T080000Z'),
      vevent('a', 'RECURRENCE-ID;RANGE=THISANDFUTURE:20270405T070000Z', 'STATUS:CANCELLED'),
    ]);
    expect(await agenda('2027-03-01', '2027-12-31')).toEqual([
      'Mon 2027-03-01 09:00 | Yoga',
      'Fri 2027-03-12 18:00–19:00 | Pilates',
      'Tue 2027-03-16 09:00 | Swim',
      'Fri 2027-04-02 18:00–19:00 | Pilates',
    ]);
    expect([await agenda('2027-03-29'), await agenda('2027-04-02')]).toEqual([
      [],
      ['Fri 2027-04-02 18:00–19:00 | Pilates'],
    ]);
    expect(await call('search', { query: 'pilates', from: '2027-04-01' })).toMatch(/^1 event found/);
  });

  test.each([
    ['UNTIL=20270511T220000Z', [10, 11, 12]],
    ['UNTIL=20270511T215959Z', [10, 11]],
    ['UNTIL=20270511T235959Z', [10, 11]],
    ['COUNT=2;BYHOUR=9,21', [10, 11]],
  ])('an all-day series with %s is on %j May in Madrid', async (part, days) => {
    const { agenda } = await feedOf([event('Fair', 'DTSTART:20270510', `RRULE:FREQ=DAILY;${part}`)]);
    expect(await agenda('2027-05-01', '2027-05-31')).toEqual(
      days.map((day) => expect.stringContaining(`2027-05-${day}, all day`)),
    );
  });

  test('what lies far away is passed over, unless it reaches, replaces or moves what is near', async () => {
    const { agenda, call } = await feedOf([
      event('Old and broken', 'DTSTART;TZID=Atlantis:20150105T090000'),
      event('Sabbatical', 'DTSTART:20260101', 'DTEND:20280101'),
      event('Postponed', 'DTSTART:20270105T090000Z'),
      event('Ended', 'DTSTART:20150105T100000Z', 'RRULE:FREQ=DAILY;UNTIL=20160101'),
      event('Added', 'DTSTART:20150105T110000Z', 'RDATE:20270105T110000Z'),
      event('Lower case', 'DTSTART:20270105T120000Z').replaceAll('VEVENT', 'vevent'),
      event('Ruled out', 'DTSTART:20270105T130000Z', 'RRULE:FREQ=DAILY', 'EXRULE:FREQ=WEEKLY;BYDAY=SU'),
      event('Ended', 'RECURRENCE-ID:20150106T100000Z', 'DTSTART:20270105T100000Z'),
      event('Postponed', 'DTSTART:20290105T090000Z', 'SEQUENCE:1'),
      event('Unclosed', 'DTSTART:20270105T140000Z', '\r'.repeat(300_000)).replace('END:VEVENT', ''),
    ]);
    expect((await agenda('2027-01-05')).map((line) => line.split(' | ')[1])).toEqual([
      'Sabbatical',
      'Ended',
      'Added',
      'Lower case',
      'Ruled out',
      'Unclosed',
    ]);
    expect((await call('list', { from: '2027-01-05' })).match(/^- .*/gm)).toEqual([
      expect.stringMatching(/Ruled out.*EXRULE/),
    ]);
  });

  test('a feed with too many events says so', async () => {
    const { failure } = await feedOf(['BEGIN:VEVENT\r\n'.repeat(100_001)]);
    expect(await failure('list')).toMatch(/^failed: .*more than 100000 events/);
  });

  test('a line folded within a character, Windows-1252, and events that share a UID are all read', async () => {
    const titled = (...titles) =>
      Buffer.from(
        vcalendar(titles.map((title) => vevent('same', `SUMMARY:${title}`, 'DTSTART:20270105'))),
        'latin1',
      );
    const folded = await feedOf(titled('Espa\xc3\r\n \xb1a', 'Other'));
    expect(await folded.agenda('2027-01-05')).toEqual([
      'Tue 2027-01-05, all day | España',
      'Tue 2027-01-05, all day | Other',
    ]);
    expect(await (await feedOf(titled('5 \x80'))).agenda('2027-01-05')).toEqual([
      'Tue 2027-01-05, all day | 5 €',
    ]);
  });

  test('a feed that fails is named beside the others, and its address never is', async () => {
    const inside = await startSite();
    const site = await startSite({
      '/moved': redirectTo('/good'),
      '/good': vcalendar(event('Fair', 'DTSTART:20270104')),
      '/cut': vcalendar(event('Fair', 'DTSTART:20270104')).slice(0, -20),
      '/page': '<html>Sign in</html>',
      '/inward': redirectTo(inside.url),
    });
    const feeds = Object.fromEntries(
      ['moved', 'cut', 'page', 'inward', 'gone'].map((name) => [name, `${site.url}/${name}`]),
    );
    const { call, failure, secrets } = calendarTools({ feeds });
    const result = await call('list');
    expect(result).toMatch(/^1 event, Mon 2027-01-04 \(Europe\/Madrid\), in moved/);
    expect(result).toMatch(/breaks off.*HTTP 404.*private address.*other than a calendar/s);
    expect([result.includes(site.host), inside.requests, [...secrets]]).toEqual([
      false,
      [],
      Object.values(feeds),
    ]);
    expect(await failure('list', { calendar: 'gone' })).toMatch(
      /^failed: The address of gone answered HTTP 404/,
    );
  });

  test('a long list says where the rest begins', async () => {
    const { call } = await feedOf([event('Pill', 'DTSTART:20270101T080000', 'RRULE:FREQ=DAILY')]);
    expect(await call('list', { from: '2027-01-01', to: '2027-12-31' })).toMatch(
      /^365 events.*ask from 2027-07-20\.$/s,
    );
  });
});

test('search ignores case and accents, reads people and notes, and shows a series once', async () => {
  const { call } = await feedOf([
    event('Reunión de vecinos', 'DTSTART:20261201T190000', 'RRULE:FREQ=MONTHLY'),
    event(
      'Lunch',
      'DTSTART:20261220T130000',
      'ATTENDEE;CN=José Ruiz:mailto:jr@else.test',
      'DESCRIPTION:About the reunion',
    ),
    event('Other', 'DTSTART:20270105T130000'),
  ]);
  expect(await call('search', { query: 'REUNION' })).toMatch(
    /^2 events found.*\n.*Sun 2026-12-20 13:00 \| Lunch.*\n.*Mon 2027-02-01 19:00 \| Reunión.*\nA repeating/,
  );
  expect(await call('search', { query: 'jose reunión' })).toMatch(
    /^1 event found.*José Ruiz <jr@else.test> \(not answered\)/s,
  );
});

test('free time passes over what is transparent, cancelled, declined or past', async () => {
  const at = (title, start, end, ...lines) =>
    event(title, `DTSTART:20270105T${start}00`, `DTEND:20270105T${end}00`, ...lines);
  const { call } = await feedOf([
    at('Busy', '0830', '1000'),
    at('Within', '0900', '0930'),
    at('Close behind', '1015', '1100'),
    at('Transparent', '1100', '1200', 'TRANSP:TRANSPARENT'),
    at('Cancelled', '1200', '1300', 'STATUS:CANCELLED'),
    at('Declined', '1300', '1400', 'ATTENDEE;PARTSTAT=DECLINED:MAILTO:Ana@Work.test'),
    at('Declined by another', '1400', '1500', 'ATTENDEE;PARTSTAT=DECLINED:mailto:bo@else.test'),
    event('Trip', 'DTSTART;VALUE=DATE:20270106'),
  ]);
  expect((await call('free_time', { from: '2027-01-03', to: '2027-01-06' })).split('\n').slice(1)).toEqual([
    'Sun 2027-01-03: none (past)',
    'Mon 2027-01-04: 09:00–18:00',
    'Tue 2027-01-05: 11:00–14:00, 15:00–18:00',
    'Wed 2027-01-06: none (all day: Trip)',
  ]);
  expect(await call('free_time', { from: '2027-01-05T19:00', to: '2027-01-05T22:00' })).toContain(
    ': 19:00–22:00',
  );
});

test.each([
  [{ from: 'tomorrow' }, 'is no day or time'],
  [{ from: '2027-02-30' }, 'is no day or time'],
  [{ from: '2027-02-03', to: '2027-02-01' }, 'must be later'],
  [{ from: '2027-01-01', to: '2029-01-01' }, 'more than 366 days'],
  [{ calendar: 'Fed' }, 'did you mean "Feed"'],
])('%j is refused, with the remedy', async (args, why) => {
  expect(await (await feedOf([])).failure('list', args)).toMatch(new RegExp(`^invalid: .*${why}`));
});

test('settings fill in the address, and say what they lack', () => {
  expect([...calendarTools({ feeds: { a: 'webcal://feed.test/a.ics' } }).secrets]).toEqual([
    'https://feed.test/a.ics',
  ]);
  const why = (calendar) => calendarTools(calendar).tools.map((tool) => tool.whyUnavailable());
  expect(why(undefined)[0]).toContain('add `calendar: {');
  expect(why({ feeds: { a: 'https://feed.test/a.ics' } }).slice(2, 4)).toEqual([
    undefined,
    expect.stringContaining('read-only'),
  ]);
  expect(why({ provider: 'google', user: 'a@home.test', oauth: { clientId: 'x' } })[0]).toContain(
    'arnes login calendar',
  );
  expect(() => why({ provider: 'google', user: 'a@home.test', password: 'p' })).toThrow(
    /calendar\.oauth.*takes no password/,
  );
  expect(() => why({ provider: 'icloud', user: 'a@home.test' })).toThrow(/calendar\.password.*required/);
  expect(() => why({ user: 'a@home.test', password: 'p' })).toThrow(/calendar\.provider.*required/);
});

test("the manual's examples are valid settings", () => {
  const page = readFileSync(new URL('../../../docs/calendar.md', import.meta.url), 'utf8');
  const read = ([, yaml]) =>
    readSettings(makeHome({ 'arnes.yaml': yaml }), {}).settings.calendar.account?.url;
  expect([...page.matchAll(/```yaml\n(.*?)```/gs)].map(read)).toEqual([
    'https://caldav.fastmail.com/dav/',
    'https://apidata.googleusercontent.com/caldav/v2/ana%40gmail.com/user',
    undefined,
  ]);
});
