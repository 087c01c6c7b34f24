import type { Command } from 'commander';
import { submit } from '../../operations/submit.ts';
import { threadName } from '../../operations/threads.ts';
import { awaitRun } from '../await-run.ts';
import { invocation, textOrStdin } from '../invocation.ts';

export function define(command: Command): void {
  command
    .description('give an agent a task, and wait for its answer')
    .argument('<agent>')
    .argument('<task>', 'the task, or - to read it from standard input')
    .option('--thread <name>', 'go on with the conversation of this name, or begin it')
    .action(async (agent: string, given: string, options: { thread?: string }) => {
      const thread = options.thread === undefined ? undefined : threadName(options.thread);
      const task = await textOrStdin(given);
      await awaitRun(invocation(command), ({ admissions }) =>
        submit(admissions, { agent, task }, 'interactive', { thread }),
      );
    });
}
