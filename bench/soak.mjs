// Many runs through one real hub, some with faults, to show that its heap and its Redis stay flat. docs/performance.md has the method.
// Usage: npm run soak -- [RUNS]
import { Archive } from '../dist/src/journal/archive.js';
import { startModel } from './rig/children.mjs';
import { AGENTS, withHub } from './rig/hub.mjs';
import { atMost, printMachine, printTable, printVerdicts } from './rig/report.mjs';
import { usageOf } from './rig/usage.mjs';
import { INSTRUCTIONS, parseTask, TOOL, taskOf } from './rig/workload.mjs';

const RUNS = Number(process.argv[2] ?? 50_000);
const STAGES = 5;
const UNDER_WAY = 200;

if (!Number.isInteger(RUNS / STAGES) || RUNS < 5000) {
  console.error('Usage: npm run soak -- [RUNS], a multiple of 5 from 5000 on');
  process.exit(2);
}

/** One run in `every` meets each, and then has this outcome. Outages are rare, since each few open a model's breaker. */
const FAULTS = [
  { fault: 'down', every: 4999, outcome: 'done' },
  { fault: 'garbled', every: 4001, outcome: 'done' },
  { fault: 'refused', every: 499, outcome: 'failed' },
  { fault: 'limited', every: 103, outcome: 'done' },
  { fault: 'red', every: 101, outcome: 'partial' },
  { fault: 'loop', every: 53, outcome: 'partial' },
  { fault: 'throws', every: 47, outcome: 'partial' },
  { fault: 'stray', every: 43, outcome: 'done' },
  { fault: 'write', every: 11, outcome: 'done' },
];

const TOOLS = `const tool = (name, more) => ({ name, description: 'Handles a page.', input: {}, timeout: '30s', run: () => 'ok', ...more });
export default [
  tool('break_down', { risk: 'green', run: ({ report }) => { throw new Error('no way into ' + report); } }),
  tool('file_page', { risk: 'yellow' }),
  tool('burn_page', { risk: 'red', routes: ['queued'] }),
];`;

const TICKER = `---\ntools: [${TOOL.name}]\nschedule: every 2s\ntask: ${taskOf({ report: 'tick', pages: 1, bytes: 2048 })}\n---\n${INSTRUCTIONS}`;

const options = {
  execArgv: ['--expose-gc', '--import', new URL('rig/heap-probe.mjs', import.meta.url).href],
  settings: { approvals: { timeout: '1s' } },
  models: ['m', 'fallback'],
  agent: { model: ['m', 'fallback'], tools: [TOOL.name, 'break_down', 'file_page', 'burn_page'] },
  files: { 'tools/faulty.mjs': TOOLS, 'agents/ticker.md': TICKER },
};

const faultOf = (number) => FAULTS.find(({ every }) => number % every === 0) ?? { outcome: 'done' };

async function stage(hub, from, to) {
  const send = (number) =>
    hub.enqueue(AGENTS[number % AGENTS.length], {
      report: `r${number}`,
      pages: 2,
      bytes: 2048,
      fault: faultOf(number).fault,
    });
  let next = from;
  for (let ended = from; ended <= to; ended++) {
    while (next <= to && next - ended < UNDER_WAY) await send(next++);
    await hub.nextEnded();
  }
  await hub.archived();
}

/** How many tasks the archive does not have exactly once, with the outcome that their fault calls for. */
function countWrong(archive) {
  const outcomes = Array.from({ length: RUNS }, () => []);
  for (const { events } of archive.newestFirst()) {
    const number = Number(parseTask(events[0].task).report.slice(1));
    outcomes[number - 1]?.push(events.find(({ type }) => type === 'ended').outcome);
  }
  return outcomes.filter((found, index) => found.join() !== faultOf(index + 1).outcome).length;
}

async function sizesOf(hub) {
  const heard = hub.nextLine();
  process.kill(hub.pid, 'SIGUSR2');
  const heap = Number(await heard);
  const info = await hub.redis.info();
  const read = (name) => Number(new RegExp(`^${name}:(\\d+)`, 'm').exec(info)[1]);
  return {
    'heap MB': heap / 2 ** 20,
    'Redis MB': read('used_memory') / 2 ** 20,
    keys: await hub.redis.dbsize(),
    'resident MB': usageOf(hub.pid).residentMb,
    rewrites: read('aof_rewrites'),
    'last rewrite KB': read('aof_base_size') / 1024,
  };
}

printMachine();
const model = await startModel();
const began = performance.now();
const rows = {};
const wrong = await withHub(model, options, async (hub, home) => {
  for (let to = RUNS / STAGES; to <= RUNS; to += RUNS / STAGES) {
    await model.watch(() => stage(hub, to - RUNS / STAGES + 1, to));
    rows[`run ${to}`] = { ...(await sizesOf(hub)), seconds: Math.round((performance.now() - began) / 1000) };
    console.error(`${to} runs`);
  }
  return countWrong(new Archive(`${home.root}/data/runs`));
});
await model.stop();

printTable(rows);
const [first, ...later] = Object.values(rows);
const drift = (name) => Math.max(...later.map((row) => Math.abs(row[name] / first[name] - 1))) * 100;
printVerdicts([
  atMost(10, 'heap: largest drift, %', drift('heap MB')),
  atMost(10, 'Redis: largest drift, %', drift('Redis MB')),
  atMost(0, 'tasks without their one right outcome', wrong),
]);
