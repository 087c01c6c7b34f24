import type { Command } from 'commander';

export function define(command: Command): void {
  command.description('write the whole home to one file');
}
