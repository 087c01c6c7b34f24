import { launch, SHORT_LIVED } from '../../support/cli.ts';
import { until } from '../waiting.ts';

const PRELOADS = ['clock', 'freeze'].map(
  (name) => `--import=${new URL(`../planted/${name}.mjs`, import.meta.url).href}`,
);
const WORKERS = 2;

/** The product: one hub and its workers, as child processes. */
export class Processes {
  /** The last words of those that ended unbidden, or badly. */
  crashes = [];
  #living = new Map();
  #launched = 0;
  #argv;
  #env;

  constructor(product, env) {
    this.#argv = [process.execPath, ...SHORT_LIVED, ...PRELOADS, `${product}/dist/app/cli/main.js`];
    this.#env = { ...env, ARNES_LOG_LEVEL: 'warn' };
  }

  /** Gives the hub's ready line, and when it came. */
  startHub() {
    return this.#serve('hub', 'start');
  }

  /** Starts as many as are missing. */
  startWorkers() {
    const missing = WORKERS - this.named('worker').length;
    return Promise.all(Array.from({ length: missing }, () => this.#serve('worker', 'worker')));
  }

  /** The names of the living in a role, or of all of them. */
  named(role = '') {
    return [...this.#living.keys()].filter((name) => name.startsWith(role));
  }

  child(name) {
    return this.#living.get(name).child;
  }

  kill(name, signal = 'SIGKILL') {
    const victim = this.#living.get(name);
    this.#living.delete(name);
    return victim.kill(signal);
  }

  /** The hub goes last, or a worker would start the Redis again. */
  async stop() {
    for (const role of ['worker', 'hub']) {
      const exits = await Promise.all(this.named(role).map((name) => this.kill(name, 'SIGTERM')));
      for (const exit of exits) if (exit.code !== 0) this.#crashed(role, exit);
    }
  }

  async listRuns() {
    const { code, stdout, stderr } = await this.#launch('command', ['runs', '--limit', '1000000']).ended;
    if (code !== 0) throw new Error(`arnes runs failed: ${stdout}${stderr}`);
    return JSON.parse(stdout);
  }

  #launch(role, args) {
    const name = `${role}-key-${++this.#launched}`;
    return {
      name,
      ...launch([...this.#argv, ...args, '--json'], { env: { ...this.#env, CHAOS_PROCESS: name } }),
    };
  }

  async #serve(role, command) {
    const service = this.#launch(role, [command]);
    const { name, child, seen, ended } = service;
    this.#living.set(name, service);
    void ended.then((exit) => this.#living.delete(name) && this.#crashed(name, exit));
    let readyAt;
    child.stdout.once('data', () => (readyAt = performance.now()));
    await until(`${name} was ready`, () => seen.stdout.includes('\n') || !this.#living.has(name));
    if (!seen.stdout.includes('"ready":true'))
      throw new Error(`${name} did not start: ${seen.stdout}${seen.stderr}`);
    return { ...JSON.parse(seen.stdout), readyAt };
  }

  #crashed(name, { code, stderr }) {
    this.crashes.push(`${name} exited with ${code}: ${stderr.slice(-1000)}`);
  }
}
