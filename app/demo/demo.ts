/** A whole fleet in a scratch home. Only the model is not real. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MINUTE } from '../../src/config/duration.ts';
import { findHome, type Home } from '../../src/config/home.ts';
import type { Outcome } from '../../src/config/words.ts';
import type { History } from '../../src/journal/history.ts';
import { roundUsd } from '../../src/journal/run.ts';
import { type Trace, toTrace } from '../../src/journal/trace.ts';
import { iso, stopwatch } from '../../src/system/clock.ts';
import { sum } from '../../src/system/numbers.ts';
import { pause } from '../../src/system/timing.ts';
import type { Place } from '../operations/fleet.ts';
import { type AgentStatus, fleetStatus } from '../operations/status.ts';
import { submit } from '../operations/submit.ts';
import { type Hub, startHub } from '../runtime/hub.ts';
import { loadSetup } from '../runtime/setup.ts';
import { agentFileOf, CAST } from './cast.ts';
import { demoModel } from './model.ts';
import { inventPast } from './past.ts';
import { playScenes } from './scenes.ts';

const FRAME_MS = 150;

/** What finding or fetching a Redis needs, and the language. The demo sees no other variable, so no key and no Redis of the owner's. */
const KEPT_VARIABLES =
  /^(PATH|HOME|XDG_CACHE_HOME|LD_LIBRARY_PATH|APT_CONFIG|LANG|LC_ALL|LC_MESSAGES|(https?|no)_proxy)$/;

/** The budget is make-believe too, and lasts as long as the demo. */
const settingsFor = (forMs: number): string => `http: { port: 0 }
budget: { dailyUsd: ${1 + Math.ceil(forMs / (2 * MINUTE))} }
models:
  # The demo's own process answers for this model. The address is reserved, and leads nowhere.
  scripted: { baseUrl: "http://scripted.invalid", model: scripted, price: free }
commands:
  system_name: { description: Name the operating system., run: [uname, -s], risk: green, timeout: 10s }
`;

export interface DemoView {
  agents: AgentStatus[];
  elapsedMs: number;
  /** The runs that have been seen to end. */
  ended: number;
}

export interface DemoOptions {
  forMs: number;
  signal: AbortSignal;
  onStart(demo: { home: string; agents: number; loginUrl: string }): void;
  onView?: (view: DemoView) => void;
}

export interface DemoResult {
  summary: {
    scripted: true;
    agents: number;
    /** How many of them have a run that ended. */
    agentsRun: number;
    runs: number;
    outcomes: Partial<Record<Outcome, number>>;
    steps: number;
    /** What was really spent; and what the runs would have cost at the scripted model's make-believe price. */
    costUsd: 0;
    scriptedCostUsd: number;
  };
  /** A run in which a tool failed. */
  example?: Trace;
  timezone: string;
}

export async function runDemo(place: Place, options: DemoOptions): Promise<DemoResult> {
  const env = Object.fromEntries(Object.entries(place.env).filter(([name]) => KEPT_VARIABLES.test(name)));
  const home = findHome(mkdtempSync(join(tmpdir(), 'arnes-demo-')), {});
  try {
    writeHome(home, options.forMs);
    const began = iso(place.clock());
    const setup = await loadSetup({ ...place, home, env }, { standIns: { scripted: demoModel } });
    const hub = await startHub(setup);
    // From here on the board shows the troublemakers, and their alerts would be written across it.
    if (!place.env.ARNES_LOG_LEVEL) place.log.level = 'error';
    try {
      options.onStart({ home: home.root, agents: CAST.size, loginUrl: hub.loginUrl });
      await Promise.all(
        [...CAST].map(([agent, { task }]) => submit(hub.fleet.admissions, { agent, task }, 'queued')),
      );
      await watch(hub, options);
      return { ...(await summarise(hub.fleet.history, began)), timezone: setup.settings.timezone };
    } finally {
      await hub.stop();
    }
  } finally {
    rmSync(home.root, { recursive: true, force: true });
  }
}

function writeHome(home: Home, forMs: number): void {
  for (const folder of [home.agents, home.tools, home.workspace]) mkdirSync(folder);
  writeFileSync(home.settings, settingsFor(forMs));
  const tools = JSON.stringify(new URL('./tools.js', import.meta.url).href);
  writeFileSync(
    join(home.tools, 'demo.mjs'),
    `import { demoTools } from ${tools};\nexport default demoTools(${JSON.stringify(home.workspace)});\n`,
  );
  for (const [index, [name, role]] of [...CAST].entries()) {
    writeFileSync(join(home.agents, `${name}.md`), agentFileOf(name, role, 6 + (index % 11)));
  }
}

/** Returns when the time is up and every agent has had a run. If time is left after those runs, the scenes are played. */
async function watch({ fleet, address }: Hub, { forMs, signal, onView }: DemoOptions): Promise<void> {
  const elapsed = stopwatch();
  const ended = new Set<string>();
  let isOpening = true;
  while (!signal.aborted) {
    const { agents, halted } = await fleetStatus(
      { redis: fleet.redis, address },
      fleet.setup,
      fleet.setup.clock(),
    );
    for (const { lastRunId } of agents) if (lastRunId) ended.add(lastRunId);
    onView?.({ agents, elapsedMs: elapsed(), ended: ended.size });
    // The owner may have halted the fleet, paused an agent or cancelled its run.
    const allRan = agents.every(({ lastRunId, paused, pending }) => lastRunId || paused || pending === 0);
    if (elapsed() >= forMs && (allRan || halted)) return;
    if (isOpening && allRan && !halted) {
      isOpening = false;
      await inventPast(fleet);
      await playScenes(fleet);
    }
    await pause(FRAME_MS, signal);
  }
}

async function summarise(history: History, began: string): Promise<Omit<DemoResult, 'timezone'>> {
  const runs = (await history.newest(Number.POSITIVE_INFINITY)).filter(
    ({ outcome, admittedAt }) => outcome !== null && admittedAt >= began,
  );
  const example = runs.findLast(({ reason }) => reason === 'tool_failed');
  const outcomes: DemoResult['summary']['outcomes'] = {};
  for (const { outcome } of runs) if (outcome) outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  return {
    summary: {
      scripted: true,
      agents: CAST.size,
      agentsRun: new Set(runs.filter((run) => run.steps > 0).map(({ agent }) => agent)).size,
      runs: runs.length,
      outcomes,
      steps: sum(runs.map(({ steps }) => steps)),
      costUsd: 0,
      scriptedCostUsd: roundUsd(sum(runs.map(({ costUsd }) => costUsd))),
    },
    example: example && toTrace(example.runId, await history.journal(example.runId)),
  };
}
