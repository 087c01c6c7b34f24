/** A program as a tool: an argument list, never a shell. */

import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment, Home } from '../config/home.ts';
import { failure, type Locate, type Parsed } from '../config/problems.ts';
import type { CommandSettings } from '../config/settings.ts';
import { argvErrors, fillArgv } from './argv.ts';
import { commandOutlet, takesUrls } from './command-outlet.ts';
import type { ToolContext } from './declaration.ts';
import { fromHome, inheritedFrom, programIn, runProgram } from './program.ts';
import { completeTool, type Tool, toolError } from './tool.ts';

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
  const inherited = inheritedFrom(env);

  const run = (args: unknown, { agent, signal }: ToolContext): Promise<string> => {
    const [program = '', ...rest] = fillArgv(command.run, args as Record<string, unknown>);
    const cwd = command.cwd === undefined ? join(home.workspace, agent) : fromHome(home, command.cwd);
    if (command.cwd === undefined) mkdirSync(cwd, { recursive: true });
    if (!existsSync(cwd)) throw toolError('failed', `the command's folder ${cwd} does not exist`);
    const argv = [programIn(home, program), ...rest];
    return runProgram(
      argv,
      { cwd, env: { ...inherited, ...command.env } },
      { okExit: command.okExit, redact },
      signal,
    );
  };
  return completeTool({ ...command, name, input }, locate, {
    run,
    hasOutlet: () => takesUrls(command),
    outlet: (args) => commandOutlet(command, args as Record<string, unknown>),
    folder: command.cwd && fromHome(home, command.cwd),
    essence: JSON.stringify([command.run, command.cwd, Object.keys(command.env)]),
  });
}
