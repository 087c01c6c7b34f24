import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { cleanEnv } from './home.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A process that is stopped when the test ends. */
export function launch([program, ...args], { env = {}, input = '', cwd } = {}) {
  const child = spawn(program, args, { env: { ...cleanEnv, ...env }, cwd });
  const seen = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      seen[name] += text;
    });
  }
  child.stdin.on('error', () => {});
  // With null, the test writes to it as it goes.
  if (input !== null) child.stdin.end(input);
  const ended = once(child, 'close').then(([code]) => ({ code, ...seen }));
  const kill = (signal) => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(async () => {
    const insist = setTimeout(() => child.kill('SIGKILL'), 3000);
    await kill('SIGTERM');
    clearTimeout(insist);
  });
  return { child, seen, ended, kill };
}

/** A process that lives for seconds gains nothing from the optimiser, or from a small heap. */
export const SHORT_LIVED = ['--no-opt', '--min-semi-space-size=32', '--max-semi-space-size=32'];

/** V8's flags make Node compile its own modules anew, which only a command that runs agents earns back. */
const flagsFor = ([command]) =>
  ['start', 'worker', 'run', 'trigger', 'chat', 'demo'].includes(command) ? SHORT_LIVED : [];

/** The built `arnes` command, on one home. */
export function cliOf(home, env = {}, product = ROOT) {
  const start = (args, options = {}) =>
    launch([process.execPath, ...flagsFor(args), `${product}/dist/app/cli/main.js`, ...args], {
      env: { ARNES_HOME: home.root, ...env },
      ...options,
    });
  const arnes = (...args) => start(args).ended;
  const json = async (...args) => {
    const { stdout, stderr } = await arnes(...args, '--json');
    expect(stdout, stderr).not.toBe('');
    return JSON.parse(stdout);
  };
  /** Starts `start` or `worker`, and waits for its ready line. */
  const serve = async (command = 'start') => {
    const service = start([command, '--json']);
    await expect.poll(() => service.seen.stdout.includes('\n') || service.child.exitCode !== null).toBe(true);
    expect(service.seen.stdout, service.seen.stderr).toContain('"ready":true');
    return { ...service, ready: JSON.parse(service.seen.stdout) };
  };
  return { arnes, json, start, serve };
}

/** A zombie, which a container's first process may be slow to reap, is not alive. */
export function isAlive(pid) {
  expect(Number(pid)).toBeGreaterThan(0);
  try {
    return !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}
