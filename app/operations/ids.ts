import { UsageError } from '../../src/system/errors.ts';
import { shorten } from '../../src/system/text.ts';

const KINDS = {
  run: { id: "run's id", command: 'runs' },
  approval: { id: "approval's id", command: 'approvals' },
  memory: { id: 'id in memory', command: 'memory' },
};

/** Of the things whose ids begin with what the owner typed. */
export function theOnly<Found extends string | { id: string }>(
  [found, ...others]: Found[],
  prefix: string,
  kind: keyof typeof KINDS,
): Found {
  const { id, command } = KINDS[kind];
  if (found === undefined)
    throw new UsageError(`No ${id} begins with "${shorten(prefix, 40)}"; \`arnes ${command}\` lists them.`);
  if (others.length === 0) return found;
  const ids = [found, ...others].slice(0, 5).map((one) => (typeof one === 'string' ? one : one.id));
  throw new UsageError(`"${prefix}" is ambiguous: it begins ${ids.join(', ')}.`);
}
