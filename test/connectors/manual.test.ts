import { expect, test } from 'vitest';
import { checkHome } from '../../app/operations/check.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { queryInput } from '../../src/connectors/notion/inputs.ts';
import { makeHome, placeOf } from '../support/home.ts';
import { examplesIn, pageOf, rowsIn } from '../support/manual.ts';

const PAGES = ['web', 'workspace', 'mail', 'calendar', 'notion', 'linkedin', 'memory', 'telegram'].map(
  (name) => `docs/${name}.md`,
);

test("every connector's tool is in the manual, and each table gives its risk and all of its arguments", async () => {
  const { connectors } = await loadSetup(placeOf(makeHome()));
  const tools = connectors.flatMap((connector) => connector.tools);
  const manual = PAGES.map(pageOf).join('');
  expect(tools.map(({ name }) => name).filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);

  const rows = PAGES.flatMap(rowsIn).filter((row) => row.Tool && row.Risk);
  expect(rows.length).toBeGreaterThan(30);
  for (const { Tool, Risk, Arguments } of rows)
    for (const [, name] of Tool.matchAll(/`(\w+)`/g)) {
      const { risk, input } = tools.find((tool) => tool.name === name);
      const unlisted = Object.keys(input.shape).filter(
        (key) => Arguments && !Arguments.includes(`\`${key}\``),
      );
      expect({ name, Risk, unlisted }).toEqual({ name, Risk: expect.stringContaining(risk), unlisted: [] });
    }
});

test("the manual's query of a Notion database is valid", () => {
  const [query] = examplesIn('docs/notion.md', 'json');
  expect(queryInput.parse(JSON.parse(query))).toMatchObject(JSON.parse(query));
});

test("the manual's agent with memory, its skill and its receiver of traces pass `check`", async () => {
  const home = makeHome({
    '.env': `DEEPSEEK_API_KEY=k\n${examplesIn('docs/telemetry.md', 'sh')[0]}`,
    'arnes.yaml': examplesIn('docs/models.md', 'yaml')[0],
    'agents/assistant.md': examplesIn('docs/memory.md', 'markdown')[0],
    'skills/invoices/SKILL.md': examplesIn('docs/context.md', 'markdown').at(-1),
  });
  expect(await checkHome(placeOf(home), loadSetup)).toMatchObject({
    errors: [],
    warnings: [],
    agents: [{ skills: ['invoices'] }],
  });
});
