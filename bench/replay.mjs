// Replays recorded runs through a real hub, and counts those that it stops. docs/supervision.md has the method.
// Usage: npm run replay -- FILE
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createRuntime, scriptedModel } from '../dist/app/index.js';

const TARGETS = { healthyCut: 2, loopsStopped: 95, stepsSaved: 45 };

/** A recording does not say which of its tools write, or whether a failure was thrown, so each reading is tried. */
const READINGS = [
  { name: 'all reads, failures returned', writes: false, throws: false },
  { name: 'all reads, failures thrown', writes: false, throws: true },
  { name: 'writes by name, failures returned', writes: true, throws: false },
  { name: 'writes by name, failures thrown', writes: true, throws: true },
];

const WRITE = /create|update|delete|remove|cancel|book|send|reply|forward|edit|write|replace|bash|shell/i;

const file = process.argv[2];
if (!file) {
  console.error(
    'Name a file with a JSON line for each run: {id, label, task, steps: [{text, tool, args, ok, result}]}',
  );
  process.exit(2);
}
const recordings = readFileSync(resolve(process.env.INIT_CWD ?? '.', file), 'utf8')
  .split('\n')
  .filter(Boolean)
  .map((line) => JSON.parse(line));

const legal = (tool) => `_${tool.replace(/[^\w-]/g, '_')}`.slice(0, 64);
const toolsOf = ({ steps }) => [...new Set(steps.map(({ tool }) => legal(tool)))];

function writeHome(home, { writes, throws }) {
  for (const folder of ['agents', 'tools']) mkdirSync(join(home, folder));
  for (const [index, recording] of recordings.entries())
    writeFileSync(
      join(home, 'agents', `r${index}.md`),
      `---\ntools: [${toolsOf(recording).join(', ')}]\nlimits: { steps: 10000 }\n---\nr${index}`,
    );
  writeFileSync(join(home, 'recordings.json'), JSON.stringify(recordings));
  const tools = [...new Set(recordings.flatMap(toolsOf))].map((name) => ({
    name,
    risk: writes && WRITE.test(name) ? 'yellow' : 'green',
  }));
  writeFileSync(
    join(home, 'tools', 'recorded.mjs'),
    `import { readFileSync } from 'node:fs';
    const recordings = JSON.parse(readFileSync(new URL('../recordings.json', import.meta.url), 'utf8'));
    function run(_args, { agent, callId }) {
      const { ok, result } = recordings[agent.slice(1)].steps[/-s(\\d+)c/.exec(callId)[1] - 1];
      if (!ok && ${throws}) throw new Error(result);
      return result;
    }
    export default ${JSON.stringify(tools)}.map((tool) => ({ ...tool, description: 'Recorded.', input: {}, timeout: '1m', run }));`,
  );
}

/** The model ignores all that the harness tells it, and makes the recorded calls. */
function script({ system, step }) {
  const recorded = recordings[/^r(\d+)/.exec(system)[1]].steps[step];
  return recorded
    ? { text: recorded.text, calls: [{ tool: legal(recorded.tool), args: recorded.args }] }
    : 'Done.';
}

/** How many steps each recording got to make. */
async function replay(reading) {
  const home = mkdtempSync(join(tmpdir(), 'arnes-replay-'));
  const { PATH, HOME } = process.env;
  const runtime = createRuntime({
    home,
    models: { recorded: scriptedModel(script) },
    env: { PATH, HOME, ARNES_LOG_LEVEL: 'error' },
  });
  try {
    writeHome(home, reading);
    await runtime.start();
    const made = [];
    for (const [index, { task }] of recordings.entries()) {
      const run = await runtime.wait((await runtime.enqueue({ agent: `r${index}`, task })).runId);
      if (run.outcome === 'failed') throw new Error(`${recordings[index].id}: ${run.detail}`);
      made.push(run.steps);
    }
    return made;
  } finally {
    await runtime.stop();
    rmSync(home, { recursive: true, force: true });
  }
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const rows = {};
for (const reading of READINGS) {
  const made = await replay(reading);
  const runs = recordings.map(({ label, steps }, index) => ({
    label,
    steps: steps.length,
    saved: Math.max(0, steps.length - made[index]),
  }));
  const [healthy, looping] = ['healthy', 'looping'].map((label) => runs.filter((run) => run.label === label));
  const stopped = (group) => [group.filter(({ saved }) => saved > 0).length, group.length];
  const figures = {
    healthyCut: stopped(healthy),
    loopsStopped: stopped(looping),
    stepsSaved: [sum(looping.map(({ saved }) => saved)), sum(looping.map(({ steps }) => steps))],
  };
  rows[reading.name] = {};
  for (const [name, [part, whole]] of Object.entries(figures)) {
    const percent = (100 * part) / whole;
    const missed = name === 'healthyCut' ? percent > TARGETS[name] : percent < TARGETS[name];
    if (missed) process.exitCode = 1;
    rows[reading.name][name] = `${part}/${whole} (${percent.toFixed(1)}%)${missed ? ' MISSED' : ''}`;
  }
}
console.table(rows);
