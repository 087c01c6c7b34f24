import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { type BuiltIn, defineBuiltIn } from '../../tools/built-in.ts';
import { Reading } from '../../tools/caller.ts';
import { inheritedFrom, runProgram } from '../../tools/program.ts';
import { toolError } from '../../tools/tool.ts';
import type { Connector, ConnectorPlace } from '../connector.ts';
import { admit, enter, labelsWithin, territoryOf, unionOf } from '../files/territory.ts';
import { confined, type Probed, probe, SANDBOX_ENV } from './bubblewrap.ts';
import { withHardLinksHidden } from './hard-links.ts';
import { mountsOf } from './mounts.ts';
import { shellWarnings } from './warnings.ts';

/** The kernel takes no longer argument. */
const MOST_COMMAND_BYTES = 128_000;
const OUTPUT =
  'The result is its standard output; add 2>&1 to see its complaints. Any exit code but 0 is a failure.';

const input = z.strictObject({
  command: z
    .string()
    .min(1)
    .refine((command) => !command.includes('\0'), 'cannot hold a NUL character')
    .refine((command) => Buffer.byteLength(command) <= MOST_COMMAND_BYTES, 'is over 128,000 bytes'),
});

export const shellConnector = (place: ConnectorPlace): Connector => ({
  tools: [shell(place), sandboxShell(place)],
  warnings: (agent) => shellWarnings(place, agent),
});

const shell = ({ home, env, redact }: ConnectorPlace): BuiltIn =>
  defineBuiltIn({
    name: 'shell',
    description: `Run a command with /bin/sh in your workspace, with all of the owner's authority, once the owner approves it. ${OUTPUT} Does NOT take input or leave anything running.`,
    risk: 'red',
    timeout: '10m',
    input,
    dependency: (_, agent) => agent,
    run({ command }, { signal }, { agent }) {
      signal.throwIfAborted();
      const cwd = join(home.workspace, agent.name);
      mkdirSync(cwd, { recursive: true });
      return runProgram(
        ['/bin/sh', '-c', '--', command],
        { cwd, env: inheritedFrom(env) },
        { okExit: [0], redact },
        signal,
      );
    },
  });

function sandboxShell(place: ConnectorPlace): BuiltIn {
  let probed: Probed | undefined;
  const bubblewrap = (): Probed => (probed ??= probe(place.env.PATH));
  return defineBuiltIn({
    name: 'sandbox_shell',
    description: `Run a command with /bin/sh in a sandbox that holds your workspace, your allowed folders and the system's programs. ${OUTPUT} Does NOT have the network unless the owner allowed it, keep /tmp or leave anything running, and file_undo cannot undo its writes.`,
    risk: 'yellow',
    timeout: '10m',
    input,
    dependency: (_, agent) => agent,
    whyUnavailable: () => bubblewrap().why,
    hasOutlet: ({ network }) => network,
    outlet: (_, agent) => ({ readsPrivate: labelsWithin(territoryOf(place, agent)).includes('private') }),
    async run({ command }, { signal }, { agent }) {
      const found = bubblewrap();
      if (found.why !== undefined) throw toolError('failed', found.why);
      const { network } = agent;
      const territory = await withHardLinksHidden(enter(place, agent));
      const cwd = admit(territory, '.', 'read');
      const argv = confined(command, {
        program: found.program,
        mounts: mountsOf(territory, network),
        cwd,
        network,
      });
      const env = { ...SANDBOX_ENV, TZ: agent.timezone };
      signal.throwIfAborted();
      const output = await runProgram(argv, { cwd: '/', env }, { okExit: [0], redact: place.redact }, signal);
      return new Reading(output, unionOf([labelsWithin(territory), network ? ['untrusted'] : []]));
    },
  });
}
