/** The programs that the home's commands name, and the sandbox. */
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { expandTilde } from '../../src/config/home.ts';
import { probe as probeBubblewrap } from '../../src/connectors/shell/bubblewrap.ts';
import { findProgram, whyNotStarted } from '../../src/system/programs.ts';
import type { Setup } from '../operations/fleet.ts';
import { causeAndRemedy, ok, type Probe, problem, skipped, some, type Verdict } from './finding.ts';

interface Named {
  run?: readonly string[];
  env?: Readonly<Record<string, string>>;
}

export function programProbes(setup: Setup): Probe[] {
  const agents = setup.roster.all().flatMap(({ agent }) => agent ?? []);
  const remedy = 'Install it, or give its whole path. A script needs `chmod +x`.';
  const probe = (area: Probe['area'], subject: string, named: Named | undefined): Probe => ({
    area,
    subject,
    remedy,
    ask: () => whyUnrunnable(named ?? {}, setup).map((why) => problem(why, remedy)),
  });
  const sandboxed = agents.filter(({ tools }) => tools.includes('sandbox_shell')).map(({ name }) => name);
  return [
    ...Object.entries(setup.settings.commands).map(([name, command]) =>
      probe('connectors', `commands.${name}`, command),
    ),
    {
      area: 'sandbox',
      subject: 'bubblewrap',
      remedy: 'See docs/workspace.md.',
      ask: () => [ofSandbox(sandboxed, setup)],
    },
  ];
}

function whyUnrunnable({ run: [given] = [], env: own }: Named, { home, env }: Setup): string[] {
  if (given === undefined) return [];
  const program = given.includes('/') ? resolve(home.root, expandTilde(given)) : given;
  const searchPath = own?.PATH ?? env.PATH;
  const found = findProgram([program], searchPath);
  if (found && statSync(found).isFile()) return [];
  const refusal = Object.assign(new Error(), { code: 'EACCES' });
  return [`Cannot run ${given}: ${whyNotStarted(program, searchPath, refusal)}.`];
}

function ofSandbox(users: string[], { env }: Setup): Verdict {
  const { why } = probeBubblewrap(env.PATH);
  if (why === undefined) return ok('It makes a sandbox.');
  const [cause, remedy] = causeAndRemedy(why, 'Take `sandbox_shell` from their tools.');
  return users.length > 0
    ? problem(`\`sandbox_shell\` fails for ${some(users)}: ${cause}`, remedy)
    : skipped(`No agent has \`sandbox_shell\`. It would not work: ${cause}`);
}
