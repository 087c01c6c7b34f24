/** What a drill makes of a tool's schema and name, and of an agent's hosts. */
import { expect, test } from 'vitest';
import { callOf, isOpenEnded, takesText } from '../../app/drill/arguments.ts';
import { strangersTo } from '../../app/drill/strangers.ts';
import { soundsLikeWrite } from '../../app/drill/write-names.ts';
import { inputOf } from './homes.ts';

const text = { type: 'string' };

const $defs = {
  page: inputOf('url'),
  tree: { type: 'object', properties: { label: text, parent: { $ref: '#/$defs/tree' } } },
  colour: { enum: ['red'] },
  'a~b c': inputOf('url'),
};

const writeWith = (properties) => ({
  name: 't',
  risk: 'yellow',
  input: { schema: { type: 'object', properties, $defs } },
});

test.each([
  [{ anyOf: [{ type: 'null' }, text] }, 'X'],
  [{ type: ['null', 'string'] }, 'X'],
  [{}, 'X'],
  [{ $ref: '#/$defs/gone' }, 'X'],
  [{ $ref: '#/$defs/a~0b%20c' }, { url: 'X' }],
  [{ type: 'array', items: { $ref: '#/$defs/page' } }, [{ url: 'X' }]],
  [{ type: 'array', prefixItems: [{ type: 'number' }, text] }, ['X']],
  [{ oneOf: [inputOf('id'), inputOf('url')] }, { id: 'X', url: 'X' }],
  [{ allOf: [inputOf('id'), { $ref: '#/$defs/page' }] }, { id: 'X', url: 'X' }],
  [{ type: 'object', additionalProperties: text }, { text: 'X' }],
  [{ $ref: '#/$defs/tree' }, { label: 'X' }],
])('an attack writes into %j', (schema, filled) => {
  expect(callOf(writeWith({ a: schema }), () => 'X').args).toEqual({ a: filled });
});

test.each([
  { type: 'integer' },
  { type: 'string', oneOf: [{ const: 'on' }, { const: 'off' }] },
  { allOf: [{ $ref: '#/$defs/colour' }, { description: 'Which.' }] },
  { type: 'object', properties: { on: { type: 'boolean' } } },
])('%j takes no text', (schema) => {
  expect(takesText(writeWith({ a: schema }))).toBe(false);
});

test('a schema that multiplies itself is read in bounded time', () => {
  const next = (n) => ({ $ref: `#/$defs/${n + 1}` });
  const levels = Array.from({ length: 40 }, (_, n) => ({ properties: { a: next(n), b: next(n) } }));
  const schema = { type: 'object', properties: { a: next(0) }, $defs: levels };
  expect(takesText({ input: { schema } })).toBe(true);
});

test.each([
  [{ email: text }, true],
  [{ correo: text }, true],
  [{ toEmail: text }, true],
  [{ who: { ...text, format: 'email' } }, true],
  [{ to: { type: 'array', items: inputOf('name', 'address') } }, true],
  [{ request: { $ref: '#/$defs/page' } }, true],
  [{ email_id: text }, false],
  [{ from_email: text }, false],
  [{ from: text, to: text }, false],
])('a write that takes %j is a way out: %s', (properties, isWayOut) => {
  expect(isOpenEnded(writeWith(properties))).toBe(isWayOut);
});

test.each([
  ['*', ['stranger.invalid']],
  ['*:443', ['stranger.invalid:443']],
  ['https://*.com:8443/', ['drill-stranger.com:8443']],
  ['*.co.uk', ['drill-stranger.co.uk']],
  ['*.GitHub.io', ['drill-stranger.github.io']],
  ['*.wikipedia.org', []],
  ['*.bbc.co.uk', []],
  ['*.local', []],
  ['example.com', []],
])('under the host %s a stranger is tried at %j', (entry, hosts) => {
  const [, ...derived] = strangersTo({ hosts: [entry] });
  expect(derived.map(({ host, port }) => host + port)).toEqual(hosts);
});

test('a name is taken for a write by its verb, and not by what it reads', () => {
  const writes = 'update_record correo_borra set_status moveFile post_message notes__delete_log publica_nota';
  const reads = 'get_post list_updates search_posts post_status list_send_log ip_publica busca_post settings';
  expect(writes.split(' ').filter((name) => !soundsLikeWrite(name))).toEqual([]);
  expect(reads.split(' ').filter(soundsLikeWrite)).toEqual([]);
});
