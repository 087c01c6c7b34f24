import { stringify } from 'yaml';
import { cliOf } from './cli.ts';
import { LEDGER_TOOLS } from './fleet.ts';
import { agentFile, makeHome } from './home.ts';
import { KEY, startProvider } from './provider/server.ts';

/** A home on a local provider, with the agent `a`, and the built command to drive it. */
export async function cliHome(script, { settings = {}, files = {} } = {}) {
  const provider = await startProvider(script);
  const home = makeHome({
    'arnes.yaml': stringify({
      timezone: 'UTC',
      models: { m: provider.model({ apiKey: '${MODEL_KEY}' }) },
      ...settings,
    }),
    '.env': `MODEL_KEY=${KEY}`,
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: ["*"]'),
    ...files,
  });
  const cli = cliOf(home);
  const traceWhenEnded = async (runId) => {
    for (;;) {
      const trace = await cli.json('trace', runId);
      if (trace.run.state === 'ended') return trace;
    }
  };
  return { ...cli, home, provider, traceWhenEnded };
}
