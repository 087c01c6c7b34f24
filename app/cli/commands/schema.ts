import type { Command } from 'commander';

export function define(command: Command): void {
  command.description('print a JSON Schema for editors');
}
