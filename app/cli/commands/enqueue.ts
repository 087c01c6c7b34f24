import type { Command } from 'commander';
import { refuseOlderHub } from '../../../src/store/ownership.ts';
import { members } from '../../../src/store/presence.ts';
import { UsageError } from '../../../src/system/errors.ts';
import { whyHeld } from '../../../supervisors/holds.ts';
import { submit } from '../../operations/submit.ts';
import { invocation, textOrStdin } from '../invocation.ts';
import { printable } from '../output/terminal.ts';
import { withFleet } from '../with-fleet.ts';

export function define(command: Command): void {
  command
    .description('queue a task for an agent, without waiting')
    .argument('<agent>')
    .argument('<task>', 'the task, or - to read it from standard input')
    .option('--data <text>', 'untrusted text to go with the task, or - for standard input')
    .option('--id <key>', 'a key that runs once for this agent in 7 days')
    .action(async (agent: string, given: string, options: { data?: string; id?: string }) => {
      const { place, json, print } = invocation(command);
      if (given === '-' && options.data === '-')
        throw new UsageError('Only one of the task and --data can be read from standard input.');
      const task = {
        agent,
        task: await textOrStdin(given),
        data: options.data && (await textOrStdin(options.data)),
        id: options.id,
      };
      await withFleet(place, async ({ admissions, redis }) => {
        await refuseOlderHub(redis);
        const runId = await submit(admissions, task, 'queued');
        print({ runId }, () => runId);
        if (json) return;
        const held = await whyHeld(redis, agent.normalize(), place.clock());
        if (held) process.stderr.write(`The run waits, as ${printable(held.detail)}.\n`);
        if ((await members(redis)).length === 0)
          process.stderr.write('No hub is running, so the run waits for `arnes start`.\n');
      });
    });
}
