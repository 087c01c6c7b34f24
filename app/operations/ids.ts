import { UsageError } from '../../src/system/errors.ts';
import { shorten } from '../../src/system/text.ts';

/** Of the ids that begin with what the owner typed. */
export function theOnlyId([id, ...others]: string[], prefix: string, kind: 'run' | 'approval'): string {
  if (id === undefined)
    throw new UsageError(
      `No ${kind}'s id begins with "${shorten(prefix, 40)}"; \`arnes ${kind}s\` lists them.`,
    );
  if (others.length > 0)
    throw new UsageError(`"${prefix}" is ambiguous: it begins ${[id, ...others].slice(0, 5).join(', ')}.`);
  return id;
}
