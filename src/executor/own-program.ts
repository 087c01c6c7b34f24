/** Where a program that an agent's file names is run. It is the owner's own act, like a line in a crontab. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Program } from '../config/job-fields.ts';
import type { RunState } from '../journal/run-state.ts';
import { fromHome, inheritedFrom, programIn } from '../tools/program.ts';
import { toolError } from '../tools/tool.ts';
import type { Toolbox } from './execution.ts';

export function placed(
  { run: [program = '', ...args], cwd: given = '.', env }: Pick<Program, 'run' | 'cwd' | 'env'>,
  { home, env: outer }: Toolbox,
  { runId, admitted: { agent } }: RunState,
): { argv: string[]; cwd: string; env: NodeJS.ProcessEnv } {
  // By default not the workspace, where a relative path would name a script that the agent can rewrite.
  const cwd = fromHome(home, given);
  if (!existsSync(cwd)) throw toolError('failed', `its folder ${cwd} does not exist`);
  return {
    argv: [programIn(home, program), ...args],
    cwd,
    env: {
      ...inheritedFrom(outer),
      ARNES_HOME: home.root,
      ARNES_AGENT: agent,
      ARNES_RUN_ID: runId,
      ARNES_WORKSPACE: join(home.workspace, agent),
      ...env,
    },
  };
}
