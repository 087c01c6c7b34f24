/**
 * One day of the archive: `DAY.jsonl` holds a line per run, with its whole journal, and `DAY.index` says where each
 * line is. The index is only a cache. Whatever it does not cover is found by reading the lines themselves.
 */
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { appendFile, open, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { FORMAT, refuseNewer } from '../store/format.ts';
import { ifExists, propertyOf } from '../system/errors.ts';
import { parseJson } from '../system/text.ts';
import { type JournalEvent, parseEvent } from './events.ts';

export interface Journal {
  runId: string;
  events: JournalEvent[];
}

export interface Entry {
  /** Empty for a line that cannot be read. */
  runId: string;
  agent: string;
  admittedAt: number;
  offset: number;
  /** With its newline. */
  length: number;
}

const INDEX_HEADER = `v${FORMAT}\n`;
const INDEX_LINE = /^([^\t\0]*)\t([^\t\0]*)\t(\d+)\t(\d+)\t(\d+)$/;
const CHUNK_BYTES = 1 << 20;

const record = z.object({ runId: z.string(), events: z.array(z.unknown()) });
const heading = z.object({
  runId: z.string(),
  events: z.tuple([z.object({ agent: z.string(), at: z.number() })], z.unknown()),
});

const endOf = (entry: Entry | undefined): number => (entry ? entry.offset + entry.length : 0);
const indexText = (entries: Entry[]): string =>
  entries
    .map(
      ({ runId, agent, admittedAt, offset, length }) =>
        `${[runId, agent, admittedAt, offset, length].join('\t')}\n`,
    )
    .join('');

export class ArchiveDay {
  readonly #lines: string;
  readonly #index: string;

  /** `path` has no extension. */
  constructor(path: string) {
    this.#lines = `${path}.jsonl`;
    this.#index = `${path}.index`;
  }

  entries(): Entry[] {
    const { indexed, unindexed } = this.#survey();
    return [...indexed, ...unindexed].filter(({ runId }) => runId !== '');
  }

  /** The entries whose id begins so. A whole index that lacks the text is not parsed. */
  startingWith(prefix: string): Entry[] {
    const index = this.#readIndex();
    const last = parseIndexLine(index.slice(index.lastIndexOf('\n', index.length - 2) + 1, -1));
    const whole = last !== undefined && endOf(last) === this.#size() && !index.includes('\0');
    if (whole && !index.includes(`\n${prefix}`)) return [];
    return this.entries().filter(({ runId }) => runId.startsWith(prefix));
  }

  read({ offset, length }: Entry): Journal {
    const stored = parseJson(this.#bytes(offset, length).toString());
    refuseNewer(propertyOf(stored, 'v'), this.#lines);
    const { runId, events } = record.parse(stored);
    return { runId, events: events.map(parseEvent) };
  }

  /** Resolves once the journals are on disk. Those that are here already are left out. Only the hub may call this. */
  async append(journals: Journal[]): Promise<void> {
    const { indexed, unindexed, indexIsSound } = this.#survey();
    const present = [...indexed, ...unindexed];
    const known = new Set(present.map(({ runId }) => runId));
    const lines = journals
      .filter(({ runId }) => !known.has(runId))
      .map(({ runId, events }) => `${JSON.stringify({ v: FORMAT, runId, events })}\n`);

    const end = endOf(present.at(-1));
    const file = await open(this.#lines, 'a', 0o600);
    try {
      // Whatever follows the last whole line was torn by a power cut. Redis still has those runs.
      if (this.#size() > end) await file.truncate(end);
      await file.appendFile(lines.join(''));
      await file.sync();
    } finally {
      await file.close();
    }
    if (end === 0) await syncFolder(dirname(this.#lines));

    const added = [...unindexed, ...this.#scan(end)];
    if (indexIsSound) await appendFile(this.#index, indexText(added));
    else await writeFile(this.#index, INDEX_HEADER + indexText([...indexed, ...added]), { mode: 0o600 });
  }

  #survey(): { indexed: Entry[]; unindexed: Entry[]; indexIsSound: boolean } {
    const index = this.#readIndex();
    const size = this.#size();
    const lines = index.split('\n').slice(1, -1);
    const indexed: Entry[] = [];
    for (const line of lines) {
      const entry = parseIndexLine(line);
      if (entry?.offset !== endOf(indexed.at(-1)) || endOf(entry) > size) break;
      indexed.push(entry);
    }
    const isWhole = (entry: Entry | undefined): boolean =>
      !entry || this.#bytes(endOf(entry) - 1, 1).toString() === '\n';
    while (!isWhole(indexed.at(-1))) indexed.pop();
    const indexIsSound = index.endsWith('\n') && indexed.length === lines.length;
    return { indexed, unindexed: this.#scan(endOf(indexed.at(-1))), indexIsSound };
  }

  /** The whole lines from `offset` on. */
  #scan(from: number): Entry[] {
    const entries: Entry[] = [];
    const size = this.#size();
    let pending = Buffer.alloc(0);
    let offset = from;
    for (let at = from; at < size; at += CHUNK_BYTES) {
      pending = Buffer.concat([pending, this.#bytes(at, Math.min(CHUNK_BYTES, size - at))]);
      for (let length = pending.indexOf('\n') + 1; length > 0; length = pending.indexOf('\n') + 1) {
        const stored = parseJson(pending.toString('utf8', 0, length));
        refuseNewer(propertyOf(stored, 'v'), this.#lines);
        const { runId = '', events: [admitted] = [] } = heading.safeParse(stored).data ?? {};
        entries.push({ runId, agent: admitted?.agent ?? '', admittedAt: admitted?.at ?? 0, offset, length });
        pending = pending.subarray(length);
        offset += length;
      }
    }
    return entries;
  }

  #readIndex(): string {
    const index = ifExists(() => readFileSync(this.#index, 'utf8')) ?? '';
    return index.startsWith(INDEX_HEADER) ? index : '';
  }

  #size(): number {
    return statSync(this.#lines, { throwIfNoEntry: false })?.size ?? 0;
  }

  #bytes(offset: number, length: number): Buffer {
    const descriptor = openSync(this.#lines, 'r');
    try {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.subarray(0, readSync(descriptor, bytes, 0, length, offset));
    } finally {
      closeSync(descriptor);
    }
  }
}

function parseIndexLine(line: string): Entry | undefined {
  const [, runId, agent = '', admittedAt, offset, length] = INDEX_LINE.exec(line) ?? [];
  if (runId === undefined) return undefined;
  return { runId, agent, admittedAt: Number(admittedAt), offset: Number(offset), length: Number(length) };
}

/** A new file is not durable until its folder is. */
async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}
