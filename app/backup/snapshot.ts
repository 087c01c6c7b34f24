/**
 * The fleet at one instant. One script copies every key within Redis, and the copies are then read a page at a time.
 * The archive and the audit log only grow, so for those it is enough to know how long each file was at that instant.
 * Nothing here waits for the hub or for a run, so a run may take a backup.
 */
import { randomBytes } from 'node:crypto';
import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { HOUR, MINUTE } from '../../src/config/duration.ts';
import type { Home } from '../../src/config/home.ts';
import { type Redis, script } from '../../src/store/connection.ts';
import { keys, PREFIX } from '../../src/store/keys.ts';
import { ifExists, Obstacle } from '../../src/system/errors.ts';
import { parseJson } from '../../src/system/text.ts';
import { itemsOf, keyType, type Page } from './key-pages.ts';

/** A backup that is killed leaves its copies, and keeps the archive still, for no longer than this. */
const LIFETIME_MS = { copies: HOUR, measuring: 2 * MINUTE };

const KEYS_AT_ONCE = 500;

// A Redis's user may be denied KEYS.
const copyScript = script(
  ['measuring', 'auditHead'],
  ['id', 'copies'],
  `
  local names, cursor = {}, '0'
  repeat
    local found = redis.call('SCAN', cursor, 'MATCH', '${PREFIX}:*', 'COUNT', 1000)
    cursor = found[1]
    for _, name in ipairs(found[2]) do names[name] = true end
  until cursor == '0'
  names[key.measuring] = nil

  local copied = {}
  for name in pairs(names) do
    if string.find(name, '${keys.snapshot('')}', 1, true) ~= 1 and redis.call('COPY', name, arg.copies .. name, 'REPLACE') == 1 then
      redis.call('PEXPIRE', arg.copies .. name, ${LIFETIME_MS.copies})
      table.insert(copied, {name, redis.call('TYPE', name).ok, redis.call('PTTL', name)})
    end
  end
  redis.call('SADD', key.measuring, arg.id)
  redis.call('PEXPIRE', key.measuring, ${LIFETIME_MS.measuring})
  return {copied, redis.call('GET', key.auditHead) or ''}`,
);

const copyAnswer = z.tuple([z.array(z.tuple([z.string(), keyType, z.number()])), z.string()]);
const auditEnd = z.object({ file: z.string(), bytes: z.number() });

/** By path, in bytes. */
export type Lengths = Map<string, number>;

export interface Snapshot {
  /** Of each file that the archive and the audit log had. */
  lengths: Lengths;
  pages(): AsyncGenerator<Page>;
  /** Removes the copies. */
  discard(): Promise<unknown>;
}

export async function takeSnapshot(redis: Redis, home: Home): Promise<Snapshot> {
  const id = randomBytes(6).toString('hex');
  const copies = keys.snapshot(`${id}:`);
  const auditBefore = lengthsIn(home.audit);
  const [copied, head] = copyAnswer.parse(await copyScript(redis, keys, { id, copies }));
  const lengths = new Map([...archiveLengths(home), ...auditLengths(home, auditBefore, head)]);
  const stoodStill = (await redis.srem(keys.measuring, id)) === 1;

  const names = copied.map(([key]) => copies + key);
  return {
    lengths,
    async *pages() {
      for (const [key, type, ttl] of copied.toSorted(([a], [b]) => (a < b ? -1 : 1))) {
        for await (const items of itemsOf(redis, copies + key, type))
          yield { key, type, ttlMs: ttl < 0 ? undefined : ttl, items };
      }
      if (!stoodStill || (await onKeys(redis, 'exists', names)) < names.length)
        throw new Obstacle('The snapshot in Redis was gone before it had been read. Take the backup again.');
    },
    discard: () => onKeys(redis, 'unlink', names),
  };
}

/** Gives the sum of the command's answers. */
export async function onKeys(redis: Redis, command: 'exists' | 'unlink', names: string[]): Promise<number> {
  let total = 0;
  for (let at = 0; at < names.length; at += KEYS_AT_ONCE)
    total += await redis[command](...names.slice(at, at + KEYS_AT_ONCE));
  return total;
}

function lengthsIn(folder: string): Lengths {
  const paths = (ifExists(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));
  return new Map(paths.map((path) => [path, statSync(path, { throwIfNoEntry: false })?.size ?? 0]));
}

/** Redis still has the run of a line that is torn or being written, and the hub may write another in its place. */
const archiveLengths = (home: Home): [string, number][] =>
  [...lengthsIn(home.runs)].map(([path, size]) => [
    path,
    path.endsWith('.jsonl') ? (ifExists(() => endOfLastLine(path, size)) ?? 0) : size,
  ]);

function endOfLastLine(path: string, size: number): number {
  const [descriptor, chunk] = [openSync(path, 'r'), Buffer.alloc(4096)];
  try {
    for (let end = size; end > 0; end -= chunk.length) {
      const start = Math.max(0, end - chunk.length);
      const newline = chunk.subarray(0, readSync(descriptor, chunk, 0, end - start, start)).lastIndexOf('\n');
      if (newline >= 0) return start + newline + 1;
    }
    return 0;
  } finally {
    closeSync(descriptor);
  }
}

/** Up to the snapshot's head. What stood beyond it even before is being chained, or is evidence, and is kept too. */
function auditLengths(home: Home, before: Lengths, head: string): Lengths {
  const end = auditEnd.safeParse(parseJson(head)).data;
  const lengths = new Map(before);
  for (const [path, size] of lengthsIn(home.audit)) {
    if (!end || basename(path) > end.file) continue;
    const isLast = basename(path) === end.file;
    lengths.set(path, isLast ? Math.min(size, Math.max(end.bytes, before.get(path) ?? 0)) : size);
  }
  return lengths;
}
