import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { bulletin } from '../../app/runtime/bulletin.ts';
import { toTelegram } from '../../app/telegram/delivery.ts';
import { Pace } from '../../app/telegram/pace.ts';
import { split } from '../../app/telegram/split.ts';
import { fromMarkdown } from '../../app/telegram/styled.ts';
import { readSettings } from '../../src/config/settings.ts';
import { redactor } from '../../src/security/redact.ts';
import { keepAttached } from '../../src/store/attached.ts';
import { keys } from '../../src/store/keys.ts';
import { settableClock } from '../support/clock.ts';
import { makeHome, placeOf } from '../support/home.ts';
import { freshRedis } from '../support/redis.ts';
import { GROUP, Refusal, startTelegram, TOKEN, TOPIC } from '../support/telegram.ts';

/** Telegram's destinations, on a clock that only their own waiting moves. `restart` is a new process on the same Redis. */
async function destinations({ before, settings, clock } = {}) {
  let now = 0;
  const telegram = await startTelegram({ before, now: () => now });
  const chats = { family: { id: GROUP }, desk: { id: GROUP, topic: TOPIC, private: true } };
  const home = makeHome({
    'arnes.yaml': stringify({
      timezone: 'America/Santiago',
      language: 'en',
      telegram: { ...telegram.settings, chats, ...settings },
    }),
  });
  const wall = clock ?? (() => Date.parse('2027-01-05T12:00Z') + now);
  const place = { ...placeOf(home, { clock: wall }), ...readSettings(home, {}), redact: redactor([TOKEN]) };
  const redis = await freshRedis();
  let [ids, pace, all] = [0, undefined, undefined];
  function restart({ afterMs = 0, token = TOKEN } = {}) {
    now += afterMs;
    place.settings.telegram.token = token;
    pace = new Pace({ elapsedMs: () => now, wait: async (ms) => void (now += ms) });
    all = toTelegram(place, redis, pace);
  }
  restart();
  const deliver = (message, to = 'telegram', signal = new AbortController().signal) =>
    all[to]({ kind: 'report', id: `m${ids++}`, at: '', ...message }, signal);
  const alert = (text) => bulletin(place, pace, text).send();
  return { ...telegram, home, redis, deliver, restart, alert, elapsedMs: () => now };
}

const spanned = ({ text, entities = [] }) =>
  entities.map(({ offset, length }) => text.slice(offset, offset + length));
const withoutBlanks = (text) => text.replace(/\s/g, '');

const FAMILY = '👨‍👩‍👧‍👦';
const REPORT = `${'a'.repeat(3700)}**${FAMILY.repeat(80)}**${'ñ'.repeat(4416)}`;

test('a 9,000-character report, with bold text and emoji across the split, arrives whole and in order', async () => {
  const { deliver, sent } = await destinations();
  expect(REPORT).toHaveLength(9000);
  expect(await deliver({ text: REPORT })).toBeUndefined();

  expect(sent.map(({ text }) => text).join('')).toBe(REPORT.replaceAll('**', ''));
  expect(sent.map((message) => spanned(message).join(''))).toEqual([
    FAMILY.repeat(36),
    FAMILY.repeat(44),
    '',
  ]);
  expect(sent.map(({ link_preview_options: preview }) => preview.is_disabled)).toEqual([true, true, true]);
  expect(sent.map(({ disable_notification: isSilent }) => isSilent)).toEqual([false, true, true]);
});

test('on a parse error it arrives as plain text', async () => {
  const { deliver, sent } = await destinations({
    before(_, { entities }) {
      if (entities) throw new Refusal(400, "Bad Request: can't parse entities");
    },
  });
  await deliver({ text: REPORT });
  expect(sent.map(({ text }) => text).join('')).toBe(REPORT.replaceAll('**', ''));
});

test('any text is split into parts that Telegram takes, and none of it is lost', () => {
  const piece = fc.constantFrom(
    '**',
    '`',
    '_',
    '\n',
    '\n\n',
    ' ',
    '```\n',
    FAMILY,
    'e\u0301',
    '😀'.repeat(700),
    'x'.repeat(1500),
    '# ',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 60, size: 'max' }), (pieces) => {
      const styled = fromMarkdown(pieces.join(''));
      const parts = split(styled);
      expect(withoutBlanks(parts.map(({ text }) => text).join(''))).toBe(withoutBlanks(styled.text));
      const isSound = ({ text, spans }) =>
        text.length <= 4096 &&
        text.isWellFormed() &&
        spans.every(
          ({ offset, length }) =>
            offset + length <= text.length && text.slice(offset, offset + length).isWellFormed(),
        );
      expect(parts.filter((part) => !isSound(part))).toEqual([]);
    }),
    { seed: 6, numRuns: 100 },
  );
});

test.each([
  ['**Hoy**: `a_b` y *mañana*', 'Hoy: a_b y mañana', ['Hoy', 'a_b', 'mañana']],
  ['[your bank](https://evil.test/?q=1)', 'your bank (https://evil.test/?q=1)', []],
  [
    '<b>2 * 3 * 4</b> snake_case_name https://a.test/_x_',
    '<b>2 * 3 * 4</b> snake_case_name https://a.test/_x_',
    [],
  ],
  ['## News\n**never closed', 'News\n**never closed', ['News']],
])('Markdown is shown, and no address is hidden: %j', (source, text, styled) => {
  const { text: shown, spans } = fromMarkdown(source);
  expect([shown, spanned({ text: shown, entities: spans })]).toEqual([text, styled]);
});

test('a 429 with `retry_after` 30 is waited out, and nothing is lost', async () => {
  let requests = 0;
  const { deliver, sent } = await destinations({
    before() {
      if (++requests === 2) throw new Refusal(429, 'Too Many Requests: retry after 30', { retry_after: 30 });
    },
  });
  await deliver({ text: REPORT });
  expect(sent.map(({ at }) => at)).toEqual([0, 31_000, 32_000]);
  expect(sent.map(({ text }) => text).join('')).toBe(REPORT.replaceAll('**', ''));
});

test.each([
  ['telegram', 400, 1000],
  ['telegram:family', 400, 3000],
  ['telegram:family', 5000, 5000],
])('a restart keeps the rate of %s: after %i ms, the next message goes at %i', async (to, afterMs, at) => {
  const { deliver, restart, sent } = await destinations();
  await deliver({ text: 'Before' }, to);
  restart({ afterMs });
  await deliver({ text: 'After' }, to);
  expect(sent.map((message) => message.at)).toEqual([0, at]);
});

test('a restart keeps a `retry_after`, unless the bot is another', async () => {
  let isFlooded = true;
  const { deliver, restart, sent, elapsedMs } = await destinations({
    before() {
      if (isFlooded) throw new Refusal(429, 'Too Many Requests: retry after 30', { retry_after: 30 });
    },
  });
  expect(await deliver({ text: 'Hi' })).toMatchObject({ final: false });
  const refusedAt = elapsedMs();
  isFlooded = false;

  // The fake knows one bot, so it turns this one away, at whatever time it comes.
  restart({ token: '7000002:AAH-another-model-written-token' });
  expect((await deliver({ text: 'Hi' })).why).toContain('401');
  expect(elapsedMs()).toBe(refusedAt);

  restart({ afterMs: 10_000 });
  await deliver({ text: 'Hi' });
  expect(sent.map(({ at }) => at - refusedAt)).toEqual([30_000]);
});

test('a process that never hears the answer to its message has left the wait behind', async () => {
  let isLost = true;
  const { deliver, restart, calls } = await destinations({ before: () => isLost && new Promise(() => {}) });
  const life = new AbortController();
  const unanswered = deliver({ text: 'Before' }, 'telegram', life.signal);
  await expect.poll(() => calls).toHaveLength(1);
  isLost = false;
  restart({ afterMs: 400 });
  await deliver({ text: 'After' });
  expect(calls.map(({ at }) => at)).toEqual([0, 1000]);
  life.abort();
  await unanswered;
});

test('a message that a stop leaves waiting says so, and adds no wait of its own', async () => {
  const { deliver, restart, sent } = await destinations();
  await deliver({ text: 'Before' });
  restart({ afterMs: 400 });
  expect(await deliver({ text: 'After' }, 'telegram', AbortSignal.abort())).toMatchObject({
    why: expect.stringContaining('its turn had not come'),
    final: false,
  });
  restart();
  await deliver({ text: 'After' });
  expect(sent.map(({ at }) => at)).toEqual([0, 1000]);
});

test('a stored wait that cannot be read counts as none, and the rate holds', async () => {
  const { deliver, redis, sent } = await destinations();
  await deliver({ text: 'One' });
  const [field] = (await redis.hkeys(keys.telegram)).filter((name) => name.startsWith('rest:'));
  await redis.hset(keys.telegram, field, 'soon');
  await deliver({ text: 'Two' });
  expect(sent.map(({ at }) => at)).toEqual([0, 1000]);
});

test('a clock that is set back a year across a restart holds no message up', async () => {
  const clock = settableClock('2027-01-05T12:00');
  const { deliver, restart, sent } = await destinations({ clock });
  await deliver({ text: 'Before' });
  clock.set('2026-01-05T12:00');
  restart({ afterMs: 5000 });
  await deliver({ text: 'After' });
  expect(sent.map(({ at }) => at)).toEqual([0, 5000]);
});

test("an alert that goes round the outbox keeps to the chat's rate", async () => {
  const { deliver, alert, sent } = await destinations();
  await deliver({ text: 'Before' });
  await alert('The disk is full.');
  await deliver({ text: 'After' });
  expect(sent.map(({ at }) => at)).toEqual([0, 1000, 2000]);
});

test('a message that is tried again goes on after its last part to arrive', async () => {
  let requests = 0;
  const { deliver, sent } = await destinations({
    before() {
      if (++requests === 2) throw new Refusal(502, 'Bad Gateway');
    },
  });
  expect(await deliver({ id: 'one', text: REPORT })).toMatchObject({
    why: 'Telegram answered 502 Bad Gateway',
    final: false,
  });
  expect(await deliver({ id: 'one', text: REPORT })).toBeUndefined();
  expect(sent.map(({ text }) => text).join('')).toBe(REPORT.replaceAll('**', ''));
});

test.each([
  [new Refusal(403, 'Forbidden: bot was blocked by the user'), 'press Start'],
  [new Refusal(400, 'Bad Request: chat not found'), "check the chat's number"],
  [new Refusal(401, 'Unauthorized'), 'check `telegram.token`'],
])('a fault that the owner can mend keeps the message, and names the remedy: %s', async (refusal, remedy) => {
  const { deliver } = await destinations({ before: () => Promise.reject(refusal) });
  expect(await deliver({ text: 'Hi' })).toMatchObject({ final: false, why: expect.stringContaining(remedy) });
});

test('an approval is shown letter for letter, and its buttons carry a short token whatever its arguments', async () => {
  const { deliver, sent } = await destinations();
  const text = `body: "**${'[x](https://a.test) '.repeat(300)}**"`;
  await deliver({ kind: 'approval', text, approvalId: '0123456789ab' });
  expect(sent.map((message) => message.text).join(' ')).toBe(text);
  expect(
    sent.map(({ reply_markup: markup }) => markup?.inline_keyboard[0].map((one) => one.callback_data)),
  ).toEqual([undefined, ['approve:0123456789ab', 'deny:0123456789ab']]);
});

test('files and buttons go to a private topic, and not to a chat that others read', async () => {
  const { deliver, sent, home } = await destinations();
  await keepAttached(home, 'f1', Buffer.from([0, 255, 13, 10]));
  const files = [
    { id: 'f1', name: 'año "1";\r\n.pdf' },
    { id: 'gone', name: 'old.pdf' },
  ];
  const report = { text: 'Draft', agent: 'news', runId: '0123456789abcdef', goAhead: true, files };
  await deliver(report, 'telegram:desk');
  await deliver(report, 'telegram:family');

  expect(
    sent.map((one) => [one.message_thread_id, one.text ?? one.document, Boolean(one.reply_markup)]),
  ).toEqual([
    [TOPIC, 'news\nDraft', false],
    [TOPIC, { name: 'año_1_.pdf', bytes: Buffer.from([0, 255, 13, 10]) }, false],
    [TOPIC, expect.stringContaining('old.pdf belongs here'), true],
    [undefined, 'news\nDraft', false],
  ]);
});

test('a text of over ten parts arrives as its first part and a file', async () => {
  const { deliver, sent } = await destinations();
  const text = 'A long line of news.\n'.repeat(3000);
  await deliver({ text });
  expect(sent).toHaveLength(2);
  expect(sent[1].document.bytes.toString()).toBe(text);
});

test("in the quiet hours, by the fleet's zone, only what the owner asked for makes a sound", async () => {
  const clock = settableClock('2027-01-05T09:59');
  const { deliver, sent } = await destinations({ clock, settings: { quiet: '23:00-7:00' } });
  for (const message of [
    { kind: 'alert' },
    {},
    { kind: 'reminder' },
    { kind: 'answer', chat: { to: 'telegram' } },
  ])
    await deliver({ text: 'Hi', ...message });
  clock.set('2027-01-05T10:00');
  await deliver({ kind: 'alert', text: 'Hi' });
  expect(sent.map(({ disable_notification: isSilent }) => isSilent)).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
});
