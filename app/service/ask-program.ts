import { execFile } from 'node:child_process';
import { formatDuration } from '../../src/config/duration.ts';
import type { Environment } from '../../src/config/home.ts';
import { findProgram } from '../../src/system/programs.ts';
import { oneLine } from '../../src/system/text.ts';

export interface Answer {
  ok: boolean;
  /** What it printed; or, if it failed, why. */
  said: string;
}

/** Runs one of systemd's own programs. It never rejects. */
export function askProgram([name = '', ...args]: string[], env: Environment, ms: number): Promise<Answer> {
  const program = findProgram([name], env.PATH);
  if (!program) return Promise.resolve({ ok: false, said: `there is no ${name} on the PATH` });
  return new Promise<Answer>((resolve) => {
    execFile(program, args, { env, timeout: ms, killSignal: 'SIGKILL' }, (error, stdout, stderr) => {
      if (!error) return resolve({ ok: true, said: stdout.trim() });
      const why = error.killed ? `${name} did not answer in ${formatDuration(ms)}` : stderr || error.message;
      resolve({ ok: false, said: oneLine(why, 400) });
    });
    // Short of memory, Node throws instead of calling back.
  }).catch((error: unknown) => ({ ok: false, said: String(error) }));
}
