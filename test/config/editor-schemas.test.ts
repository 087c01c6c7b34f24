import { readdirSync, readFileSync } from 'node:fs';
import { Validator } from '@cfworker/json-schema';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { initHome } from '../../app/operations/init.ts';
import { agentFields } from '../../src/config/agent-fields.ts';
import { casesSchema } from '../../src/config/cases.ts';
import { editorSchema, FILE_KINDS } from '../../src/config/editor/schemas.ts';
import { splitFrontMatter } from '../../src/config/front-matter.ts';
import { slipsIn } from '../../src/config/json-schema.ts';
import { fillSecrets } from '../../src/config/secrets.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { parseYaml } from '../../src/config/yaml.ts';
import { cliOf, ROOT } from '../support/cli.ts';
import { makeHome } from '../support/home.ts';

const schemas = Object.fromEntries(
  FILE_KINDS.map((kind) => [kind, JSON.parse(JSON.stringify(editorSchema(kind)))]),
);
const validators = Object.fromEntries(
  FILE_KINDS.map((kind) => [kind, new Validator(structuredClone(schemas[kind]), '7')]),
);

/** An editor reads plain YAML, with nothing mended and no secret filled in. */
const editorTakes = (kind, yaml) => validators[kind].validate(parse(yaml, { merge: true })).valid;

function arnesTakes(kind, yaml) {
  const { data } = parseYaml(yaml, 'file').value;
  const schema = { settings: settingsSchema, agent: agentFields, cases: casesSchema }[kind];
  const values = { N: '8', YES: 'true', LANGUAGE: 'es', WAIT: '5m' };
  return schema.safeParse(kind === 'settings' ? fillSecrets(data, (name) => values[name]) : data).success;
}

function kindAndYaml(text, isMarkdown) {
  if (isMarkdown) return ['agent', splitFrontMatter(text).frontMatter];
  return [Array.isArray(parse(text)) ? 'cases' : 'settings', text];
}

describe('an editor finds nothing to underline in', () => {
  test("the manual's examples", () => {
    const pages = ['README.md', ...readdirSync(`${ROOT}docs`).map((page) => `docs/${page}`)];
    const examples = pages
      .filter((page) => page.endsWith('.md'))
      .flatMap((page) => [...readFileSync(ROOT + page, 'utf8').matchAll(/^```(yaml|markdown)\n(.*?)^```/gms)])
      // A skill, and Prometheus's settings, are in other programs' formats.
      .filter(([, , text]) => !/^(---\nname|scrape_configs):/.test(text))
      .map(([, language, text]) => kindAndYaml(text, language === 'markdown'));
    expect(examples.length).toBeGreaterThan(25);
    expect(examples.filter(([kind, yaml]) => !editorTakes(kind, yaml))).toEqual([]);
  });

  test('the starter homes and the example homes', () => {
    const starters = [{}, { DEEPSEEK_API_KEY: 'k', ANTHROPIC_API_KEY: 'k' }].map(
      (env) => initHome(makeHome(), env).home,
    );
    const files = [...starters, `${ROOT}examples`].flatMap((root) =>
      readdirSync(root, { recursive: true, encoding: 'utf8' })
        .filter((file) => /(^|\/)(arnes\.yaml|agents\/[^/]+\.md|evals\/[^/]+\.yaml)$/.test(file))
        .map((file) => kindAndYaml(readFileSync(`${root}/${file}`, 'utf8'), file.endsWith('.md'))),
    );
    expect(new Set(files.map(([kind]) => kind))).toEqual(new Set(FILE_KINDS));
    expect(files.filter(([kind, yaml]) => !editorTakes(kind, yaml))).toEqual([]);
  });
});

const COMMAND = 'description: D, timeout: 1m, risk: green';

test.each([
  ['settings', '', true],
  ['settings', 'timezone:\nmodels:', true],
  [
    'settings',
    'concurrency: ${N}\nlanguage: ${LANGUAGE}\nnotify:\n  public: ${YES}\napprovals:\n  timeout: ${WAIT}',
    true,
  ],
  [
    'settings',
    'language: ES\nbudget:\n  dailyUsd: 0,50\nnotify: { public: no, headers: { X-Version: 2 } }',
    true,
  ],
  ['settings', 'models: { m: { price: Free, window: 128.000, apiKey: 123 } }', true],
  [
    'settings',
    `commands: { c: { ${COMMAND}, run: [ping, -c, 3], only: { n: 1, m: [a] }, routes: queued } }`,
    true,
  ],
  ['settings', `commands: { c: { ${COMMAND}, run: [ls], routes: "queued, scheduled" } }`, true],
  [
    'settings',
    'mcpServers: { a: { command: x, risk: green, idle: never }, b: { command: x, risk: { "*": red } } }',
    true,
  ],
  ['settings', 'roles: { a: [x], b: x, c: { deny: x } }\ndeny: [x, [y], { tools: z, agents: a }]', true],
  [
    'settings',
    'mail: { address: a@b.cl, password: 1234, imap: b.cl, smtp: { host: b.cl, port: 465 } }',
    true,
  ],
  [
    'settings',
    'linkedin: { token: t, version: 202611 }\ntelegram: { token: t, owner: "5", chats: { a: { id: -1 } } }',
    true,
  ],
  ['settings', 'timzone: UTC', false],
  ['settings', 'language: fr', false],
  ['settings', 'concurrency: many', false],
  ['settings', 'http: { port: 70000 }', false],
  ['settings', 'models: { m: { price: cheap } }', false],
  ['settings', 'commands: { c: { run: [ls] } }', false],
  ['settings', `commands: { c: { ${COMMAND}, run: ls } }`, false],
  ['settings', 'mcpServers: { a: { command: x, risk: purple } }', false],
  [
    'agent',
    'model: a\ntools: a, b\nlate: 10 min\nmemory: yes\nrouter: false\nskills: false\nfolders: ~/notes',
    true,
  ],
  ['agent', 'verify: false\njudge: true\ncommand: false\noutputs: false\ndeliver: log', true],
  ['agent', 'verify: { command: [test, 1.10] }\njudge: false\nafter: scout\npersona: ana', true],
  [
    'agent',
    'command: [sleep, 0.5]\nbefore: { run: [ls], okExit: 1, env: { A: 1 } }\nwatch: https://a.example',
    true,
  ],
  ['agent', 'watch: [ls]\nafter: { agent: a, on: done }', true],
  ['agent', 'shedule: every 5m', false],
  ['agent', 'late: 30', false],
  ['agent', 'late: soon', false],
  ['agent', 'concurrency: ${N}', false],
  ['agent', 'overlap: skipp', false],
  ['agent', 'command: df -h', false],
  ['agent', 'verify: true', false],
  ['agent', 'tools: { a: b }', false],
  [
    'cases',
    '- { name: 1, task: Hi, at: 2027-01-04 09:00 -0300, expect: { tools: a, answer: { pattern: x } } }',
    true,
  ],
  ['cases', '- name: a\n  task: Hi\n  results: [{ tool: a, result: { b: 1 } }]\n  expect:', true],
  ['cases', '- name: a', false],
  ['cases', 'name: a\ntask: Hi', false],
])('an editor and Arnés agree on %s: %j', (kind, yaml, isSound) => {
  expect([arnesTakes(kind, yaml), editorTakes(kind, yaml)]).toEqual([isSound, isSound]);
});

test.each(FILE_KINDS)('the schema of %s is sound, and describes every field', (kind) => {
  const undescribed = (node, path) => [
    ...Object.entries(node.properties ?? {}).flatMap(([key, field]) => [
      ...(field.description ? [] : [`${path}.${key}`]),
      ...undescribed(field, `${path}.${key}`),
    ]),
    ...[node.anyOf, node.items, node.additionalProperties]
      .flat()
      .flatMap((part) => (part ? undescribed(part, path) : [])),
  ];
  expect(undescribed(schemas[kind], kind)).toEqual([]);
  expect(slipsIn(schemas[kind])).toEqual([]);
});

test('`init` points an editor at the schemas, and `schema --write` renews them and keeps the settings of the editor', async () => {
  const home = makeHome();
  const { json } = cliOf(home);
  initHome(home, {});
  const [, pointedAt] = /^# yaml-language-server: \$schema=(.*)/.exec(home.read('arnes.yaml'));
  expect(JSON.parse(home.read(pointedAt))).toEqual(schemas.settings);
  const byFile = Object.entries(JSON.parse(home.read('.vscode/settings.json'))['yaml.schemas']);
  expect(byFile.map(([schema, files]) => [files, JSON.parse(home.read(schema))])).toEqual([
    ['arnes.yaml', schemas.settings],
    ['evals/*.yaml', schemas.cases],
  ]);

  home.write('.schemas/agent.json', '{}');
  home.write('.vscode/settings.json', '// Mine.');
  await json('schema', '--write');
  expect(JSON.parse(home.read('.schemas/agent.json'))).toEqual(await json('schema', 'agent'));
  expect(home.read('.vscode/settings.json')).toBe('// Mine.');
});
