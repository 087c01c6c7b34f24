import { stringify } from 'yaml';
import { traceRun } from '../../app/operations/trace.ts';
import { redisAddress } from '../../app/runtime/custody.ts';
import { readStoreSettings } from '../../src/config/store-settings.ts';
import { Archive } from '../../src/journal/archive.ts';
import { History } from '../../src/journal/history.ts';
import { connect } from '../../src/store/connection.ts';
import { within } from '../../src/system/timing.ts';
import { cliOf } from './cli.ts';
import { LEDGER_TOOLS } from './fleet.ts';
import { agentFile, makeHome } from './home.ts';
import { KEY, startProvider } from './provider/server.ts';

/** Waits a while for the run to end, and gives its trace as the command would, at a small part of the cost. */
async function watch(home, runId) {
  const redis = await connect(redisAddress({ home, settings: readStoreSettings(home, {}) }));
  const enough = new AbortController();
  try {
    const history = new History(redis, new Archive(home.runs));
    const traced = history.follow(runId, enough.signal).then(() => traceRun(history, runId));
    return (await within(10_000, traced)) ? JSON.parse(JSON.stringify(await traced)) : undefined;
  } finally {
    enough.abort();
    redis.disconnect();
  }
}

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
      // With no Redis up, or a home that cannot be read, the command has its say at once.
      const trace = (await watch(home, runId).catch(() => {})) ?? (await cli.json('trace', runId));
      if (trace.run.state === 'ended') return trace;
    }
  };
  return { ...cli, home, provider, traceWhenEnded };
}
