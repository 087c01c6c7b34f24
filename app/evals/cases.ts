import { type Case, locateCases } from '../../src/config/cases.ts';
import type { Home } from '../../src/config/home.ts';
import type { Parsed } from '../../src/config/problems.ts';
import type { Thread } from '../../src/journal/events.ts';

export type { Case };

/** An agent with no file has no cases. */
export function readCases(home: Pick<Home, 'root'>, agent: string): Parsed<Case[]> {
  const parsed = locateCases(home, agent);
  return parsed.ok ? { ok: true, value: parsed.value.cases } : parsed;
}

/** The case's earlier turns, if it has any. */
export const threadOf = ({ thread }: Case): Thread | undefined =>
  thread.length === 0
    ? undefined
    : {
        turns: thread.map((turn) => ({
          ...turn,
          calls: turn.calls.map((call) => ({ ...call, reason: '' })),
        })),
        shown: [],
      };
