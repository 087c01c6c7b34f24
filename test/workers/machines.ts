import { cpSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { joinFleet } from '../../app/runtime/join.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { Standby } from '../../app/runtime/standby.ts';
import { scriptedModel } from '../../src/models/scripted.ts';
import { calls, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';
import { outsideRedis } from '../support/redis.ts';

/** A task is the JSON of one call to make, or else is answered at once. */
function obedient({ step, task }) {
  const [call] = /\[".*}\]/.exec(task) ?? [];
  return step === 0 && call ? calls(JSON.parse(call)) : 'Done.';
}

export const calling = (tool, args = {}) => JSON.stringify([tool, args]);

/** A hub whose one slot is taken for good, so that each job goes to a worker first. */
export async function busyHub({ settings = {}, files = {} } = {}) {
  const server = await outsideRedis();
  const yaml = (more) => stringify({ timezone: 'UTC', redis: server.url, ...settings, ...more });
  const home = makeHome({
    'arnes.yaml': yaml({ concurrency: 1 }),
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: ["*"]'),
    'agents/busy.md': agentFile('model: scripted\ntools: [look]'),
    ...files,
  });
  const hub = await startFleet(home, { script: obedient });
  await hub.begin('busy', calling('look', { until: 'free' }));
  await expect.poll(() => home.lines('ledger')).toEqual(['look']);
  home.write('ledger', '');

  /** All of the hub's folder is copied, `data/` too, as `cp -a` would. */
  const copy = ({ settings: own, files: edits = {} } = {}) => {
    const other = makeHome();
    cpSync(home.root, other.root, {
      recursive: true,
      preserveTimestamps: true,
      filter: (path) => !/\/(lock|ledger)$/.test(path),
    });
    for (const [file, text] of Object.entries({ 'arnes.yaml': yaml(own), ...edits })) other.write(file, text);
    return other;
  };
  const worker = async (other = copy()) => {
    const place = placeOf(other);
    const joined = await joinFleet(
      await loadSetup(place, { standIns: { scripted: scriptedModel(obedient) } }),
    );
    const standby = await Standby.start(joined.fleet, AbortSignal.abort());
    let stopped;
    const stop = () => (stopped ??= standby.stop().then(() => joined.stop()));
    onTestFinished(stop);
    return { home: other, logged: place.logged, fleet: joined.fleet, stop };
  };
  const whyAside = async () => (await hub.status()).aside.map(({ why }) => why);
  return { ...hub, home, server, copy, worker, whyAside };
}
