/** The programs that the home's commands and agents name, and the sandbox. */
import { existsSync } from 'node:fs';
import { describeProblem } from '../../src/config/problems.ts';
import type { CommandSettings } from '../../src/config/settings.ts';
import { probe as probeBubblewrap } from '../../src/connectors/shell/bubblewrap.ts';
import { findProgram } from '../../src/system/programs.ts';
import { programIn } from '../../src/tools/program.ts';
import type { Setup } from '../operations/fleet.ts';
import { jobWarningsOf } from '../operations/job-problems.ts';
import {
  causeAndRemedy,
  ok,
  type Placed,
  type Probe,
  problem,
  skipped,
  some,
  type Verdict,
  warning,
} from './finding.ts';
import { MEND } from './reading.ts';

const INSTALL = 'Install it, or give its whole path. A script needs `chmod +x`.';

export function programProbes(setup: Setup): Probe[] {
  const entries = setup.roster.all();
  const agents = entries.flatMap(({ agent }) => agent ?? []);
  const sandboxed = agents.filter(({ tools }) => tools.includes('sandbox_shell')).map(({ name }) => name);
  const names = entries.map(({ name }) => name);
  const ofJobs = (): Placed[] =>
    jobWarningsOf(agents, names, setup).map((one) => warning(describeProblem(one), MEND));
  return [
    ...Object.entries(setup.settings.commands).map(
      ([name, command]): Probe => ({
        area: 'connectors',
        subject: `commands.${name}`,
        remedy: INSTALL,
        ask: () => ofCommand(command, setup),
      }),
    ),
    { area: 'agents', subject: 'jobs', remedy: MEND, ask: ofJobs },
    {
      area: 'sandbox',
      subject: 'bubblewrap',
      remedy: 'See docs/workspace.md.',
      ask: () => [ofSandbox(sandboxed, setup)],
    },
  ];
}

function ofCommand({ run: [given = ''], env: own }: CommandSettings, { home, env }: Setup): Verdict[] {
  const program = programIn(home, given);
  if (findProgram([program], own.PATH ?? env.PATH)) return [];
  return [
    problem(
      existsSync(program) ? `${program} is not executable.` : `There is no program ${program}.`,
      INSTALL,
    ),
  ];
}

function ofSandbox(users: string[], { env }: Setup): Verdict {
  const { why } = probeBubblewrap(env.PATH);
  if (why === undefined) return ok('It makes a sandbox.');
  const [cause, remedy] = causeAndRemedy(why, 'Take `sandbox_shell` from their tools.');
  return users.length > 0
    ? problem(`\`sandbox_shell\` fails for ${some(users)}: ${cause}`, remedy)
    : skipped(`No agent has \`sandbox_shell\`. It would not work: ${cause}`);
}
