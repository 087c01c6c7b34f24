import { propertyOf } from '../system/errors.ts';
import type { Locate, Path, Problem } from './problems.ts';

/** Keys that are accepted and validated, but that nothing reads yet. Saying so keeps an owner from relying on them. */
export const RESERVED_AGENT_KEYS = ['after'];

export const RESERVED_SETTINGS = RESERVED_AGENT_KEYS.map((key) => `defaults.${key}`);

export function reservedKeysIn(value: unknown, keys: readonly string[], locate: Locate): Problem[] {
  const isSet = (path: Path): boolean =>
    path.reduce<unknown>((parent, key) => propertyOf(parent, String(key)), value) !== undefined;
  return keys
    .map((key) => key.split('.'))
    .filter(isSet)
    .map((path) => locate(path, 'has no effect in this version'));
}
