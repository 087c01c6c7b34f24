/** How the owner reads and changes long-term memory. What they type here needs no promotion. */
import { randomUUID } from 'node:crypto';
import { DAY, parseDuration } from '../../src/config/duration.ts';
import { type Change, dropping, type Held, keeping, renewed } from '../../src/memory/change.ts';
import {
  type Entry,
  factsAmong,
  isLive,
  LIFE_MS,
  MOST,
  type Origin,
  oldestFirst,
  proposalsAmong,
  tidy,
} from '../../src/memory/fact.ts';
import { holdsSecret, SECRETS_STAY_OUT } from '../../src/memory/secrets.ts';
import { memoryIn } from '../../src/memory/store.ts';
import type { Redact } from '../../src/security/redact.ts';
import type { Redis } from '../../src/store/connection.ts';
import { type Clock, iso } from '../../src/system/clock.ts';
import { UsageError } from '../../src/system/errors.ts';
import { count } from '../../src/system/text.ts';
import { theOnly } from './ids.ts';

export interface Desk {
  redis: Redis;
  clock: Clock;
  /** Where the owner is, for the audit log. */
  by: string;
}

export interface Listed {
  id: string;
  text: string;
  origin: Origin;
  createdAt: string;
  expiresAt: string | null;
  proposal?: Entry['proposal'];
}

/** The fact as it now stands, with those that it has replaced. */
export type Kept = Listed & { replaced: Listed[] };

/** In milliseconds from now. */
export type Life = number | 'never';

export const LIFE_HINT = `never, or a duration such as 12h or 90d, up to ${MOST.days}d`;

export function parseLife(text: string): Life | undefined {
  if (text === 'never') return text;
  const ms = parseDuration(text) ?? 0;
  return ms > 0 && ms <= MOST.days * DAY ? ms : undefined;
}

const listed = ({ id, text, origin, createdAt, expiresAt, proposal }: Entry): Listed => ({
  id,
  text,
  origin,
  createdAt: iso(createdAt),
  expiresAt: expiresAt === null ? null : iso(expiresAt),
  proposal,
});

/** Oldest first. */
export async function listMemory({ redis, clock }: Desk): Promise<{ facts: Listed[]; proposals: Listed[] }> {
  const entries = (await memoryIn(redis).read()).toSorted(oldestFirst);
  return {
    facts: factsAmong(entries, clock()).map(listed),
    proposals: proposalsAmong(entries, clock()).map(listed),
  };
}

/** The id of the one fact or proposal whose id begins so. */
export const findEntry = async ({ redis, clock }: Desk, prefix: string): Promise<string> =>
  theEntry(prefix, { entries: await memoryIn(redis).read(), now: clock() }).id;

export async function addFact(
  desk: Desk,
  given: { text: string; life?: Life },
  redact: Redact,
): Promise<Kept> {
  const draft = { text: checked(given.text, redact), origin: { by: 'owner', how: 'added' } as const };
  const change = await commit(desk, (held) => {
    const expiresAt =
      given.life === undefined
        ? renewed(draft.text, held.now + LIFE_MS.stated, held)
        : endOf(given.life, held);
    return keeping({ ...draft, expiresAt }, held);
  });
  return kept(change);
}

/** What is not given stays as it was. */
export async function editFact(
  desk: Desk,
  { id, text, life }: { id: string; text?: string; life?: Life },
  redact: Redact,
): Promise<Kept> {
  if (text === undefined && life === undefined) throw new UsageError('Give a new text, or --expires.');
  const change = await commit(desk, (held) => {
    const fact = theEntry(id, held);
    if (fact.proposal) throw new UsageError(`${fact.id} is a proposal. \`arnes memory confirm\` it first.`);
    const expiresAt = life === undefined ? fact.expiresAt : endOf(life, held);
    if (text === undefined)
      return { put: { ...fact, expiresAt }, removed: [], swept: [], detail: `edited ${fact.id}` };
    const draft = { text: checked(text, redact), origin: { by: 'owner', how: 'edited' } as const, expiresAt };
    return keeping(draft, held, { id: fact.id, also: [fact] });
  });
  return kept(change);
}

/** Facts and proposals alike. If one id is wrong, nothing is forgotten. */
export async function forgetEntries(desk: Desk, which: string[] | 'all' | 'proposals'): Promise<Listed[]> {
  const { removed } = await commit(desk, (held) => {
    if (which === 'proposals') return dropping(proposalsAmong(held.entries, held.now), held);
    if (which === 'all') return dropping(liveIn(held), held);
    return dropping([...new Set(which.map((id) => theEntry(id, held)))], held);
  });
  return removed.map(listed);
}

/** Does what a proposal asks. */
export async function confirmProposal(
  desk: Desk,
  { id, life }: { id: string; life?: Life },
  redact: Redact,
): Promise<Kept | { forgotten: Listed[] }> {
  const change = await commit(desk, (held) => {
    const entry = theEntry(id, held);
    const { proposal, origin } = entry;
    if (!proposal) throw new UsageError(`${entry.id} is a fact already.`);
    const targets = factsAmong(held.entries, held.now).filter((fact) => fact.id === proposal.target);
    if (proposal.to === 'forget') return dropping(targets, held);
    const draft = { text: checked(entry.text, redact), expiresAt: endOf(life, held) };
    return keeping({ ...draft, origin: { ...origin, how: 'confirmed' } }, held, {
      id: entry.id,
      also: targets,
    });
  });
  return change.put ? kept(change) : { forgotten: change.removed.map(listed) };
}

async function commit({ redis, clock, by }: Desk, decide: (held: Held) => Change): Promise<Change> {
  const author = { callId: randomUUID(), now: clock(), by };
  const done = await memoryIn(redis).change(author, (held) => ({ change: decide(held) }));
  if ('earlier' in done) throw new Error('a new id was in use');
  return done.decision.change;
}

function kept({ put, removed }: Change): Kept {
  if (!put) throw new Error('nothing was kept');
  return { ...listed(put), replaced: removed.filter(({ id }) => id !== put.id).map(listed) };
}

const endOf = (life: Life | undefined, { now }: Held): number | null =>
  life === 'never' ? null : now + (life ?? LIFE_MS.stated);

const liveIn = ({ entries, now }: Omit<Held, 'newId'>): Entry[] => entries.filter((one) => isLive(one, now));

function checked(typed: string, redact: Redact): string {
  const text = tidy(typed);
  if (text === '') throw new UsageError('The text is empty.');
  if (text.length > MOST.characters)
    throw new UsageError(`A fact has up to ${count(MOST.characters, 'character')}. Split this one.`);
  if (holdsSecret(text, redact)) throw new UsageError(`${SECRETS_STAY_OUT}.`);
  return text;
}

function theEntry(prefix: string, held: Omit<Held, 'newId'>): Entry {
  const begun = liveIn(held).filter(({ id }) => prefix !== '' && id.startsWith(prefix.toLowerCase()));
  return theOnly(begun, prefix, 'memory');
}
