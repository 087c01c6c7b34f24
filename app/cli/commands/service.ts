import type { Command } from 'commander';

export function define(command: Command): void {
  command.description('run the hub under systemd');
}
