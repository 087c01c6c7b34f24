import { stringify } from 'yaml';
import { calls, LEDGER_TOOLS } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { startProvider } from '../support/provider/server.ts';

const TOOLS = LEDGER_TOOLS.replace(
  "tool('look', 'green')",
  "tool('browse', 'green', { publishable: true })",
).replace("tool('wipe', 'red')", "tool('wipe', 'red', { routes: ['interactive', 'queued'] })");

/** A home whose agent `a` sends out two researchers, who browse, and then makes a red call. */
export async function errandHome(files = {}) {
  const provider = await startProvider(({ body, results }) => {
    if (JSON.stringify(body.system).includes('You are a researcher'))
      return results.length === 0 ? calls(['browse', { what: 'PRIVATE page' }]) : 'PRIVATE finding';
    return [
      {
        ...calls(['research', { questions: ['PRIVATE one?', 'PRIVATE two?'] }]),
        usage: { input: 900, cached: 600, output: 7 },
      },
      calls(['wipe', { what: 'PRIVATE disk' }]),
      'PRIVATE answer',
    ][results.length];
  });
  const home = makeHome({
    'arnes.yaml': stringify({ http: { port: 0 }, models: { m: provider.model({ api: 'anthropic' }) } }),
    'tools/ledger.mjs': TOOLS,
    'agents/a.md': agentFile('tools: [research, browse, wipe]', 'PRIVATE instructions'),
    ...files,
  });
  return { home, provider };
}

export const ERRAND_TREE = [
  'enqueue a',
  '  invoke_agent a',
  '    run a',
  '      chat test-model',
  '      execute_tool research',
  '        invoke_agent a/researcher',
  '          chat test-model',
  '          execute_tool browse',
  '          chat test-model',
  '        invoke_agent a/researcher',
  '          chat test-model',
  '          execute_tool browse',
  '          chat test-model',
  '      chat test-model',
  '      execute_tool wipe',
  '  await_approval wipe',
  '  invoke_agent a',
  '    run a',
  '      execute_tool wipe',
  '      chat test-model',
];
