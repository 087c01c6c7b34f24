// Times the dashboard and the commands over a large archive, beside a real hub. docs/quality.md has the method.
// Usage: npm run history -- [RUNS] [DAYS]
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Archive } from '../dist/src/journal/archive.js';
import { stamp } from '../dist/src/journal/events.js';
import { callId } from '../dist/src/journal/run-state.js';
import { FORMAT } from '../dist/src/store/format.js';
import { sha256 } from '../dist/src/system/digest.js';
import { quantiles } from '../dist/src/system/numbers.js';

const [RUNS, DAYS] = [Number(process.argv[2]) || 100_000, Number(process.argv[3]) || 90];
const [AGENTS, TOOLS, TIMES, MOST_MS] = [58, 42, 11, 300];
const ARNES = fileURLToPath(new URL('../dist/app/cli/main.js', import.meta.url));
const [SPAN_MS, NOW] = [DAYS * 86_400_000, Date.now()];

const idOf = (n) => sha256(String(n)).slice(0, 16);
const timeOf = (n) => Math.round(NOW - SPAN_MS + (n * SPAN_MS) / RUNS);

/** One to five calls of 2 KB each, and an answer. One run in twenty has a failure. Each agent has had five versions. */
function journalOf(n) {
  const usage = { input: 3000, output: 100, cacheRead: 0, cacheWrite: 0 };
  const reply = { type: 'replied', model: 'm', usage, costUsd: 0.001, latencyMs: 500 + (n % 3000) };
  const fault = n % 20 === 7 ? 'failed' : undefined;
  const steps = Array.from({ length: 1 + (n % 5) }, (_, step) => [
    {
      ...reply,
      text: 'I will look.',
      calls: [{ id: callId(step, 0), tool: `tool_${(n + step) % TOOLS}`, args: { n } }],
    },
    {
      type: 'result',
      callId: callId(step, 0),
      text: 'x'.repeat(2000),
      latencyMs: n % 900,
      risk: 'green',
      fault,
    },
  ]);
  const edit = idOf(Math.floor((5 * n) / RUNS));
  const version = { id: edit.slice(0, 8), parts: [edit.slice(0, 6), ...Array(4).fill('000000')] };
  const [outcome, reason] = fault ? ['partial', 'tool_failed'] : ['done', 'answered'];
  const limits = { usd: 0.5, steps: 200 };
  const drafts = [
    { type: 'admitted', agent: `agent-${n % AGENTS}`, route: 'scheduled', task: 'Report.' },
    { type: 'claimed', worker: 'bench' },
    { type: 'prepared', system: 'You report.', tools: [], models: ['m'], limits, timezone: 'UTC', version },
    ...steps.flat(),
    { ...reply, text: 'All is well.', calls: [] },
    { type: 'ended', outcome, reason, detail: reason, output: 'All is well.' },
  ];
  return { runId: idOf(n), events: drafts.map((draft, place) => stamp(draft, timeOf(n) + place)) };
}

const scoreOf = (n) => {
  const at = timeOf(n);
  return { v: FORMAT, at, runId: idOf(n), admittedAt: at, by: 'judge', score: 1 + (n % 5), why: 'It is so.' };
};

async function writeHome(root) {
  mkdirSync(join(root, 'agents'));
  mkdirSync(join(root, 'data'), { mode: 0o700 });
  const model = { baseUrl: 'http://model.invalid', model: 'm', price: 'free' };
  const settings = { http: { port: 0 }, retention: { runs: `${DAYS + 1}d` }, models: { m: model } };
  writeFileSync(join(root, 'arnes.yaml'), JSON.stringify(settings));
  for (let n = 0; n < AGENTS; n++)
    writeFileSync(join(root, `agents/agent-${n}.md`), '---\nschedule: every 7d\n---\nYou report.');
  const archive = new Archive(join(root, 'data/runs'));
  for (let from = 0; from < RUNS; from += 1000) {
    const numbers = Array.from({ length: Math.min(1000, RUNS - from) }, (_, n) => from + n);
    await archive.add(numbers.map(journalOf));
    await archive.addScores(numbers.filter((n) => n % 11 === 0).map(scoreOf));
  }
}

const root = mkdtempSync(join(tmpdir(), 'arnes-history-'));
const env = { PATH: process.env.PATH, HOME: process.env.HOME, ARNES_HOME: root, ARNES_LOG_LEVEL: 'error' };
let hub;
try {
  await writeHome(root);
  hub = spawn(process.execPath, [ARNES, 'start', '--json'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const { url } = JSON.parse((await once(hub.stdout, 'data'))[0]);
  const headers = { authorization: `Bearer ${readFileSync(join(root, 'data/token'), 'utf8').trim()}` };

  const command = (line, expected) => [
    `arnes ${line}`,
    async () => (await promisify(execFile)(process.execPath, [ARNES, ...line.split(' ')], { env })).stdout,
    expected,
  ];
  const page = (path, expected) => [
    `GET ${path}`,
    async () => (await fetch(url + path, { headers })).text(),
    expected,
  ];
  const [oldest, newest] = [idOf(0).slice(0, 8), idOf(RUNS - 1).slice(0, 8)];
  const cases = [
    command('runs', newest),
    command('runs --agent agent-0', 'agent-0'),
    command(`trace ${oldest}`, idOf(0)),
    page('/api/status', 'agent-57'),
    page('/api/runs?limit=50', newest),
    page(`/api/runs/${oldest}/timeline`, idOf(0)),
    page('/api/agents/agent-0/versions', 'instructions'),
    page('/api/charts?days=7', 'tool_41'),
    page('/api/charts?days=30', 'tool_41'),
  ];

  console.log(`${RUNS.toLocaleString('en')} runs over ${DAYS} days; ms, of ${TIMES} times each\n`);
  console.log('median  slowest');
  for (const [name, ask, expected] of cases) {
    const times = [];
    for (let time = 0; time < TIMES; time++) {
      const start = performance.now();
      const answer = await ask();
      times.push(Math.round(performance.now() - start));
      if (!answer.includes(expected)) throw new Error(`${name} lacks ${expected}: ${answer.slice(0, 200)}`);
    }
    const [median, slowest] = quantiles(times, 0.5, 1);
    console.log(`${String(median).padStart(6)}  ${String(slowest).padStart(7)}  ${name}`);
    if (median >= MOST_MS) process.exitCode = 1;
  }
  if (process.exitCode) console.log(`\nA median is not under ${MOST_MS} ms.`);
} finally {
  if (hub?.kill()) await once(hub, 'exit');
  rmSync(root, { recursive: true, force: true });
}
