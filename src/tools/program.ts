/** Runs a program for a tool: its output is the result, and it does not outlive the call. */
import { resolve } from 'node:path';
import { finished } from 'node:stream/promises';
import { type Environment, expandTilde, type Home } from '../config/home.ts';
import { spawnGroup } from '../system/process-group.ts';
import { whyNotStarted } from '../system/programs.ts';
import { within } from '../system/timing.ts';
import { capture } from './capture.ts';
import { CutOff, toolError } from './tool.ts';

const INHERITED = ['PATH', 'HOME', 'USER', 'LANG', 'LC_ALL', 'TZ', 'TMPDIR'];

const STDOUT_BYTES = 980_000;
const STDERR_BYTES = 8000;

/** All that a program inherits. Anything else must be given to it by name. */
export const inheritedFrom = (env: Environment): NodeJS.ProcessEnv =>
  Object.fromEntries(INHERITED.map((key) => [key, env[key]]));

export const fromHome = (home: Home, path: string): string => resolve(home.root, expandTilde(path));

/** A program that is named by a path is found from the home, and any other along the PATH. */
export const programIn = (home: Home, program: string): string =>
  program.includes('/') ? fromHome(home, program) : program;

/** The program ran to its end, and its exit code says that it failed. */
export class ExitedBadly extends Error {
  readonly kind = 'failed';
  readonly exitCode: number;
  readonly output: string;

  constructor(message: string, exitCode: number, output: string) {
    super(message);
    this.exitCode = exitCode;
    this.output = output;
  }
}

export async function runProgram(
  argv: string[],
  { input, ...place }: { cwd: string; env: NodeJS.ProcessEnv; input?: string },
  { okExit, redact }: { okExit: number[]; redact: (text: string) => string },
  signal: AbortSignal,
): Promise<string> {
  const group = spawnGroup(argv, { ...place, takesInput: input !== undefined });
  // A program need not read its input.
  group.child.stdin?.on('error', () => {}).end(input);
  const pipes = [group.child.stdout, group.child.stderr];
  const stdout = capture(group.child.stdout, STDOUT_BYTES, redact);
  const stderr = capture(group.child.stderr, STDERR_BYTES, redact);
  const drained = Promise.allSettled(pipes.map((pipe) => finished(pipe)));
  const end = (): void => void group.end();
  signal.addEventListener('abort', end);
  const exit = await group.exited;
  signal.removeEventListener('abort', end);
  // A daemon that left the group may hold the pipes open for ever.
  await within(1000, drained);
  for (const pipe of pipes) pipe.destroy();

  if ('error' in exit) {
    const [program = ''] = argv;
    throw toolError('failed', `cannot run ${program}: ${whyNotStarted(program, place.env.PATH, exit.error)}`);
  }
  if (!signal.aborted && exit.code !== null && okExit.includes(exit.code)) return stdout();
  const how = exit.code === null ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`;
  const output = [stdout() && `stdout:\n${stdout()}`, stderr() && `stderr:\n${stderr()}`];
  const message = [`${argv[0]} ${how}`, ...output].filter(Boolean).join('\n');
  if (exit.code === null) throw new CutOff(message);
  throw new ExitedBadly(message, exit.code, `${stdout()}\n${stderr()}`.trim());
}
