import type { Command } from 'commander';
import { trigger } from '../../operations/submit.ts';
import { awaitRun } from '../await-run.ts';
import { invocation } from '../invocation.ts';

export function define(command: Command): void {
  command
    .description("start an agent's scheduled run now, and wait for it")
    .argument('<agent>')
    .action((agent: string) =>
      awaitRun(invocation(command), ({ admissions, setup }) =>
        trigger(admissions, setup.roster, agent, setup.clock()),
      ),
    );
}
