import type { Command } from 'commander';
import { agentToChatWith, threadName } from '../../operations/threads.ts';
import { converse } from '../chat/conversation.ts';
import { Screen } from '../chat/screen.ts';
import { invocation } from '../invocation.ts';
import { withWorker } from '../with-worker.ts';

export function define(command: Command): void {
  command
    .description('talk with an agent; /new starts afresh')
    .argument('[agent]', 'default: assistant, or the only one')
    .option('--thread <name>', 'the conversation to go on with, or to begin', 'chat')
    .action((typed: string | undefined, options: { thread: string }) => {
      const screen = new Screen();
      const given = invocation(command, 'warn', (text) => screen.log(text));
      const thread = threadName(options.thread);
      return withWorker(given.place, (waiter) =>
        converse(
          { agent: agentToChatWith(waiter.fleet.setup.roster, typed), thread },
          { waiter, invocation: given, screen },
        ),
      );
    });
}
