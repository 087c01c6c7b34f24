import type { Command } from 'commander';

export function define(command: Command): void {
  command.description('bring in the jobs of Hermes Agent or OpenClaw');
}
