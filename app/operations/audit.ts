import type { Home } from '../../src/config/home.ts';
import {
  type AuditRecord,
  auditFiles,
  linesOf,
  readHead,
  waitingEntries,
} from '../../src/governance/audit/records.ts';
import { type Verification, verifyChain } from '../../src/governance/audit/verify.ts';
import type { AuditEntry } from '../../src/journal/audit-entry.ts';
import type { Redis } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { iso, stopwatch } from '../../src/system/clock.ts';
import { pause } from '../../src/system/timing.ts';

const MOST_WAITING = 1_000_000;

/** Longer than the hub takes between two rounds of chaining. */
const PATIENCE_MS = 3000;

/** `seq` and `hash` are null while an entry waits in Redis for the hub to chain it. */
export type Audited = Omit<AuditEntry, 'v' | 'at'> & { seq: number | null; at: string; hash: string | null };

function shown(record: AuditEntry & Partial<AuditRecord>): Audited {
  const { v: _v, prev: _prev, at, seq, hash, ...entry } = record;
  return { seq: seq ?? null, at: iso(at), ...entry, hash: hash ?? null };
}

/** The latest entries, oldest first. */
export async function listAudit(
  redis: Redis,
  home: Home,
  { limit, agent }: { limit: number; agent?: string },
): Promise<Audited[]> {
  const isWanted = (entry: AuditEntry): boolean => agent === undefined || entry.agent === agent;
  const [before, waiting, after] = await Promise.all([
    readHead(redis),
    waitingEntries(redis, MOST_WAITING),
    readHead(redis),
  ]);
  if (before.stored !== after.stored) return listAudit(redis, home, { limit, agent });

  // Whatever the hub chains from here on is among the waiting entries already.
  const upTo = before.head?.seq ?? (waiting.length > 0 ? 0 : Number.POSITIVE_INFINITY);
  let entries: AuditEntry[] = waiting.map(({ entry }) => entry).filter(isWanted);
  for (const file of auditFiles(home.audit).toReversed()) {
    if (entries.length >= limit) break;
    const records: AuditRecord[] = [];
    for await (const { record } of linesOf(home.audit, file))
      if (record && record.seq <= upTo && isWanted(record)) records.push(record);
    entries = [...records, ...entries];
  }
  return entries.slice(-limit).map(shown);
}

/** What waits in Redis gets a moment to be chained, so that the check covers all that has happened. */
export async function verifyAudit(redis: Redis, home: Home): Promise<Verification> {
  const [[newest] = []] = await redis.xrevrange(keys.audit, '+', '-', 'COUNT', 1);
  const isWaiting = async (): Promise<boolean> =>
    newest !== undefined && (await redis.xrange(keys.audit, newest, newest)).length > 0;
  for (const waited = stopwatch(); waited() < PATIENCE_MS && (await isWaiting()); ) await pause(50);
  return verifyChain(redis, home.audit);
}
