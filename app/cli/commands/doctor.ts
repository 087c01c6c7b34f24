import type { Command } from 'commander';

export function define(command: Command): void {
  command.description('look for what would stop the fleet');
}
