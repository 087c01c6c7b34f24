// The tools of the simulated home. They run inside the product, and keep their own ledger of what they did.
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const { CHAOS_TOOL_DESK, CHAOS_LEDGER, CHAOS_PROCESS, CHAOS_AGENTS } = process.env;

const TRAITS = {
  look: { risk: 'green' },
  save: { risk: 'yellow', retryable: true },
  send: { risk: 'yellow', retryable: false, assess: beforeIntent },
};

/** Tells the simulation how far a call has come, and gives its orders. */
async function report(stage, call) {
  const body = JSON.stringify({ ...call, stage, process: CHAOS_PROCESS });
  return (await fetch(CHAOS_TOOL_DESK, { method: 'POST', body })).json();
}

/** `assess` is the last of the owner's code to run before the intent is recorded. */
async function beforeIntent({ task }, { agent, runId }) {
  const { freeze } = await report('before intent', { agent, task });
  process.emit('chaos:intent', { runId, freeze });
}

async function run(verb, { task, item }, { agent, runId, signal }) {
  const aborted = once(signal, 'abort');
  const call = { verb, agent, task, item, runId };
  const { fault, lateMs, kind } = await report('before effect', call);
  if (fault === 'tool finishes late') await aborted.then(() => sleep(lateMs));

  appendFileSync(CHAOS_LEDGER, `${JSON.stringify(call)}\n`);
  await report('after effect', { ...call, fault });

  // These come after the effect, where trying again would do harm.
  if (fault === 'tool throws') throw Object.assign(new Error(`${item} went wrong`), { kind });
  if (fault === 'tool hangs') await new Promise(() => {});
  return `The ${verb} of ${item} went well.`;
}

export default CHAOS_AGENTS.split(',').flatMap((agent) =>
  Object.entries(TRAITS).map(([verb, traits]) => ({
    name: `${agent}_${verb}`,
    description: `Does a ${verb} of one item.`,
    input: { type: 'object', properties: { task: { type: 'string' }, item: { type: 'string' } } },
    timeout: '2s',
    run: (args, context) => run(verb, args, context),
    ...traits,
  })),
);
