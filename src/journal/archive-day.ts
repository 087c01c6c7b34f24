/**
 * One day of the archive: `DAY.jsonl` holds a line per run, with its whole journal, and `DAY.index` says where each
 * line is, and sums its run up. The index is only a cache. Whatever it does not cover is found by reading the lines themselves.
 */

import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { appendFile, open, truncate, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { FORMAT, refuseNewer } from '../store/format.ts';
import { ifExists, Obstacle, propertyOf } from '../system/errors.ts';
import { syncFolder } from '../system/files.ts';
import { parseJson } from '../system/text.ts';
import {
  covers,
  type Entry,
  endOf,
  entriesHolding,
  INDEX_HEADER,
  indexText,
  parseIndexLine,
} from './archive-index.ts';
import { type JournalEvent, parseEvent } from './events.ts';
import { fold } from './fold.ts';
import { readSummary, type Summary, summaryOf, summaryText } from './summary.ts';

export interface Journal {
  runId: string;
  events: JournalEvent[];
}

const CHUNK_BYTES = 1 << 20;

/** Of the runs that this process adds, only the latest can come again: those that Redis has not yet let go of. */
const REMEMBERED_RUNS = 1000;

const record = z.object({ runId: z.string(), events: z.array(z.unknown()) });
const heading = z.object({
  runId: z.string(),
  events: z.tuple([z.object({ agent: z.string(), at: z.number() })], z.unknown()),
});

export class DamagedLine extends Obstacle {}

export class ArchiveDay {
  readonly #lines: string;
  readonly #index: string;
  /** What the last append left. While both files still have those sizes, the next need not read the index again. */
  #left?: { sizes: string; known: Set<string> };
  readonly #added: string[] = [];

  /** `path` has no extension. */
  constructor(path: string) {
    this.#lines = `${path}.jsonl`;
    this.#index = `${path}.index`;
  }

  entries(agent?: string): Entry[] {
    if (agent === undefined) return this.#survey().filter(({ runId }) => runId !== '');
    return this.#holding(`\t${agent}\t`).filter((entry) => entry.agent === agent);
  }

  startingWith(prefix: string): Entry[] {
    return this.#holding(`\n${prefix}`).filter(({ runId }) => runId !== '' && runId.startsWith(prefix));
  }

  /** From the index, or else from the line. Undefined if that is damaged. */
  summary(entry: Entry): Summary | undefined {
    return readSummary(entry.summary ?? this.#summarise(entry), entry);
  }

  /** The bytes of its lines. */
  get size(): number {
    return this.#size();
  }

  /** @throws DamagedLine */
  read({ offset, length }: Entry): Journal {
    const stored = parseJson(this.#bytes(offset, length).toString());
    refuseNewer(propertyOf(stored, 'v'), this.#lines);
    try {
      const { runId, events } = record.parse(stored);
      return { runId, events: events.map(parseEvent) };
    } catch (error) {
      throw error instanceof z.ZodError
        ? new DamagedLine(`${this.#lines} is damaged in the line at byte ${offset}.`)
        : error;
    }
  }

  /** Resolves once the journals are on disk. Those that are here already are left out. Only the hub may call this. */
  async append(journals: Journal[]): Promise<number> {
    const known = this.#left?.sizes === this.#sizes() ? this.#left.known : await this.repair();
    this.#left = undefined;
    const fresh = journals.filter(({ runId }) => !known.has(runId));
    const end = this.#size();
    const lines = fresh.map(({ runId, events }) => `${JSON.stringify({ v: FORMAT, runId, events })}\n`);
    const file = await open(this.#lines, 'a', 0o600);
    try {
      await file.appendFile(lines.join(''));
      await file.sync();
    } finally {
      await file.close();
    }
    if (end === 0) await syncFolder(dirname(this.#lines));
    await appendFile(this.#index, indexText(entriesOf(fresh, lines, end)));
    for (const { runId } of fresh) known.add(runId);
    this.#added.push(...fresh.map(({ runId }) => runId));
    for (const runId of this.#added.splice(0, this.#added.length - REMEMBERED_RUNS)) known.delete(runId);
    this.#left = { sizes: this.#sizes(), known };
    return this.#size() - end;
  }

  /** Makes both files whole, and returns the runs that they hold. Only the hub may call this. */
  async repair(): Promise<Set<string>> {
    const entries = this.#survey();
    // Whatever follows the last whole line was torn by a power cut. Redis still has those runs.
    if (this.#size() > endOf(entries.at(-1))) await truncate(this.#lines, endOf(entries.at(-1)));
    for (const entry of entries.filter(({ summary }) => summary === undefined)) {
      entry.summary = this.#summarise(entry);
      await setImmediate();
    }
    const index = INDEX_HEADER + indexText(entries);
    if (index !== this.#readIndex()) await writeFile(this.#index, index, { mode: 0o600 });
    return new Set(entries.map(({ runId }) => runId));
  }

  #summarise(entry: Entry): string {
    try {
      return summaryTextOf(this.read(entry));
    } catch (error) {
      if (error instanceof DamagedLine) return '';
      throw error;
    }
  }

  /** At least the entries whose line in the index holds this text. */
  #holding(text: string): Entry[] {
    const index = this.#readIndex();
    return covers(index, this.#size()) ? entriesHolding(index, text) : this.#survey();
  }

  /** Every whole line: from the index as far as that is sound, and from there on from the lines themselves. */
  #survey(): Entry[] {
    const size = this.#size();
    const indexed: Entry[] = [];
    for (const line of this.#readIndex().split('\n').slice(1, -1)) {
      const entry = parseIndexLine(line);
      if (entry?.offset !== endOf(indexed.at(-1)) || endOf(entry) > size) break;
      indexed.push(entry);
    }
    const isWhole = (entry: Entry | undefined): boolean =>
      !entry || this.#bytes(endOf(entry) - 1, 1).toString() === '\n';
    while (!isWhole(indexed.at(-1))) indexed.pop();
    return [...indexed, ...this.#scan(endOf(indexed.at(-1)))];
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

  #size(file = this.#lines): number {
    return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  }

  #sizes(): string {
    return `${this.#size()} ${this.#size(this.#index)}`;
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

/** Empty for a journal that makes no sense, which is kept all the same. */
function summaryTextOf({ runId, events }: Journal): string {
  try {
    const summary = summaryOf(fold(runId, events));
    return summary ? summaryText(summary) : '';
  } catch {
    return '';
  }
}

function entriesOf(journals: Journal[], lines: string[], from: number): Entry[] {
  let end = from;
  return journals.map((journal, place) => {
    const [[admitted], length] = [journal.events, Buffer.byteLength(lines[place] ?? '')];
    end += length;
    return {
      runId: journal.runId,
      agent: admitted?.type === 'admitted' ? admitted.agent : '',
      admittedAt: admitted?.at ?? 0,
      offset: end - length,
      length,
      summary: summaryTextOf(journal),
    };
  });
}
