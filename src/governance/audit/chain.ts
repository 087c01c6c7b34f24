/** Moves audit entries from Redis into the chained files. Redis lets go only of what is on disk. Only the hub may do this. */
import { mkdirSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { type AuditEntry, audited, storedEntry } from '../../journal/audit-entry.ts';
import { type Redis, script } from '../../store/connection.ts';
import { FORMAT } from '../../store/format.ts';
import { keys } from '../../store/keys.ts';
import { syncFolder } from '../../system/files.ts';
import {
  auditFiles,
  FILE_SPAN_MS,
  fileFrom,
  type Head,
  type Link,
  linesOf,
  readHead,
  START,
  sealed,
  waitingEntries,
} from './records.ts';

const BATCH = 200;
const FILE_BYTES = 16 * 1024 * 1024;

const advanceScript = script(
  ['auditHead', 'audit'],
  ['from', 'to', 'ids', 'entry'],
  `
  if (redis.call('GET', key.auditHead) or '') ~= arg.from then return end
  redis.call('SET', key.auditHead, arg.to)
  for id in string.gmatch(arg.ids, '%S+') do redis.call('XDEL', key.audit, id) end
  if arg.entry ~= '' then ${audited('arg.entry')} end`,
);

export async function chainWaiting(redis: Redis, folder: string, now: number): Promise<void> {
  for (;;) {
    const waiting = await waitingEntries(redis, BATCH);
    if (waiting.length === 0) return;
    const { stored: from, head = START } = await readHead(redis);
    const advance = (to: Head, ids: string[], entry = '') =>
      advanceScript(redis, keys, {
        from,
        to: JSON.stringify({ v: FORMAT, ...to }),
        ids: ids.join(' '),
        entry,
      });

    const batch = batchAfter(
      head,
      waiting.map(({ entry }) => entry),
      folder,
    );
    const isResumable = await beginsBatch(folder, batch);
    const adopted = isResumable ? undefined : await recordsBeyond(head, folder);
    if (adopted) {
      const detail = `records ${head.seq + 1} to ${adopted.seq} cannot be vouched for: Redis did not know of them, so it has lost data or someone has added them`;
      await advance(adopted, [], storedEntry({ at: now, type: 'adopted', detail }));
    } else {
      const bytes = await write(folder, batch, isResumable);
      await advance(
        { ...batch.last, file: batch.file, bytes, since: batch.since },
        waiting.map(({ id }) => id),
      );
    }
  }
}

interface Batch {
  file: string;
  offset: number;
  since: number;
  text: Buffer;
  last: Link;
}

/** The same head and entries give the same bytes, so a batch that a crash cut short is simply written again. */
function batchAfter(head: Head, entries: AuditEntry[], folder: string): Batch {
  let last: Link = head;
  const lines = entries.map((entry) => {
    const { line, ...link } = sealed(entry, last);
    last = link;
    return line;
  });
  const at = entries[0]?.at ?? 0;
  const since = Math.min(head.since ?? at, at);
  // A file that goes on past the head has records to adopt first.
  const isOld = at - since >= FILE_SPAN_MS && sizeOf(join(folder, head.file)) === head.bytes;
  const place =
    head.bytes < FILE_BYTES && !isOld
      ? { file: head.file, offset: head.bytes, since }
      : { file: fileFrom(head.seq + 1), offset: 0, since: at };
  return { ...place, text: Buffer.from(lines.join('')), last };
}

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Whether the file ends where the batch begins, or within it. A power cut may have left zeros in place of some of it. */
async function beginsBatch(folder: string, { file, offset, text }: Batch): Promise<boolean> {
  const extra = sizeOf(join(folder, file)) - offset;
  if (extra < 0 || extra > text.length || (auditFiles(folder).at(-1) ?? file) > file) return false;
  if (extra === 0) return true;
  const handle = await open(join(folder, file), 'r');
  const { buffer } = await handle.read(Buffer.alloc(extra), 0, extra, offset).finally(() => handle.close());
  return buffer.every((byte, at) => byte === 0 || byte === text[at]);
}

/** A Redis that is new, or was restored, is behind the files. They go on from their own end if that follows from its head. */
async function recordsBeyond(head: Head, folder: string): Promise<Head | undefined> {
  let last: Head = head;
  for (const file of auditFiles(folder).filter((name) => name >= head.file)) {
    for await (const { record, isIntact } of linesOf(folder, file)) {
      if (record && isIntact && record.seq > last.seq && (head.seq === 0 || record.prev === last.hash))
        last = { seq: record.seq, hash: record.hash, file, bytes: sizeOf(join(folder, file)) };
    }
  }
  return last === head ? undefined : last;
}

/** A file that someone has changed is only added to, which keeps the evidence. Gives the file's new size. */
async function write(folder: string, { file, offset, text }: Batch, isResumable: boolean): Promise<number> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const handle = await open(join(folder, file), 'a+', 0o600);
  try {
    if (isResumable) await handle.truncate(offset);
    const { size } = await handle.stat();
    const { buffer } = await handle.read(Buffer.from('\n'), 0, 1, Math.max(0, size - 1));
    const added = buffer.toString() === '\n' ? text : Buffer.concat([Buffer.from('\n'), text]);
    await handle.appendFile(added);
    await handle.sync();
    if (size === 0) await syncFolder(folder);
    return size + added.length;
  } finally {
    await handle.close();
  }
}
