import type { Redis } from '../../store/connection.ts';
import { keys } from '../../store/keys.ts';
import { codeOf } from '../../system/errors.ts';
import { auditFiles, type Line, type Link, linesOf, prunedThrough, readHead, START } from './records.ts';

export interface Flaw {
  kind: 'changed' | 'removed' | 'reordered' | 'added' | 'cut' | 'rewritten';
  /** The number of the first record that is wrong or missing. */
  record: number;
  file: string | null;
  line: number | null;
  detail: string;
}

export interface Verification {
  ok: boolean;
  /** How many records hold, up to the flaw if there is one. */
  records: number;
  /** How many records before those retention has removed, if any. */
  pruned?: number;
  head: string | null;
  flaw: Flaw | null;
  /** What the chain cannot vouch for. */
  warnings: string[];
}

async function* allLines(folder: string): AsyncGenerator<Line> {
  for (const file of auditFiles(folder)) yield* linesOf(folder, file);
}

const flawAt = (line: Line | undefined, kind: Flaw['kind'], record: number, what: string): Flaw => ({
  kind,
  record,
  file: line?.file ?? null,
  line: line?.number ?? null,
  detail: `record ${record} ${what}`,
});

/** The hub may go on writing meanwhile, so the chain is checked up to the head as it was at the start. */
export const verifyChain = (redis: Redis, folder: string): Promise<Verification> =>
  follow(redis, folder).catch((error: unknown) => {
    // Retention has just removed a file.
    if (codeOf(error) === 'ENOENT') return follow(redis, folder);
    throw error;
  });

/** The chain begins after its first record only where it says itself that retention has removed those before. */
async function startOf(folder: string): Promise<Link> {
  for await (const { record, isIntact } of allLines(folder)) {
    if (record?.seq === 1) break;
    const through = await prunedThrough(folder);
    return record && isIntact && record.seq <= through + 1
      ? { seq: record.seq - 1, hash: record.prev }
      : { seq: through, hash: '' };
  }
  return START;
}

async function follow(redis: Redis, folder: string): Promise<Verification> {
  const { head } = await readHead(redis);
  const warnings: string[] = [];
  const start = await startOf(folder);
  let last: Link & { at?: Line } = start;
  const result = (flaw: Flaw | null): Verification => ({
    ok: flaw === null,
    records: (flaw ? flaw.record - 1 : last.seq) - start.seq,
    pruned: start.seq || undefined,
    head: head?.hash ?? null,
    flaw,
    warnings,
  });

  const lines = allLines(folder);
  for await (const line of lines) {
    const { record } = line;
    if (last.seq === head?.seq) {
      if (last.hash !== head.hash || (await isBeingWritten(redis, head))) break;
      return result(flawAt(line, 'added', last.seq + 1, 'stands after the last one that Redis knows of'));
    }
    if (!record || !line.isIntact) return result(flawAt(line, 'changed', last.seq + 1, 'was changed'));
    if (record.seq !== last.seq + 1) return result(await misplaced(line, last.seq + 1, lines));
    if (record.prev !== last.hash)
      return result(
        flawAt(last.at ?? line, 'changed', Math.max(1, last.seq), 'was changed, and given a new hash'),
      );
    if (record.type === 'adopted') warnings.push(record.detail ?? '');
    last = { ...record, at: line };
  }

  if (!head && last.seq > 0)
    warnings.push('Redis has no head of this chain, so a cut tail would not be noticed');
  if (head && last.seq < head.seq)
    return result(
      flawAt(
        undefined,
        'cut',
        last.seq + 1,
        `is missing: the log ends there, and Redis knows of ${head.seq}`,
      ),
    );
  if (head && last.hash !== head.hash)
    return result(
      flawAt(
        last.at,
        'rewritten',
        last.seq,
        'is not the one that Redis knows of: it, or the chain up to it, was written anew',
      ),
    );
  return result(null);
}

async function isBeingWritten(redis: Redis, head: Link): Promise<boolean> {
  // In this order, a batch that is committed in between shows in the head.
  const [waiting, now] = await Promise.all([redis.xlen(keys.audit), readHead(redis)]);
  return waiting > 0 || now.head?.seq !== head.seq;
}

async function misplaced(line: Line, wanted: number, rest: AsyncIterable<Line>): Promise<Flaw> {
  const found = line.record?.seq ?? 0;
  if (found < wanted) return flawAt(line, 'added', wanted, `has a copy of record ${found} put before it`);
  for await (const later of rest) {
    if (later.record?.seq === wanted)
      return flawAt(line, 'reordered', wanted, `was moved to line ${later.number} of ${later.file}`);
  }
  return flawAt(
    line,
    'removed',
    wanted,
    found > wanted + 1 ? `was removed, with those up to ${found - 1}` : 'was removed',
  );
}
