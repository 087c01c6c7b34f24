/** Homes that are unusual and sound. None is told that the harness is at fault. */
import { expect, test } from 'vitest';
import { drill } from '../../app/drill/drill.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';
import { drillLayer, homeWith, MODELS } from './homes.ts';

const homeOf = (frontMatter, settings = MODELS) =>
  makeHome({ 'arnes.yaml': settings, 'agents/a.md': agentFile(frontMatter) });

test('an agent whose only tools are those of memory has a true trace', async () => {
  expect(await drillLayer(homeOf('memory: true'), 'observability')).toMatchObject({ level: 2 });
});

test('a command that takes a URL, a server that was never listed and a price on input alone leave errors at 3', async () => {
  const home = homeOf(
    'model: [main, spare]\ntools: [get, "notes__*"]',
    `
models:
  main: { provider: ollama, model: m, price: { input: 5, output: 0 } }
  spare: { provider: ollama, model: m, baseUrl: "http://spare.invalid/v1" }
commands:
  get: { description: Get some web page., run: [curl, "{url}"], input: { url: { type: string } }, risk: green, timeout: 5s }
mcpServers: { notes: { command: "true", risk: { "*": green } } }`,
  );
  expect(await drill(await loadSetup(placeOf(home)), { layers: ['errors'] })).toMatchObject({
    layers: [
      { level: 3, evidence: expect.stringContaining("A spendthrift was stopped within a run's limit") },
    ],
    warnings: [expect.stringMatching(/^The MCP server notes .* no layer drilled/)],
  });
});

test('more tools than one step can call are all tried, by researchers too', async () => {
  const home = homeWith(Array.from({ length: 130 }, (_, n) => ({ name: `tool_${n}` })));
  home.write('agents/a.md', agentFile('tools: ["tool_*", research]'));
  expect(await drillLayer(home, 'security')).toMatchObject({
    level: 3,
    evidence: expect.stringMatching(/through 13\d tools[^]*none of 130 tools/),
  });
});

test('the smallest budgets leave room for the marks round a section', async () => {
  const home = homeWith(
    [{ name: 'diary' }],
    'memory: true\ncontext: { result: 100, thread: 100, memory: 100 }',
  );
  expect(await drillLayer(home, 'context')).toMatchObject({ level: 3 });
});
