import type { Command } from 'commander';
import { initHome } from '../../operations/init.ts';
import { invocation } from '../invocation.ts';

export function define(command: Command): void {
  command.description('write a starter home, in which nothing is scheduled').action(() => {
    const { place, print } = invocation(command);
    const result = initHome(place.home, place.env);
    const { home, created, keys } = result;
    print(result, () => {
      if (created.length === 0) return `There is already a home at ${home}. Nothing was changed.`;
      const model =
        keys.length > 0
          ? `Copied ${keys.join(' and ')} from the environment into .env.`
          : "No provider's key is in the environment, so it uses a local Ollama. To use another, edit arnes.yaml.";
      const next = ['arnes check', 'arnes run assistant "How full are the disks?"', 'arnes start'];
      const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
      return [`Wrote ${home}:`, ...indented(created), '', model, '', 'Next:', ...indented(next)].join('\n');
    });
  });
}
