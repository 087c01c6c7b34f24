import type { Command } from 'commander';
import { answerAndSee } from '../answer.ts';
import { invocation } from '../invocation.ts';

export function define(command: Command): void {
  command
    .description('say no to a red call that waits')
    .argument('<id>', "the approval's id, or the start of it")
    .action((prefix: string) => answerAndSee(invocation(command), prefix, 'denied'));
}
