import { describe, expect, test } from 'vitest';
import { checkHome } from '../../app/operations/check.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { describeProblem } from '../../src/config/problems.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';

const MODELS = 'models:\n  cheap: { provider: ollama, model: qwen3 }\n';
const COMMAND = 'commands:\n  backup:\n    description: Backs up.\n    timeout: 1m\n';
const tool = (fields) =>
  `export default {\n  name: 'search',\n  description: 'Searches.',\n  input: {},\n  run() {},\n  ${fields}\n};`;
const SOUND = {
  'arnes.yaml': MODELS,
  'tools/search.js': tool(`risk: 'green', timeout: '5s'`),
  'agents/good.md': agentFile(),
};

const check = (files) => checkHome(placeOf(makeHome({ ...SOUND, ...files })), loadSetup);
const load = (files, env) => loadSetup(placeOf(makeHome({ ...SOUND, ...files }), { env }));

describe("a mistake in one agent's file names its line and cause, and spares the other agents", () => {
  test.each([
    ['task: Hi\nshedule: every 5m', '3: shedule: unknown key "shedule"; did you mean "schedule"?'],
    ['schedule: "30 7 * *"', '2: schedule: "30 7 * *" has 4 fields, and a cron line has 5'],
    ['schedule: "61 7 * * *"', '2: schedule: "61 7 * * *" is not a cron line: Invalid value for minute: 61'],
    ['schedule: "0 0 30 2 *"', '2: schedule: the cron line "0 0 30 2 *" never comes due'],
    ['schedule: every day', '2: schedule: after "every", expected a duration'],
    ['schedule: at 2027-02-30 09:00', '2: schedule: "2027-02-30 09:00" is not a date and time'],
    [
      'timezone: Europe/Madird',
      '2: timezone: unknown time zone "Europe/Madird"; did you mean "Europe/Madrid"?',
    ],
    ['model: [cheap, chep]', '2: model: unknown model "chep"; did you mean "cheap"?'],
    ['tools:\n  - search\n  - serch', '4: tools: unknown tool "serch"; did you mean "search"?'],
    ['late: 30', '2: late: expected a duration such as 500ms, 30s, 10m, 2h or 7d, not 30'],
    ['overlap: skipp', '2: overlap: unknown value "skipp"; did you mean "skip"?'],
    ['limits: { usd: 0.5, step: 3 }', '2: limits.step: unknown key "step"; did you mean "steps"?'],
    ['task: a\ntask: b', '3: not valid YAML: Map keys must be unique'],
    [`task: ${'x'.repeat(300_000)}`, '2: task: is over the limit of 256 KiB'],
  ])('case %#', async (frontMatter, expected) => {
    const { errors, agents } = await check({ 'agents/bad.md': agentFile(frontMatter) });
    expect(errors.map(describeProblem)).toEqual([expect.stringContaining(`agents/bad.md:${expected}`)]);
    expect(agents.map(({ name, ok }) => [name, ok])).toEqual([
      ['bad', false],
      ['good', true],
    ]);
  });

  test.each([
    ['agents/bad.md', '---\ntools: [search]\nYou are…', 'has no closing --- line'],
    ['agents/bad.md', '# Title\n---\nschedule: every 5m\n---\nHi.', 'the front matter must begin the file'],
    ['agents/bad.md', '', 'there are no instructions'],
    ['agents/bad.md', Buffer.from('Eres mi compa\xf1ero.', 'latin1'), 'is not UTF-8'],
    ['agents/my agent.md', 'Hello.', 'rename the file'],
    ['agents/folder.md/inner', '', 'EISDIR'],
  ])('%s, case %#', async (file, content, expected) => {
    expect((await check({ [file]: content })).errors).toMatchObject([
      { message: expect.stringContaining(expected) },
    ]);
  });
});

describe('a mistake in the settings or in a tool stops the start', () => {
  test.each([
    [
      'arnes.yaml',
      `${MODELS}timzone: UTC`,
      'arnes.yaml:3: timzone: unknown key "timzone"; did you mean "timezone"?',
    ],
    [
      'arnes.yaml',
      'models:\n  m:\n    provider: deepsek',
      'arnes.yaml:3: models.m.provider: unknown provider "deepsek"; did you mean "deepseek"?',
    ],
    [
      'arnes.yaml',
      'models:\n  m: { baseUrl: "http://127.0.0.1:1", model: x }',
      'arnes.yaml:2: models.m.price: required',
    ],
    [
      'arnes.yaml',
      `${MODELS}defaults: { model: dear }`,
      'arnes.yaml:3: defaults.model: unknown model "dear"',
    ],
    [
      'arnes.yaml',
      `${MODELS}  4: { provider: ollama, model: qwen3 }`,
      "arnes.yaml:3: models.4: a model's name cannot be all digits",
    ],
    ['arnes.yaml', 'redis: localhost', 'arnes.yaml:1: redis: expected redis://HOST:PORT'],
    ['arnes.yaml', 'redis: ${WHERE}', 'arnes.yaml:1: redis: WHERE is not set'],
    [
      'arnes.yaml',
      `${COMMAND}    run: [restic]`,
      'arnes.yaml:2: commands.backup.risk: required; expected one of: green, yellow, red',
    ],
    [
      'arnes.yaml',
      `${COMMAND}    risk: green\n    run: restic backup`,
      'arnes.yaml:6: commands.backup.run: expected the program and its arguments as a list',
    ],
    [
      'arnes.yaml',
      `${COMMAND}    risk: green\n    run: ["{p}"]\n    input: { p: {} }`,
      'arnes.yaml:6: commands.backup.run.0: {p} cannot stand in the program',
    ],
    [
      'arnes.yaml',
      `${COMMAND}    risk: green\n    run: [ls, "{fodler}"]\n    input: { folder: {} }`,
      'arnes.yaml:7: commands.backup.input.folder: is never used',
    ],
    [
      'arnes.yaml',
      `${MODELS}defaults: { schedule: "1 2 3 4" }`,
      'arnes.yaml:3: defaults.schedule: "1 2 3 4" has 4 fields',
    ],
    [
      'arnes.yaml',
      'models:\n  m: { api: openai, model: deepseek-flash, price: free }',
      'models.m.baseUrl: required',
    ],
    ...[
      ['{ type: string, enun: [a] }', 'unknown keyword "enun"; did you mean "enum"?'],
      ['{ type: array, items: { type: strnig } }', 'properties.p.items.type: unknown type "strnig"'],
      ['{ type: string, pattern: "(" }', 'Invalid regular expression'],
      ['{ $ref: "#/$defs/none" }', 'refers to nothing'],
    ].map(([schema, expected]) => [
      'arnes.yaml',
      `${COMMAND}    risk: green\n    run: [ls, "{p}"]\n    input: { p: ${schema} }`,
      expected,
    ]),
    ['.env', 'A=1\nmy key\n', '.env:2: expected NAME=value'],
    [
      'tools/search.js',
      tool(`timeout: '5s'`),
      'tools/search.js:2: search.risk: required; expected one of: green, yellow, red',
    ],
    ['tools/search.js', tool(`risk: 'green'`), 'tools/search.js:2: search.timeout: required'],
    [
      'tools/search.js',
      tool(`risk: 'green', timeout: '30d'`),
      'tools/search.js:6: search.timeout: must be above zero and at most 24d',
    ],
    [
      'tools/search.js',
      tool(`risk: 'red', timeout: '5s', routes: ['scheduled']`),
      'tools/search.js:6: search.routes: a red tool never runs on a schedule',
    ],
    [
      'tools/search.js',
      tool(`risk: 'green', timeout: '5s', input: { type: 'object', properties: { q: { type: 'str' } } }`),
      'did you mean "string"?',
    ],
    [
      'tools/twin.mjs',
      SOUND['tools/search.js'],
      'tools/twin.mjs:2: search.name: a tool of this name is already declared in tools/search.js',
    ],
    ['tools/broken.ts', '\nexport default {{', 'tools/broken.ts:2: cannot be loaded'],
    [
      'tools/broken.mjs',
      '\n\nthrow new Error("no token");',
      'tools/broken.mjs:3: cannot be loaded: no token',
    ],
    [
      'tools/helper.ts',
      'export const twice = (n: number) => n * 2;',
      'tools/helper.ts: cannot be loaded: it has no default export',
    ],
  ])('%s, case %#', async (file, content, expected) => {
    await expect(load({ [file]: content })).rejects.toThrow(expected);
  });
});

test('tools load from TypeScript, ES modules and CommonJS, and may import arnes, zod and files of their own', async () => {
  const { tools } = await load({
    'tools/_shared.ts': 'export const twice = (n: number): number => n * 2;',
    'tools/typed.ts': `import { defineTool, type ToolContext } from 'arnes'; import { z } from 'zod'; import { twice } from './_shared.ts';
      export default [defineTool({ name: 'typed', description: 'D.', risk: 'green', timeout: '1s', input: z.object({ n: z.number() }),
        run: ({ n }, _context: ToolContext) => twice(n) })];`,
    'tools/common.js': `module.exports = { name: 'common', description: 'D.', risk: 'yellow', timeout: '1s', input: {}, run: () => 1 };`,
  });
  expect([...tools.keys()].filter((name) => !tools.get(name).isBuiltIn)).toEqual([
    'common',
    'search',
    'typed',
  ]);
  expect(tools.get('typed').run({ n: 21 })).toBe(42);
  expect(tools.get('typed').input.schema).toEqual({
    type: 'object',
    properties: { n: { type: 'number' } },
    required: ['n'],
  });
});

test("an agent's own fields go over the defaults, and patterns pick its tools", async () => {
  const { roster } = await load({
    'arnes.yaml': `${MODELS}timezone: Asia/Tokyo\ndefaults: { tools: ["sea*"], overlap: queue, limits: { usd: 2, steps: 9 } }`,
    'agents/own.md': agentFile('overlap: skip\nlimits: { steps: 3 }\ntools:'),
  });
  const expected = {
    models: ['cheap'],
    tools: ['search'],
    timezone: 'Asia/Tokyo',
    overlap: 'skip',
    limits: { usd: 2, steps: 3 },
  };
  expect(roster.find('own')).toMatchObject(expected);
});

test('secrets and arguments arrive as they were written', async () => {
  const { settings } = await load(
    {
      '.env':
        '# comment\nexport A=pa#ss # note\nB = "two words"\nC=\'line\nbreak\'\nD=from-file\nE= # nothing\nN=8\n',
      'arnes.yaml': `concurrency: \${N}\n${COMMAND}    risk: green\n    run: [echo, 0755, 1.10, true, "\${A}", "\${B}", "\${C}", "\${D}", "\${E}", "$\${A}"]`,
    },
    { D: 'from-env', E: 'from-env' },
  );
  expect(settings.concurrency).toBe(8);
  expect(settings.commands.backup.run).toEqual([
    'echo',
    '0755',
    '1.10',
    'true',
    'pa#ss',
    'two words',
    'line\nbreak',
    'from-file',
    'from-env',
    '${A}',
  ]);
});

test('a known provider needs only its name and its key, and a missing key is named', async () => {
  const files = { 'arnes.yaml': 'models:\n  m: { provider: deepseek }' };
  expect((await load(files, { DEEPSEEK_API_KEY: 'k' })).models.get('m')).toMatchObject({
    id: 'deepseek-flash',
    price: { cacheRead: 0.006 },
  });
  expect((await check(files)).errors.map(describeProblem)).toEqual([
    expect.stringMatching(/^arnes.yaml:2: .*DEEPSEEK_API_KEY is not set/),
  ]);
});

test('a pattern that matches nothing, a destination that is not set up and a one-off in the past are warned of', async () => {
  const { ok, warnings } = await check({
    'arnes.yaml': `${MODELS}http: { port: 0 }`,
    'agents/good.md': agentFile('tools: [fax_*]\ndeliver: [log, webhook]\nschedule: at 2020-01-01 09:00'),
  });
  expect(ok).toBe(true);
  expect(warnings.map(describeProblem)).toEqual([
    'agents/good.md:2: tools.0: "fax_*" matches no tool',
    'agents/good.md:3: deliver.1: is not set up, so nothing is sent there; the destinations are: log',
    'agents/good.md: schedule: "at 2020-01-01 09:00" is in the past',
  ]);
});

test('an error does not print a value that came from a secret', async () => {
  const { errors } = await check({ '.env': 'K=sk-verysecret', 'arnes.yaml': 'models:\n  deepseek: ${K}' });
  expect(errors.map(describeProblem)).toEqual([
    'arnes.yaml:2: models.deepseek: expected keys with values, not the value given',
  ]);
});

test('whatever the settings take from the environment is a secret, but for the usual variables', async () => {
  const files = { 'arnes.yaml': `${COMMAND}    risk: green\n    run: [ls, "${'${DB} ${HOME}'}"]` };
  const { redact } = await load(files, { DB: 'postgres://u:p@db', HOME: '/home/owner' });
  expect(redact('postgres://u:p@db in /home/owner')).toBe('[secret] in /home/owner');
});

test('a task that YAML cuts at a # is warned of', async () => {
  const { warnings } = await check({
    'agents/good.md': agentFile('task: Summarise #general'),
    'agents/b.md': agentFile('task: Hi # a note'),
  });
  expect(warnings).toMatchObject([{ file: 'agents/good.md', line: 2, field: 'task' }]);
});
