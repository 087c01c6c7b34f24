import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { checkHome } from '../../app/operations/check.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { locateCases } from '../../src/config/cases.ts';
import { parseDuration } from '../../src/config/duration.ts';
import { describeProblem } from '../../src/config/problems.ts';
import { parseYaml } from '../../src/config/yaml.ts';
import { makeHome, placeOf } from '../support/home.ts';

const FILES = {
  settings: 'arnes.yaml',
  secrets: '.env',
  agent: 'agents/mañana.md',
  persona: 'personas/compañera.md',
  skill: 'skills/facturación/SKILL.md',
  tool: 'tools/búsqueda.mjs',
  cases: 'evals/mañana.yaml',
};

const CLEAN = {
  settings: `language: es
budget: { dailyUsd: 2.5 }
models:
  económico:
    provider: deepseek
    apiKey: "\${CONTRASEÑA}"
    window: 128000
    price: { input: 0.30, output: 1.30 }
roles:
  compañía: { hosts: ["*.example.com"], deny: [shell, file_delete] }
mail: { provider: gmail, address: ana@example.com, password: "0123" }
commands:
  disk:
    description: Dice cuánto queda.
    run: [df, "\${DISK}", "1.10"]
    risk: green
    timeout: 90s
retention: { diskFloor: 1500MB }
`,
  secrets: 'CONTRASEÑA=sk-12345678\nDISK="/mnt/my disk"\n',
  agent: `---
model: económico
role: compañía
tools: [disk, search]
skills: [facturación]
persona: compañera
schedule: "*/5 * * * *"
task: "Resumen: ¿qué tal?"
late: 10m
memory: true
limits:
  usd: 0.50
  steps: 1000
before: [sleep, "0.10"]
verify: { pattern: mañana }
---
Línea uno.
Línea dos.
`,
  persona: 'Eres mi compañera.\nSé breve.\n',
  skill: '---\nname: facturación\ndescription: Archiva facturas.\n---\nPaso uno.\nDespués, el dos.\n',
  tool: `export default {
  name: 'search',
  description: 'Búsqueda.',
  input: {},
  risk: 'green',
  timeout: '5s',
  run: () => \`uno
dos\`,
};
`,
  cases: `- name: el día
  task: Hola
  at: 2027-03-08T07:30:00-03:00
  expect:
    tools: [disk]
    maxSteps: 3
`,
};

const homeWith = (changes = {}, rename = (file) => file) =>
  makeHome(
    Object.fromEntries(
      Object.entries({ ...CLEAN, ...changes }).map(([kind, content]) => [
        rename(FILES[kind] ?? kind),
        content,
      ]),
    ),
  );

/** All that Arnés makes of a home, or what it says against it. */
async function read(home) {
  let setup;
  const report = await checkHome(placeOf(home), async (place) => (setup = await loadSetup(place)));
  const problems = [...report.errors, ...report.warnings].map(describeProblem);
  if (problems.length > 0) return { problems };
  const { source: _source, schedule, ...agent } = setup.roster.find('mañana');
  const { description, timeoutMs, risk, run } = setup.tools.get('search');
  return {
    settings: setup.settings,
    agent: { ...agent, dueAt: schedule.after(0) },
    offered: report.agents[0].skills,
    skills: setup.shelf.all().skills.map(({ folder: _folder, ...skill }) => skill),
    tool: { description, timeoutMs, risk, result: run() },
    cases: locateCases(home, 'mañana').value.cases,
  };
}

let clean;
const readClean = async () => (clean ??= await read(homeWith()));

function edited(kind, from, to) {
  expect(CLEAN[kind]).toContain(from);
  return homeWith({ [kind]: CLEAN[kind].replace(from, () => to) });
}

test('the clean home is read as it was meant', async () => {
  expect(await readClean()).toMatchObject({
    settings: {
      models: { económico: { apiKey: 'sk-12345678', window: 128_000, price: { input: 0.3, output: 1.3 } } },
      commands: { disk: { run: ['df', '/mnt/my disk', '1.10'], timeout: 90_000 } },
    },
    agent: { dueAt: 300_000, lateMs: 600_000, limits: { usd: 0.5, steps: 1000 }, hosts: ['*.example.com'] },
    offered: ['facturación'],
    tool: { description: 'Búsqueda.', result: 'uno\ndos' },
    cases: [{ name: 'el día', at: Date.UTC(2027, 2, 8, 10, 30) }],
  });
});

const utf16 = (text) => Buffer.from(text, 'utf16le');
const crlf = (text) => text.replaceAll('\n', '\r\n');

const SAVINGS = {
  CRLF: crlf,
  CR: (text) => text.replaceAll('\n', '\r'),
  'mixed line ends': (text) => text.replace('\n', '\r\n'),
  'a BOM': (text) => `\ufeff${text}`,
  'a second BOM, as after joining files': (text) => `\ufeff\n\ufeff${text}`,
  'UTF-16 as PowerShell writes it': (text) => utf16(`\ufeff${crlf(text)}`),
  'UTF-16, big-endian': (text) => utf16(`\ufeff${text}`).swap16(),
  'UTF-16 with no BOM': utf16,
  'UTF-16, big-endian with no BOM': (text) => utf16(text).swap16(),
  'blank lines first and last': (text) => `\n \t\n${text}\n\n`,
  'no last line end': (text) => text.trimEnd(),
  tabs: (text) => text.replace(/^( {2})+/gm, (spaces) => '\t'.repeat(spaces.length / 2)),
  'tabs after colons': (text) => text.replace(/^( *\w+:) /gm, '$1\t'),
  'no-break spaces, as from a web page': (text) =>
    text.replace(/^ *\w+[:=] ?/gm, (head) => head.replaceAll(' ', '\u00a0').replace('=', '=\u00a0')),
};

describe.each(Object.keys(FILES))('the file of %s', (kind) => {
  test.each(Object.entries(SAVINGS))('means the same with %s', async (_name, save) => {
    expect(await read(homeWith({ [kind]: save(CLEAN[kind]) }))).toEqual(await readClean());
  });

  test.each([
    [
      'in Latin-1',
      (text) => Buffer.from(`\n${text.slice(text.search(/[^\n -~]/))}`, 'latin1'),
      '2: is not UTF-8',
    ],
    [
      'with UTF-16 added to it',
      (text) => Buffer.concat([Buffer.from(`${text.split('\n')[0]}\n`), utf16('A=1')]),
      '2: holds a NUL',
    ],
  ])('is refused %s, by its line', async (_name, save, expected) => {
    const { problems } = await read(homeWith({ [kind]: save(CLEAN[kind]) }));
    expect(problems).toContainEqual(expect.stringContaining(`${FILES[kind]}:${expected}`));
  });
});

test("files are found by names whose accents are stored apart, as a Mac's are", async () => {
  expect(await read(homeWith({}, (file) => file.normalize('NFD')))).toEqual(await readClean());
});

const apart = (kind, text) => [kind, text, text.normalize('NFD')];

test.each([
  ['agent', '"*/5 * * * *"', '*/5 * * * *'],
  ['agent', '"*/5 * * * *"', '*/5 * * * *  # often'],
  ['agent', '"*/5 * * * *"', '5,10 * * * *'],
  ['agent', '"*/5 * * * *"', '5, 10 0–23 * * *'],
  ['agent', '"*/5 * * * *"', 'every 5 minutos'],
  ['agent', '"Resumen: ¿qué tal?"', 'Resumen: ¿qué tal?'],
  ['agent', '10m', '10 min'],
  ['agent', '0.50', '0,50'],
  ['agent', '\n  usd: 0.50\n  steps: 1000', ' { usd: 0,50, steps: 1,000 }'],
  ['agent', '1000', '1.000'],
  ['agent', '  steps', '\tsteps'],
  ['agent', 'memory: true', 'memory: Sí'],
  ['agent', 'memory: true', 'memory: "true"'],
  ['agent', '[disk, search]', 'disk, search'],
  ['agent', 'tools: [', 'tools:['],
  ['agent', '"0.10"', '0.10'],
  ['settings', 'language: es', 'language: ES'],
  ['settings', 'language', '---\nlanguage'],
  ['settings', '2.5', '2,5'],
  ['settings', 'input: 0.30, output: 1.30', 'input: 0,30, output: 1,30'],
  ['settings', '128000', '128.000'],
  ['settings', '128000', '128 000'],
  ['settings', '"*.example.com"', '*.example.com'],
  ['settings', '"${DISK}", "1.10"', '${DISK}, 1.10'],
  ['settings', '"0123"', '0123'],
  ['settings', '1500MB', '1,5 GB'],
  ['settings', '90s', '1,5 minutos'],
  ['secrets', 'CONTRASEÑA=sk-12345678', 'export\tCONTRASEÑA = sk-12345678\u00a0'],
  ['tool', "'5s'", "'5 seconds'"],
  ['cases', 'T07:30:00-03:00', ' 07:30 -0300'],
  ['cases', 'maxSteps: 3', 'maxSteps: "3"'],
  ...['económico', 'compañía', 'facturación', 'compañera', 'mañana'].map((name) => apart('agent', name)),
  ...['económico', 'compañía', 'CONTRASEÑA'].map((name) => apart('settings', name)),
  apart('secrets', 'CONTRASEÑA'),
  apart('skill', 'facturación'),
  apart('cases', 'el día'),
])('in the file of %s, %j may be typed %j', async (kind, from, to) => {
  expect(await read(edited(kind, from, to))).toEqual(await readClean());
});

test.each([
  ['agent', '0.50', '1,500', ':12: limits.usd: "1,500" can be read two ways'],
  ['agent', '0.50', '$0.50', ':12: limits.usd: expected a number, not "$0.50"'],
  ['agent', '10m', '10M', ':9: late: expected a duration'],
  ['agent', '\n  usd: 0.50\n  steps: 1000', ' { usd: 0, 50 }', ':11: inside { }, a comma ends the value'],
  ['agent', '\n  usd: 0.50\n  steps: 1000', ' { usd:0.50 }', ':11: put a space after the colon'],
  ['agent', '"*/5 * * * *"', '“*/5 * * * *”', ':7: has curly quotes'],
  ['agent', '[disk, search]', '*usual', ':4: YAML reads a word that begins with * as an alias'],
  [
    'agent',
    'pattern: mañana',
    'pattern: "\\d+"',
    ':15: not valid YAML: Invalid escape sequence \\d; inside "…"',
  ],
  ['agent', '---\nmodel', '```markdown\n---\nmodel', ':1: line 3 looks like a field'],
  ['agent', '---\nmodel', '—\nmodel', ':1: line 2 looks like a field'],
  ['agent', 'late: 10m', 'hosts: ["*:443"]', ': hosts: "*:443" matches no host'],
  ['settings', '"*.example.com"', '"nas:99999"', ': roles.compañía.hosts: "nas:99999" matches no host'],
  ['settings', '[shell, file_delete]', 'shell, file_delete', ':10: inside { }, a comma ends the value'],
  ['settings', '"${CONTRASEÑA}"', '“${CONTRASEÑA}”', ':6: has curly quotes'],
  ['settings', '"${DISK}"', '“${DISK}”', ':15: has curly quotes'],
  ['settings', 'mail:', 'roles:', ':11: not valid YAML: Map keys must be unique; this key is written twice'],
  ['settings', '"${CONTRASEÑA}"', '$CLAVE', ': models.económico.apiKey: is sent as it stands'],
  ['settings', 'mail:', '---\nmail:', ':11: a --- line begins a second YAML document'],
  ['settings', 'language', '```yaml\nlanguage', ':1: is a Markdown code fence'],
  [
    'settings',
    '    timeout: 90s',
    '\ttimeout: 90s',
    ':17: is indented with a tab, and its width would change',
  ],
  ['secrets', '"/mnt/my disk"', '“/mnt/my disk”', ':2: expected NAME=value; this value has curly quotes'],
  ['secrets', 'DISK=', 'DISK: ', ':2: expected NAME=value, with = and not a colon'],
  ['secrets', 'DISK=', 'MY-DISK=', ':2: expected NAME=value; a name has only letters, digits and _'],
  ['cases', '-03:00', '', ':3: 0.at: expected a time such as 2027-01-04T09:00:00-03:00, with its offset'],
])('in the file of %s, %j typed as %j is named with its cause', async (kind, from, to, expected) => {
  expect(await read(edited(kind, from, to))).toEqual({
    problems: [expect.stringContaining(FILES[kind] + expected)],
  });
});

test.each([
  ['settings', 'arnes.YAML', 'rename it to arnes.yaml'],
  ['settings', 'arnes.yaml.txt', 'rename it to arnes.yaml'],
  ['secrets', '.env.txt', 'is not read; rename it to .env'],
  ['agent', 'agents/mañana.md.txt', 'is not read; rename it to mañana.md'],
  ['tool', 'tools/búsqueda.mjs.txt', 'is not read; rename it to búsqueda.mjs'],
  ['cases', 'evals/mañana.yml', 'is not read; rename it to mañana.yaml'],
])('the file of %s saved as %s is named', async (kind, saved, expected) => {
  const { problems } = await read(homeWith({}, (file) => (file === FILES[kind] ? saved : file)));
  expect(problems).toContain(`${saved}: ${expected}`);
});

test('two agents whose names differ only in how an accent is stored are named', async () => {
  const { problems } = await read(homeWith({ [FILES.agent.normalize('NFD')]: CLEAN.agent }));
  expect(problems).toEqual([expect.stringContaining('has the name of another file here')]);
});

test.each([
  ['1h30m', 5_400_000],
  ['1 hora y 30 min.', 5_400_000],
  ['1,5\u00a0H', 5_400_000],
  ['2 días'.normalize('NFD'), 172_800_000],
  ['1 week, 500ms', 604_800_500],
  ['1,500s', undefined],
  ['1 month', undefined],
  ['1h30', undefined],
  ['-5m', undefined],
])('the duration %j is %s ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each([
  ['schedule: @daily', { schedule: '@daily' }],
  ['risk:\n  *_read: green\n  *: red', { risk: { '*_read': 'green', '*': 'red' } }],
  ['a: &usual [x]\nb: *usual\nc:\n  - *.example.com', { a: ['x'], b: ['x'], c: ['*.example.com'] }],
  [
    'web: { key: Bearer ${KEY}, every: * * * * * } # note',
    { web: { key: 'Bearer ${KEY}', every: '* * * * *' } },
  ],
])('%j is read as it was meant', (typed, data) => {
  expect(parseYaml(typed, 'file').value.data).toEqual(data);
});

test('the first line beyond the limit of mends is named', () => {
  expect(parseYaml('- *.example.com\n'.repeat(30), 'file').problems).toMatchObject([
    { line: 26, message: expect.stringContaining('put it in quotes') },
  ]);
});

test('no mend changes what a YAML writer wrote', () => {
  const piece = fc.constantFrom(
    'a',
    '0',
    '50',
    ',',
    ': ',
    '*',
    '@',
    '${A}',
    ' #',
    '\t',
    '\n',
    ' ',
    '\u00a0',
    '- ',
    '“',
    '{',
    '"',
  );
  const text = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(''));
  const data = fc.record({
    task: text,
    token: text,
    args: fc.record({ list: fc.array(text), schedule: text }),
  });
  fc.assert(
    fc.property(data, (results) => {
      const written = [{ results }];
      expect(parseYaml(stringify(written, { lineWidth: 0 }), 'file')).toMatchObject({
        value: { data: written },
      });
    }),
    { seed: 1, numRuns: 500 },
  );
});
