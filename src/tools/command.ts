/** A program as a tool: an argument list, never a shell. */
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { finished } from 'node:stream/promises';
import { type Environment, expandTilde, type Home } from '../config/home.ts';
import { failure, type Locate, type Parsed } from '../config/problems.ts';
import type { CommandSettings } from '../config/settings.ts';
import { spawnGroup } from '../system/process-group.ts';
import { whyNotStarted } from '../system/programs.ts';
import { within } from '../system/timing.ts';
import { argvErrors, fillArgv } from './argv.ts';
import { capture } from './capture.ts';
import type { ToolContext } from './declaration.ts';
import { CutOff, completeTool, type Tool, toolError } from './tool.ts';

/** All that a command inherits. Anything else must be in its own `env`. */
const INHERITED = ['PATH', 'HOME', 'USER', 'LANG', 'LC_ALL', 'TZ', 'TMPDIR'];

const STDOUT_BYTES = 980_000;
const STDERR_BYTES = 8000;

export interface CommandPlace {
  home: Home;
  env: Environment;
  locate: Locate;
  redact: (text: string) => string;
}

export function commandTool(
  name: string,
  command: CommandSettings,
  { home, env, locate, redact }: CommandPlace,
): Parsed<Tool> {
  const inputs = Object.keys(command.input);
  const errors = argvErrors(command.run, inputs);
  if (errors.length > 0) return failure(...errors.map(([path, message]) => locate(path, message)));

  const input = {
    type: 'object',
    properties: command.input,
    required: inputs.filter((key) => command.input[key]?.default === undefined),
    additionalProperties: false,
  };
  const inherited = Object.fromEntries(INHERITED.map((key) => [key, env[key]]));
  const fromHome = (path: string): string => resolve(home.root, expandTilde(path));

  const run = (args: unknown, { agent, signal }: ToolContext): Promise<string> => {
    const [program = '', ...rest] = fillArgv(command.run, args as Record<string, unknown>);
    const cwd = command.cwd === undefined ? join(home.workspace, agent) : fromHome(command.cwd);
    if (command.cwd === undefined) mkdirSync(cwd, { recursive: true });
    if (!existsSync(cwd)) throw toolError('failed', `the command's folder ${cwd} does not exist`);
    const argv = [program.includes('/') ? fromHome(program) : program, ...rest];
    return execute(
      argv,
      { cwd, env: { ...inherited, ...command.env } },
      { okExit: command.okExit, redact },
      signal,
    );
  };
  return completeTool({ ...command, name, input, run }, locate);
}

async function execute(
  argv: string[],
  place: { cwd: string; env: NodeJS.ProcessEnv },
  { okExit, redact }: { okExit: number[]; redact: CommandPlace['redact'] },
  signal: AbortSignal,
): Promise<string> {
  const group = spawnGroup(argv, place);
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
  throw exit.code === null ? new CutOff(message) : toolError('failed', message);
}
