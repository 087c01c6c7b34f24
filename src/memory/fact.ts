/** What long-term memory holds. */
import { z } from 'zod';
import { DAY } from '../config/duration.ts';

export const MOST = { characters: 1000, facts: 20_000, proposals: 200, days: 36_500 };

/** To say a thing again starts its time anew. */
export const LIFE_MS = { stated: 730 * DAY, recurred: 180 * DAY, proposal: 30 * DAY };

const origin = z.object({
  /** Whose words the text is. */
  by: z.enum(['owner', 'model']),
  how: z.enum(['stated', 'recurred', 'added', 'edited', 'confirmed', 'proposed']),
  agent: z.string().optional(),
  runId: z.string().optional(),
  thread: z.string().optional(),
  /** The owner's whole sentence. */
  words: z.string().optional(),
  /** Of a model's text: what its run had read that others wrote. */
  untrusted: z.array(z.string()).optional(),
});

export const entry = z.object({
  id: z.string(),
  text: z.string(),
  origin,
  createdAt: z.number(),
  /** Null for never. */
  expiresAt: z.number().nullable(),
  /** Set while it is only a proposal: to remember its text, to forget the fact `target`, or both. */
  proposal: z.object({ to: z.enum(['remember', 'forget']), target: z.string().optional() }).optional(),
});

/** A fact, or a proposal. It is never changed in place, so what is worked out from one can be kept with it. */
export type Entry = Readonly<z.infer<typeof entry>>;
export type Origin = z.infer<typeof origin>;

export const isLive = ({ expiresAt }: Entry, now: number): boolean => expiresAt === null || expiresAt > now;

export const factsAmong = (entries: readonly Entry[], now: number): Entry[] =>
  entries.filter((one) => !one.proposal && isLive(one, now));

export const proposalsAmong = (entries: readonly Entry[], now: number): Entry[] =>
  entries.filter((one) => one.proposal && isLive(one, now));

export const oldestFirst = (a: Pick<Entry, 'id' | 'createdAt'>, b: Pick<Entry, 'id' | 'createdAt'>): number =>
  a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1);

/** One line, so that a fact cannot pass for two, and with nothing in it that a screen would hide. */
export const tidy = (text: string): string =>
  text
    .toWellFormed()
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/(?![\u200c\u200d])\p{Cf}/gu, '')
    .trim();

/** `remembered` would keep a record beside each value, which for thousands of facts is megabytes. */
export function cached<Value>(of: (one: Entry) => Value): (one: Entry) => Value {
  const known = new WeakMap<Entry, Value>();
  return (one) => {
    if (!known.has(one)) known.set(one, of(one));
    return known.get(one) as Value;
  };
}
