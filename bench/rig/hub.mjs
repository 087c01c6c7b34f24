// The real `arnes start`, on a scratch home, driven through its inbox as another program would drive it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Redis } from 'ioredis';
import { ENV } from './children.mjs';
import { answerOf, INSTRUCTIONS, STANDARD, TOOL, taskOf } from './workload.mjs';

export const ARNES = fileURLToPath(new URL('../../dist/app/cli/main.js', import.meta.url));
export const AGENTS = Array.from({ length: STANDARD.runs }, (_, index) => `reader-${index}`);

const READ_PAGE = `import { readPage, TOOL } from '${new URL('workload.mjs', import.meta.url).href}';
export default { ...TOOL, risk: 'green', timeout: '30s', run: readPage };`;

/** Each agent has a daily schedule that is about half a day away. The price is nominal, so that the money gate works. */
export function makeHome(modelUrl, { settings, model, models = ['m'], agent, files } = {}) {
  const root = mkdtempSync(join(tmpdir(), 'arnes-bench-'));
  const price = { input: 0.001, output: 0.004 };
  const hour = (new Date().getHours() + 12) % 24;
  const agentFile = (minute) =>
    `---\n${Object.entries({
      tools: [TOOL.name],
      schedule: `${minute} ${hour} * * *`,
      task: 'Read.',
      ...agent,
    })
      .map(([field, value]) => `${field}: ${JSON.stringify(value)}\n`)
      .join('')}---\n${INSTRUCTIONS}\n`;
  const all = {
    'arnes.yaml': JSON.stringify({
      http: { port: 0 },
      models: Object.fromEntries(
        models.map((name) => [
          name,
          { baseUrl: modelUrl, model: 'm', apiKey: '${MODEL_KEY}', window: 400_000, price, ...model },
        ]),
      ),
      ...settings,
    }),
    '.env': 'MODEL_KEY=sk-bench-5f2c9a71d03e48b6\n',
    'tools/read-page.mjs': READ_PAGE,
    ...Object.fromEntries(AGENTS.map((name, index) => [`agents/${name}.md`, agentFile(index)])),
    ...files,
  };
  for (const [path, text] of Object.entries(all)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return { root, remove: () => rmSync(root, { recursive: true, force: true }) };
}

export async function startHub({ root }, { execArgv = [] } = {}) {
  const began = performance.now();
  const log = join(root, 'log');
  const child = spawn(process.execPath, [...execArgv, ARNES, 'start', '--json', '--home', root], {
    env: ENV,
    stdio: ['ignore', 'pipe', openSync(log, 'a')],
  });
  const exited = once(child, 'exit');
  const died = exited.then(() =>
    Promise.reject(new Error(`the hub ended:\n${readFileSync(log, 'utf8').slice(-2000)}`)),
  );
  const lines = createInterface(child.stdout);
  const nextLine = async () => (await once(lines, 'line'))[0];
  const line = await Promise.race([nextLine(), died]);
  const readyMs = performance.now() - began;
  const [redis, listener] = [1, 2].map(() => new Redis(JSON.parse(line).redis).on('error', () => {}));

  const enqueue = (agent, job) =>
    redis.xadd('arnes:inbox', '*', 'agent', agent, 'task', taskOf(job), 'replyTo', 'bench:ended');
  async function nextEnded() {
    let onExit;
    const ended = await new Promise((resolve, reject) => {
      onExit = () => resolve(died);
      child.once('exit', onExit);
      listener.blpop('bench:ended', 0).then(([, run]) => resolve(JSON.parse(run)), reject);
    });
    child.off('exit', onExit);
    return ended;
  }
  return {
    pid: child.pid,
    nextLine,
    readyMs,
    redis,
    enqueue,
    nextEnded,
    /** Resolves once each job has its right answer, and its journal is in the archive. */
    async work(jobs) {
      await Promise.all(jobs.map((job, index) => enqueue(AGENTS[index % AGENTS.length], job)));
      const answers = new Set(jobs.map(answerOf));
      while (answers.size > 0) {
        const run = await nextEnded();
        if (run.outcome !== 'done' || !answers.delete(run.output)) throw new Error(JSON.stringify(run));
      }
      await this.archived();
    },
    async archived() {
      while (await redis.exists('arnes:ended')) await new Promise((done) => setTimeout(done, 100));
    },
    stop: async () => {
      for (const connection of [redis, listener]) connection.disconnect();
      child.kill();
      await exited;
    },
  };
}

/** Gives `use` a running hub, and leaves nothing behind. */
export async function withHub(model, options, use) {
  const home = makeHome(model.url, options);
  try {
    const hub = await startHub(home, options);
    return await use(hub, home).finally(() => hub.stop());
  } finally {
    home.remove();
  }
}
