import { expect, onTestFinished } from 'vitest';
import { answerApproval } from '../../app/operations/approvals.ts';
import { fleetStatus } from '../../app/operations/status.ts';
import { submit, trigger } from '../../app/operations/submit.ts';
import { traceRun } from '../../app/operations/trace.ts';
import { startHub } from '../../app/runtime/hub.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { pendingApprovals } from '../../src/journal/decisions.ts';
import { scriptedModel } from '../../src/models/scripted.ts';
import { keys } from '../../src/store/keys.ts';
import { readToken } from '../../src/store/token.ts';
import { placeOf } from './home.ts';
import { skipSyncing } from './redis.ts';

/**
 * A real hub in this process, on the home's private Redis. With a `script`, its model is scripted. Unless it is
 * `durable`, that Redis does not wait for the disk. Unless the settings name a port, HTTP takes a free one.
 */
export async function startFleet(home, { script, standIn = 'scripted', env, clock, durable } = {}) {
  const place = placeOf(home, { env, clock });
  const hurry = new AbortController();
  const loaded = await loadSetup(place, { standIns: script && { [standIn]: scriptedModel(script) } });
  loaded.settings.http.port ??= 0;
  const hub = await startHub(loaded, hurry.signal);
  const abort = () => {
    hurry.abort();
    return hub.stop();
  };
  onTestFinished(abort);

  const { admissions, history, redis, setup } = hub.fleet;
  if (!durable && setup.settings.redis === undefined) await skipSyncing(redis);
  const begin = (agent, task = 'Go.', { route = 'interactive', thread, ...rest } = {}) =>
    submit(admissions, { agent, task, ...rest }, route, { thread });
  const traceWhenEnded = async (runId) => {
    await history.follow(runId, new AbortController().signal);
    return traceRun(history, runId);
  };
  const pending = () => pendingApprovals(redis, setup.clock());
  return {
    admissions,
    history,
    redis,
    setup,
    begin,
    traceWhenEnded,
    abort,
    /** What the owner has been told, of one kind. */
    told: (kind) => place.logged.filter((line) => line.messageId && line.kind === kind).map(({ msg }) => msg),
    /** Resolves once all that has happened so far has been told, or passed over. */
    allTold: () =>
      expect
        .poll(async () =>
          (await redis.multi().xlen(keys.news).llen(keys.outbox('log')).exec()).map(([, n]) => n),
        )
        .toEqual([0, 0]),
    status: () => fleetStatus({ redis, address: hub.address }, setup, setup.clock()),
    trigger: (agent) => trigger(admissions, setup.roster, agent, setup.clock()),
    enqueue: (agent, task) => begin(agent, task, { route: 'queued' }),
    pending,
    /** The one approval that the run comes to wait for. */
    askedBy: async (runId) => {
      const own = async () => (await pending()).filter((approval) => approval.runId === runId);
      await expect.poll(own).toHaveLength(1);
      return (await own())[0];
    },
    answer: ({ id }, decision) => answerApproval(hub.fleet, id, { decision, by: 'test' }),
    hub,
    address: hub.address,
    /** A request to the hub, with its token. */
    request: (path, { headers, ...rest } = {}) =>
      fetch(hub.url + path, { ...rest, headers: { Authorization: `Bearer ${readToken(home)}`, ...headers } }),
    logged: place.logged,
    stop: () => hub.stop(),
    run: async (...args) => traceWhenEnded(await begin(...args)),
  };
}

/** A point where a script waits until the test lets it through, or its run is aborted. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  const pass = (signal) =>
    Promise.race([
      opened,
      new Promise((_, reject) => signal?.addEventListener('abort', () => reject(signal.reason))),
    ]);
  return { open, pass };
}

/** `tool fault` for each call of a trace. */
export const faults = ({ steps }) =>
  steps.flatMap((step) => step.calls.map(({ tool, fault }) => `${tool} ${fault ?? 'ok'}`));

export const calls = (...list) => ({
  text: 'Because I must.',
  calls: list.map(([tool, args]) => ({ tool, args })),
});

/**
 * Tools that keep their own ledger, apart from the code under test. A call with `until` does not end before
 * that file exists in the home.
 */
export const LEDGER_TOOLS = `
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
const inHome = (name) => new URL('../' + name, import.meta.url);
const tool = (name, risk, more) => ({
  name, risk, description: 'Writes to the ledger.', timeout: '1m', input: { type: 'object' }, ...more,
  async run({ what = '', until }, { signal }) {
    appendFileSync(inHome('ledger'), (name + ' ' + what).trim() + '\\n');
    while (until && !existsSync(inHome(until))) await sleep(10, null, { signal });
    return 'did ' + what;
  },
});
export default [tool('look', 'green'), tool('send', 'yellow'), tool('set', 'yellow', { retryable: true }), tool('wipe', 'red')];
`;
