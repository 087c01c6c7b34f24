import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkHome } from '../../app/operations/check.ts';
import { initHome } from '../../app/operations/init.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { MODEL_FAULTS, REASONS } from '../../src/journal/codes.ts';
import { ROOT } from '../support/cli.ts';
import { makeHome, placeOf } from '../support/home.ts';

const page = (name) => readFileSync(ROOT + name, 'utf8');
const example = (name, language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(page(name))[1];

test.each([
  ['README.md', { 'agents/disks.md': 'markdown' }],
  [
    'docs/configuration.md',
    { 'arnes.yaml': 'yaml', 'agents/assistant.md': 'markdown', 'agents/disk-report.md': 'markdown' },
  ],
])('the examples of %s pass `check` in a starter home', async (name, files) => {
  const home = makeHome();
  initHome(home, {});
  for (const [file, language] of Object.entries(files)) home.write(file, example(name, language));
  expect(await checkHome(placeOf(home, { env: { DEEPSEEK_API_KEY: 'k' } }), loadSetup)).toMatchObject({
    errors: [],
    warnings: [],
  });
});

test('the examples of models, tools, commands, alerts and context pass `check` together', async () => {
  const home = makeHome({
    '.env': 'DEEPSEEK_API_KEY=k\nRESTIC_PASSWORD=p\nWEBHOOK_TOKEN=t',
    'arnes.yaml':
      example('docs/models.md', 'yaml') +
      example('docs/tools.md', 'yaml') +
      example('docs/alerts.md', 'yaml'),
    'tools/load.ts': example('docs/tools.md', 'ts'),
    'agents/assistant.md': example('docs/context.md', 'markdown'),
    'agents/a.md': '---\ntools: [backup, load_average]\n---\nHello.',
  });
  expect(await checkHome(placeOf(home), loadSetup)).toMatchObject({ errors: [], warnings: [] });
});

test('the examples of jobs pass `check`', async () => {
  const files = page('docs/jobs.md').matchAll(/```markdown title="(.*?)"\n(.*?)```/gs);
  const home = makeHome({
    '.env': 'DEEPSEEK_API_KEY=k\nRESTIC_PASSWORD=p',
    'arnes.yaml': `${example('docs/models.md', 'yaml')}defaults: { persona: casa }`,
    ...Object.fromEntries([...files].map(([, file, text]) => [file, text])),
  });
  const { errors, warnings, agents } = await checkHome(placeOf(home), loadSetup);
  // This machine need not have every program.
  expect([...errors, ...warnings].filter(({ message }) => !message.includes('no program'))).toEqual([]);
  expect(agents).toHaveLength(6);
});

test('every reason and every model fault is documented', () => {
  expect(REASONS.filter((reason) => !page('docs/runs.md').includes(`\`${reason}\``))).toEqual([]);
  expect(MODEL_FAULTS.filter((fault) => !page('docs/models.md').includes(`\`${fault}\``))).toEqual([]);
});

test('the examples of governance, the web and the workspace have no error', async () => {
  const home = makeHome({
    '.env': 'DEEPSEEK_API_KEY=k\nPRICE_KEY=p',
    'arnes.yaml': ['models', 'governance', 'web'].map((name) => example(`docs/${name}.md`, 'yaml')).join(''),
    'agents/papers.md': example('docs/governance.md', 'markdown'),
    'agents/notes.md': example('docs/workspace.md', 'markdown'),
  });
  expect(await checkHome(placeOf(home), loadSetup)).toMatchObject({
    errors: [],
    agents: [{ ok: true }, { ok: true }],
  });
});

test('an account that is not set up brings one warning, however many of its tools an agent has', async () => {
  const home = makeHome({
    '.env': 'DEEPSEEK_API_KEY=k',
    'arnes.yaml': example('docs/models.md', 'yaml'),
    'agents/a.md': '---\ntools: [notion_*]\n---\nHello.',
  });
  expect((await checkHome(placeOf(home), loadSetup)).warnings).toMatchObject([
    { message: expect.stringMatching(/^notion_\w+, .* and 4 others are unavailable: /) },
  ]);
});

test('the examples of Telegram, the fleet tools, Notion and LinkedIn pass `check`', async () => {
  const home = makeHome({
    '.env': 'DEEPSEEK_API_KEY=k\nNOTION_TOKEN=n\nLINKEDIN_TOKEN=l\nTELEGRAM_TOKEN=1:t',
    'agents/assistant.md': example('docs/fleet-tools.md', 'markdown'),
    'arnes.yaml': ['models', 'telegram', 'notion', 'linkedin']
      .map((name) => example(`docs/${name}.md`, 'yaml'))
      .join(''),
    'agents/a.md': '---\ntools: [notion_*]\n---\nHello.',
    'agents/b.md': '---\ntools: [linkedin_post]\n---\nHello.',
  });
  expect(await checkHome(placeOf(home), loadSetup)).toMatchObject({ errors: [], warnings: [] });
});
