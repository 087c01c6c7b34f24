// Compares the late turns of a long thread with the early turns of others, through a real hub and a local model server. docs/context.md has the method.
// Usage: npm run thread -- [TURNS]
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { submit } from '../dist/app/operations/submit.js';
import { startHub } from '../dist/app/runtime/hub.js';
import { loadSetup } from '../dist/app/runtime/setup.js';
import { findHome } from '../dist/src/config/home.js';
import { createLog } from '../dist/src/telemetry/log.js';

const TURNS = Math.max(100, Number(process.argv[2]) || 500);
const MOST_GROWTH = { tokens: 1.1, ms: 1.25 };

let tokens = 0;

/** It calls the tool once in each turn, and counts a token for four characters. */
async function answer(request, response) {
  const body = await text(request);
  const last = JSON.parse(body).messages.at(-1);
  const call = {
    id: 'c',
    type: 'function',
    function: { name: 'report', arguments: JSON.stringify({ about: last.content.slice(0, 20) }) },
  };
  const message =
    last.role === 'tool'
      ? { content: 'It says what the others said, in other words.' }
      : { content: 'I will read it.', tool_calls: [call] };
  tokens += body.length >> 2;
  const usage = { prompt_tokens: body.length >> 2, completion_tokens: 20 };
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ choices: [{ message, finish_reason: 'stop' }], usage }));
}

const server = createServer((request, response) => void answer(request, response)).listen(0, '127.0.0.1');
await once(server, 'listening');

const root = mkdtempSync(join(tmpdir(), 'arnes-thread-'));
for (const folder of ['agents', 'tools']) mkdirSync(join(root, folder));
const model = { baseUrl: `http://127.0.0.1:${server.address().port}`, model: 'm', price: 'free' };
writeFileSync(join(root, 'arnes.yaml'), JSON.stringify({ models: { m: model } }));
writeFileSync(join(root, 'agents/a.md'), '---\ntools: [report]\n---\nYou read reports.');
writeFileSync(
  join(root, 'tools/report.mjs'),
  `export default { name: 'report', description: 'Reads a report.', input: {}, risk: 'green', timeout: '1m',
    run: ({ about }) => ''.padEnd(20_000, 'A line about ' + about + '. ') };`,
);
const env = { PATH: process.env.PATH, HOME: process.env.HOME };
const hub = await startHub(
  await loadSetup({
    home: findHome(root, env),
    env,
    clock: Date.now,
    log: createLog({ level: 'error' }, env),
  }),
);

async function takeTurn(thread, turn) {
  tokens = 0;
  const start = performance.now();
  const task = `Question ${turn}: what does this report say?`;
  const runId = await submit(hub.fleet.admissions, { agent: 'a', task }, 'interactive', { thread });
  const run = await hub.fleet.history.follow(runId, new AbortController().signal);
  if (run.outcome !== 'done') throw new Error(run.detail);
  return { tokens, ms: performance.now() - start };
}

function medians(figures) {
  const median = (name) =>
    figures.map((figure) => figure[name]).toSorted((a, b) => a - b)[figures.length >> 1];
  return { tokens: median('tokens'), ms: Number(median('ms').toFixed(1)) };
}

try {
  for (let turn = 1; turn <= TURNS - 100; turn++) await takeTurn('long', turn);
  for (let index = 0; index < 100; index++) await takeTurn(`young ${index % 10}`, 1 + Math.floor(index / 10));
  // The two alternate, so that a busy spell of the machine slows both alike.
  const [early, late] = [[], []];
  for (let index = 0; index < 100; index++) {
    early.push(await takeTurn(`young ${index % 10}`, 11 + Math.floor(index / 10)));
    late.push(await takeTurn('long', TURNS - 99 + index));
  }
  console.table({ 'turns 11-20': medians(early), [`turns ${TURNS - 99}-${TURNS}`]: medians(late) });
  for (const [name, most] of Object.entries(MOST_GROWTH)) {
    if (medians(late)[name] <= medians(early)[name] * most) continue;
    console.error(`MISSED: ${name} grew more than ${most} times`);
    process.exitCode = 1;
  }
} finally {
  await hub.stop();
  server.close().closeAllConnections();
  rmSync(root, { recursive: true, force: true });
}
