import { stringify } from 'yaml';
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

/** Waits a while for the run to end, which costs far less than asking the command again and again. */
async function watch(home, runId) {
  const redis = await connect(redisAddress({ home, settings: readStoreSettings(home, {}) }));
  const enough = new AbortController();
  try {
    await within(10_000, new History(redis, new Archive(home.runs)).follow(runId, enough.signal));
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
      await watch(home, runId).catch(() => {});
      const trace = await cli.json('trace', runId);
      if (trace.run.state === 'ended') return trace;
    }
  };
  return { ...cli, home, provider, traceWhenEnded };
}
