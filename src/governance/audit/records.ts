/**
 * The audit log's files: a line of JSON for each record, which ends in the SHA-256 of all that stands before it in that
 * line. Each record holds the hash of the one before, and Redis holds the last.
 */
import { createReadStream, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { DAY } from '../../config/duration.ts';
import { type AuditEntry, auditEntry } from '../../journal/audit-entry.ts';
import type { Redis } from '../../store/connection.ts';
import { refuseNewer } from '../../store/format.ts';
import { keys } from '../../store/keys.ts';
import { sha256 } from '../../system/digest.ts';
import { ifExists, propertyOf } from '../../system/errors.ts';
import { parseJson } from '../../system/text.ts';

const recordSchema = auditEntry.extend({ seq: z.number(), prev: z.string(), hash: z.string() });
const headSchema = z.object({
  seq: z.number(),
  hash: z.string(),
  file: z.string(),
  bytes: z.number(),
  since: z.number().optional(),
});

export type AuditRecord = z.infer<typeof recordSchema>;
export type Link = Pick<AuditRecord, 'seq' | 'hash'>;

/** The last record, the file and the byte at which it ends, and since when that file has been written to. */
export type Head = z.infer<typeof headSchema>;

/** A file is named for its first record, and not for a date, which a wrong clock would put out of order. */
export const fileFrom = (seq: number): string => `${String(seq).padStart(10, '0')}.jsonl`;

export const firstSeqOf = (file: string): number => Number.parseInt(file, 10);

/** Retention removes whole files, so each takes the records of no more than this time. */
export const FILE_SPAN_MS = 7 * DAY;

export const START: Head = { seq: 0, hash: '', file: fileFrom(1), bytes: 0 };

const SEAL = /,"hash":"([\da-f]{64})"\}$/;

export function sealed(entry: AuditEntry, before: Link): Link & { line: string } {
  const seq = before.seq + 1;
  const body = JSON.stringify({ seq, ...entry, prev: before.hash }).slice(0, -1);
  const hash = sha256(body);
  return { seq, hash, line: `${body},"hash":"${hash}"}\n` };
}

export interface Line {
  file: string;
  number: number;
  /** Absent if the line cannot be read as one. */
  record?: AuditRecord;
  /** Its hash is that of its own text. */
  isIntact: boolean;
}

export const auditFiles = (folder: string): string[] =>
  (ifExists(() => readdirSync(folder)) ?? []).filter((name) => /^\d{10}\.jsonl$/.test(name)).toSorted();

/** Not `readline`, which in Node 24 also ends a line at U+2028, and JSON leaves that as it is. */
async function* textLines(path: string): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of createReadStream(path, 'utf8')) {
    const lines = (rest + String(chunk)).split('\n');
    rest = lines.pop() ?? '';
    yield* lines;
  }
  if (rest !== '') yield rest;
}

/** It holds one line at a time, so a log of any size can be read. */
export async function* linesOf(folder: string, file: string): AsyncGenerator<Line> {
  let number = 0;
  for await (const text of textLines(join(folder, file))) {
    const stored = parseJson(text);
    const isIntact = SEAL.exec(text)?.[1] === sha256(text.replace(SEAL, ''));
    if (isIntact) refuseNewer(propertyOf(stored, 'v'), join(folder, file));
    yield { file, number: ++number, record: recordSchema.safeParse(stored).data, isIntact };
  }
}

/** The last record that the log says retention has removed, or is about to; 0 if there is none. */
export async function prunedThrough(folder: string): Promise<number> {
  for (const file of auditFiles(folder).toReversed()) {
    let through = 0;
    for await (const { record, isIntact } of linesOf(folder, file))
      if (isIntact && record?.type === 'pruned')
        through = Math.max(through, Number(propertyOf(record.args, 'through')));
    if (through > 0) return through;
  }
  return 0;
}

export async function readHead(redis: Redis): Promise<{ stored: string; head?: Head }> {
  const stored = (await redis.get(keys.auditHead)) ?? '';
  const parsed = parseJson(stored);
  refuseNewer(propertyOf(parsed, 'v'), keys.auditHead);
  return { stored, head: stored === '' ? undefined : headSchema.parse(parsed) };
}

/** The entries that wait in Redis, oldest first. */
export async function waitingEntries(
  redis: Redis,
  most: number,
): Promise<{ id: string; entry: AuditEntry }[]> {
  return (await redis.xrange(keys.audit, '-', '+', 'COUNT', most)).map(([id, [, json = '']]) => {
    const stored = parseJson(json);
    refuseNewer(propertyOf(stored, 'v'), keys.audit);
    return { id, entry: auditEntry.parse(stored) };
  });
}
