// A hub and three workers, each in its own home. One is killed and one is cut off, both in the middle of writes. docs/workers.md has the method.
// Usage: npm run workers -- [TASKS] [--reset]
import { join } from 'node:path';
import { Archive } from '../dist/src/journal/archive.js';
import { readJournal } from '../dist/src/journal/stream.js';
import { keys } from '../dist/src/store/keys.js';
import { children, PASSWORD, startMachine, startRedis, startRelay, until } from './workers/machines.mjs';
import { violations } from './workers/violations.mjs';
import { startWorld, toolFile } from './workers/world.mjs';

const AGENTS = 12;
const SLOTS = 3;
const HUNG_ON_EACH = 2;
const TASKS = Math.max(4 * AGENTS, Number(process.argv[2]) || 360);
const RESETS = process.argv.includes('--reset');

const [world, { port, redis }] = await Promise.all([startWorld(), startRedis()]);
const relay = await startRelay(port);
const files = { 'tools/pay.mjs': toolFile(world.url) };
for (let n = 0; n < AGENTS; n++) files[`agents/clerk-${n}.md`] = '---\ntools: [pay]\n---\nPay what is due.\n';
const machine = { port, concurrency: SLOTS, modelUrl: world.url, files };
const hub = await startMachine('hub', 'start', { ...machine, concurrency: 1 });
const [, killed, cut] = await Promise.all([
  startMachine('steady', 'worker', machine),
  startMachine('killed', 'worker', machine),
  startMachine('cut', 'worker', { ...machine, port: relay.port }),
]);

let sent = 0;
async function send(share) {
  const batch = redis.pipeline();
  for (; sent < TASKS * share; sent++)
    batch.xadd(
      keys.inbox,
      '*',
      'agent',
      `clerk-${sent % AGENTS}`,
      'task',
      `task ${sent}`,
      'replyTo',
      `answers:${sent}`,
    );
  await batch.exec();
}
const allEnded = () =>
  until(
    'all tasks have ended',
    async () => (await redis.exists(...Array.from({ length: sent }, (_, n) => `answers:${n}`))) === sent,
  );

await send(1 / 4);
await allEnded();
world.toHang = { killed: HUNG_ON_EACH, cut: HUNG_ON_EACH };
world.mayAnswer = () => world.hung.length === 2 * HUNG_ON_EACH;
await send(3 / 4);
const faultAt = await until('both victims are in the middle of writes', world.mayAnswer);
killed.child.kill('SIGKILL');
relay[RESETS ? 'reset' : 'swallow']();
await allEnded();

relay.heal();
const healedAt = performance.now();
const backAt = await until('the worker is back', () => cut.output.includes('Redis is back'));
const writesOnceBack = () =>
  world.ledger.filter(({ machine, at }) => machine === 'cut' && at > backAt).length;
world.mayAnswer = () => writesOnceBack() > 0;
await send(1);
await until('that worker takes runs again', world.mayAnswer);
await allEnded();
await until(
  'all runs are archived, or kept for a late result',
  async () => (await redis.llen(keys.ended)) === 0,
);

const answers = [];
for (let task = 0; task < TASKS; task++)
  for (const run of await redis.lrange(`answers:${task}`, 0, -1)) answers.push({ task, ...JSON.parse(run) });
const kept = [...new Archive(join(hub.home, 'data', 'runs')).newestFirst()].map(({ events }) => events);
for (const runId of await redis.zrange(keys.held, 0, -1)) kept.push(await readJournal(redis, runId));
const journals = kept.map((events) => ({
  task: Number(events[0].task.split(' ')[1]),
  ends: events.filter(({ type }) => type === 'ended').length,
  metVictim: [killed, cut].some(({ child }) =>
    events.some(({ worker }) => worker?.startsWith(`pid ${child.pid} `)),
  ),
}));

const { ledger, hung, asked } = world;
const resumedAt = ({ task }) => asked.find((one) => one.task === task && one.at > faultAt)?.at;
const hungOn = (name) => hung.filter(({ machine }) => machine === name);
const found = violations({ tasks: TASKS, agents: AGENTS, answers, journals, ledger, hung });
for (const write of hungOn('cut'))
  if (!(write.abortedAt < resumedAt(write)))
    found.push(`task ${write.task} went on elsewhere with its write still in flight`);
if ([...children.map(({ output }) => output), JSON.stringify(kept)].some((text) => text.includes(PASSWORD)))
  found.push('the password is in a log or a journal');

const repeated = ledger.length - new Set(ledger.map(({ task, part }) => [task, part].join())).size;
const tally = (list, key) =>
  [...new Set(list.map((one) => one[key]))]
    .map((value) => `${list.filter((one) => one[key] === value).length} ${value}`)
    .join(', ');
const after = (instants, since = faultAt) => `${((Math.max(...instants) - since) / 1000).toFixed(1)} s`;
console.log(`${TASKS} tasks for ${AGENTS} agents; a hub and 3 workers, each in its own home; Redis with TLS and a password
outcomes   ${tally(answers, 'outcome')}
effects    ${ledger.length}, of which ${repeated} twice (${tally(ledger, 'machine')})
killed     in ${hungOn('killed').length} writes; their runs went on elsewhere after ${after(hungOn('killed').map(resumedAt))}
cut off    by ${RESETS ? 'a reset' : 'a black hole'} in ${hungOn('cut').length} writes; it aborted them after ${after(hungOn('cut').map(({ abortedAt }) => abortedAt))}, and their runs went on elsewhere after ${after(hungOn('cut').map(resumedAt))}
healed     after ${after([healedAt])}; it was back ${after([backAt], healedAt)} later, and made ${writesOnceBack()} more writes
violations ${found.length === 0 ? 'none' : found.join('\n           ')}`);
process.exit(found.length === 0 ? 0 : 1);
