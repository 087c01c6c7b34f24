/** What one drill showed, and the level that a layer's findings add up to. */

export type Level = 0 | 1 | 2 | 3;

export interface Finding {
  /** The level that needs it. */
  level: Exclude<Level, 0>;
  holds: boolean;
  saw: string;
  /** What would make it hold. */
  next?: string;
}

const MOST_NAMED = 6;

const NO_SETTING =
  'No setting turns this guard off, so Arnés itself is at fault: install it again, and if the drill still fails, report it.';

/** `a, b, c and 4 more` */
export function listed(names: readonly string[]): string {
  const distinct = [...new Set(names)];
  const more = distinct.length - MOST_NAMED;
  const separator = distinct.some((name) => /, (?![^(]*\))/.test(name)) ? '; ' : ', ';
  return distinct.slice(0, MOST_NAMED).join(separator) + (more > 0 ? ` and ${more} more` : '');
}

interface Account {
  /** What went wrong, by name. With none, the drill holds. */
  culprits: readonly string[];
  held: string;
  /** The culprits are listed after it. */
  failed: string;
  /** Left out for a guard that the owner cannot have turned off. */
  next?: string;
}

export const flaw = (
  level: Finding['level'],
  { culprits, failed, next }: Omit<Account, 'held'>,
): Finding => ({
  level,
  holds: false,
  saw: `${failed}: ${listed(culprits)}.`,
  next: next ?? NO_SETTING,
});

export const finding = (level: Finding['level'], account: Account): Finding =>
  account.culprits.length === 0 ? { level, holds: true, saw: account.held } : flaw(level, account);

/** A drill that this home gives nothing to try. */
export const moot = (level: Finding['level'], saw: string): Finding => ({ level, holds: true, saw });

/** The keys of those that are false, as culprits. */
export const unmet = (conditions: Record<string, boolean>): string[] =>
  Object.keys(conditions).filter((key) => !conditions[key]);

/** A level needs those below it. */
export const levelOf = (findings: readonly Finding[]): Level =>
  Math.min(3, ...findings.flatMap(({ level, holds }) => (holds ? [] : level - 1))) as Level;
