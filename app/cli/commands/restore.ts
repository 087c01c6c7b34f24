import type { Command } from 'commander';

export function define(command: Command): void {
  command.description('make a home from a backup');
}
