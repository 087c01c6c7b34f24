import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { familyOf } from '../../src/ranking/families.ts';
import { matchTools, rankTools } from '../../src/ranking/rank-tools.ts';
import { inEnglish, inSpanish } from './assistant.ts';

const catalogue = (tools) => Object.entries(tools).map(([name, description]) => ({ name, description }));
const matches = (query, description) => matchTools(query, [{ name: 'x1', description }]).length > 0;

describe('a word matches', () => {
  test.each([
    ['another form of itself', 'knitting', 'Knits.'],
    ['without its accents', 'ÑANDÚ', 'Un nandu.'],
    ['a synonym', 'inbox', 'Email.'],
    ['a translation', 'reuniones', 'Meetings.'],
    ['a translation into Spanish', 'lamps', 'Las luces.'],
    ['as a conjugated verb with pronouns', 'mándaselo', 'Send.'],
    ['as a verb whose root changes', 'muéveme', 'Move.'],
    ['as a verb whose spelling changes', 'apaguen', 'Switch.'],
    ['as a verb that only seems to end in a pronoun', 'cancela', 'Delete.'],
    ['a cognate', 'filosofia', 'Philosophy.'],
    ['with two letters swapped', 'remniders', 'Reminders.'],
    ['with a letter missing', 'wether', 'Weather.'],
    ['as an address', 'ana@example.com', 'Mail.'],
    ['in Cyrillic', 'какая погода', 'Прогноз погоды'],
    ['in a script without spaces', '明天的天气怎么样', '查询天气预报'],
  ])('%s', (_how, query, description) => {
    expect(matches(query, description)).toBe(true);
  });

  test.each(['sendInvoice', 'getPDFInvoice', 'send-invoice', 'billing.invoice', 'sendinvoicenow'])(
    'a part of the name %s',
    (name) => expect(matchTools('invoices', [{ name, description: '' }])).toEqual([name]),
  );

  test.each([
    ['new', 'News.'],
    ['contact', 'Contracts.'],
    ['page', 'Pagar.'],
  ])('but %s does not match %s', (query, description) => {
    expect(matches(query, description)).toBe(false);
  });
});

describe('the order', () => {
  test.each(['', '   ', '?!', 'yes, do it', 'sí, hazlo', 'ok gracias', 'dale, perfecto', 'go ahead, thanks'])(
    'has no match for %j',
    (query) =>
      expect(
        matchTools(query, [...inEnglish, ...inSpanish.map((tool) => ({ ...tool, name: `${tool.name}2` }))]),
      ).toEqual([]),
  );

  test('starts with a tool that the query names', () => {
    expect(matchTools('search my mail for the sender, then `Home_Lock`.', inEnglish)[0]).toBe('home_lock');
    expect(matchTools('use do_it', catalogue({ do_it: '', do: '', it: '' }))).toEqual(['do_it']);
  });

  test('counts a name for more than a description', () => {
    expect(rankTools('kiwis', catalogue({ a_fig: 'A kiwi.', b_kiwi: 'A fig.' }), 1)).toEqual(['b_kiwi']);
  });

  test("lifts a match's family, which does not thereby match", () => {
    const tools = catalogue({ abacus: '', zoo_feed: 'Penguins.', zoo_clean: '' });
    expect(rankTools('penguin', tools, 3)).toEqual(['zoo_feed', 'zoo_clean', 'abacus']);
    expect(matchTools('penguin', tools)).toEqual(['zoo_feed']);
  });

  test.each(['get', 'list'])('does not lift tools that share only the verb %s', (verb) => {
    const tools = catalogue({ abacus: '', [`${verb}_birds`]: 'Penguins.', [`${verb}_rocks`]: '' });
    expect(rankTools('penguin', tools, 2)).toEqual([`${verb}_birds`, 'abacus']);
  });

  test('falls back on a web search, and then on the alphabet', () => {
    expect(rankTools('xyzzy', inEnglish, 3)).toEqual(['web_search', 'backup_restore', 'backup_run']);
  });

  test('follows a description that changes in place', () => {
    const tools = catalogue({ one: 'Penguins.', two: 'Walruses.' });
    expect(matchTools('penguin', tools)).toEqual(['one']);
    [tools[0].description, tools[1].description] = ['Walruses.', 'Penguins.'];
    expect(matchTools('penguin', tools)).toEqual(['two']);
  });

  test('is the same in and after a catalogue too large to remember', () => {
    const before = rankTools('mandale un correo', inEnglish);
    const many = Array.from({ length: 12_000 }, (_, n) => ({ name: `t${n}`, description: `q${n}q` }));
    expect(matchTools('penguin', [...many, { name: 'last', description: 'Penguins.' }])).toEqual(['last']);
    expect(rankTools('mandale un correo', inEnglish)).toEqual(before);
  });
});

describe('odd input', () => {
  test.each([
    [0, 0],
    [-1, 0],
    [2.9, 2],
    [99, 42],
    [Infinity, 42],
    [undefined, 42],
  ])('a limit of %s gives %i names', (limit, length) => {
    expect(rankTools('mail', inEnglish, limit)).toHaveLength(length);
  });

  test('a description may be missing, and a name may be anything', () => {
    const tools = [{ name: '__proto__' }, { name: 'constructor', description: null }, { name: '' }];
    expect(rankTools('call __proto__', tools, 5)).toEqual(['__proto__', '', 'constructor']);
  });

  test('of two tools with one name, the first counts', () => {
    const tools = ['Penguins.', 'Walruses.'].map((description) => ({ name: 'zoo', description }));
    expect([rankTools('penguin', tools, 5), matchTools('walrus', tools)]).toEqual([['zoo'], []]);
  });

  test.each(['lorem ', 'a', 'aB', '\u0301', '語', '\ud800', '_'])(
    'a query padded with %j is read at both ends',
    (filler) => {
      const found = matchTools(`umbrella ${filler.repeat(256 * 1024)} jazz`, inEnglish);
      expect(found).toEqual(expect.arrayContaining(['weather', 'music_play']));
    },
  );

  test.each([
    [[undefined, [], 1], 'query must be a string'],
    [['q', {}, 1], 'tools must be an array of { name, description }'],
    [['q', [null], 1], 'tools[0].name must be a string'],
    [['q', [{ name: 'a', description: 7 }], 1], 'tools[0].description must be a string'],
    [['q', [], '3'], 'limit must be a number'],
    [['q', [], NaN], 'limit must be a number'],
  ])('%j is refused', (args, message) => {
    expect(() => rankTools(...args)).toThrow(new TypeError(message));
  });
});

test('any ranking holds each name once, starts with the matches, and ignores the order of the tools', () => {
  const word = fc.oneof(
    fc.constantFrom('mail', 'correo', 'send', 'the', 'web'),
    fc.string({ unit: 'binary' }),
  );
  const text = (joint) => fc.array(word, { maxLength: 4 }).map((words) => words.join(joint));
  const tool = fc.record({ name: text('_'), description: text(' ') }).map(Object.freeze);
  const anyTools = fc.uniqueArray(tool, { selector: ({ name }) => name }).map(Object.freeze);
  fc.assert(
    fc.property(text(' '), anyTools, fc.nat(12), (query, tools, limit) => {
      const all = rankTools(query, tools, Infinity);
      const matched = matchTools(query, tools);
      expect(all.toSorted()).toEqual(tools.map(({ name }) => name).toSorted());
      expect(all.slice(0, matched.length)).toEqual(matched);
      expect(rankTools(query, tools.toReversed(), limit)).toEqual(all.slice(0, limit));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ['mail_send', 'mail'],
  ['calendar_free_time', 'calendar'],
  ['notes__find', 'notes'],
  ['my_notes__find_all', 'my_notes'],
  ['shell', undefined],
  ['shell_', undefined],
  ['__proto__', undefined],
])('the family of %s is %s', (name, family) => {
  expect(familyOf(name)).toBe(family);
});
