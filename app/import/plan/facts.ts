/** The source's memories, as facts. */
import { MOST, tidy } from '../../../src/memory/fact.ts';
import { holdsSecret } from '../../../src/memory/secrets.ts';
import { sha256 } from '../../../src/system/digest.ts';
import { count } from '../../../src/system/text.ts';
import type { Profile } from '../read/source.ts';
import { type Desk, type Note, note } from './desk.ts';

/** At the end of a sentence if it can be, else between words. */
const PIECE = new RegExp(
  `\\S.{0,${MOST.characters - 1}}$|\\S.{0,${MOST.characters - 2}}[.;!?](?= )|\\S.{0,${MOST.characters - 1}}(?= )|\\S.{0,${MOST.characters - 1}}`,
  'g',
);

/** Each is brought in once, so that one which the owner has since forgotten or edited does not come back. */
export function planFacts(profiles: Profile[], { vault, ledger }: Desk): { facts: string[]; notes: Note[] } {
  const entries = [...new Set(profiles.flatMap(({ memories }) => memories.map(tidy)))];
  const safe = entries.filter((entry) => !holdsSecret(entry, (text) => vault.redact(text)));
  const facts = safe
    .flatMap((entry) => entry.match(PIECE) ?? [])
    .map((fact) => fact.toWellFormed())
    .filter((fact) => ledger.isFirst(`fact ${sha256(fact).slice(0, 16)}`));
  const held = entries.length - safe.length;
  const why = `Left out of memory, for what looks like a password, a key or a card number: ${count(held, 'item')}.`;
  return { facts, notes: held > 0 ? [note(why)] : [] };
}
