import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { within } from './timing.ts';

const GRACE_SECONDS = 2;

// Node cannot act on its own `kill -9`, but the kernel closes its pipes. This waits for that, then ends the group.
const TETHER = `read _; kill -TERM -$0 && sleep ${GRACE_SECONDS} && kill -KILL -$0`;

export type Exit = { code: number | null; signal: NodeJS.Signals | null } | { error: Error };

export interface ProcessGroup {
  child: ChildProcessByStdio<null, Readable, Readable>;
  /** Resolves when the program has exited, or could not start. What it left in its group is killed. */
  exited: Promise<Exit>;
  /** Asks the whole group to end, then insists. */
  end(): Promise<void>;
}

/** Starts a program, with no shell, in a process group of its own that does not outlive this process. */
export function spawnGroup(
  [program = '', ...args]: readonly string[],
  options: { cwd: string; env: NodeJS.ProcessEnv },
): ProcessGroup {
  const child = spawn(program, args, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const { pid } = child;
  let release = pid === undefined ? undefined : tether(pid);

  const signalGroup = (signal: NodeJS.Signals): void => {
    try {
      if (pid !== undefined && release) process.kill(-pid, signal);
    } catch {
      // The group is empty already.
    }
  };

  const exited = new Promise<Exit>((resolve) => {
    child.once('error', (error) => resolve({ error }));
    child.once('exit', (code, signal) => {
      signalGroup('SIGKILL');
      release?.();
      release = undefined;
      resolve({ code, signal });
    });
  });

  return {
    child,
    exited,
    async end() {
      signalGroup('SIGTERM');
      if (!(await within(GRACE_SECONDS * 1000, exited))) signalGroup('SIGKILL');
      await exited;
    },
  };
}

function tether(group: number): () => void {
  const watcher = spawn('/bin/sh', ['-c', TETHER, String(group)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { PATH: '/usr/bin:/bin' },
  });
  // Without /bin/sh the program still runs, and is still ended on every orderly path.
  watcher.on('error', () => {});
  return () => watcher.kill('SIGKILL');
}
