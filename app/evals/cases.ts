import { type Case, locateCases } from '../../src/config/cases.ts';
import type { Home } from '../../src/config/home.ts';
import type { Parsed } from '../../src/config/problems.ts';

export type { Case };

/** An agent with no file has no cases. */
export function readCases(home: Pick<Home, 'root'>, agent: string): Parsed<Case[]> {
  const parsed = locateCases(home, agent);
  return parsed.ok ? { ok: true, value: parsed.value.cases } : parsed;
}
