/** The changes that can be undone: under `data/undo/AGENT/`, one file each, a line of JSON and then the earlier bytes. */
import { randomBytes } from 'node:crypto';
import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  rmSync,
} from 'node:fs';
import { join, relative } from 'node:path';
import { z } from 'zod';
import { DAY } from '../../config/duration.ts';
import type { Home } from '../../config/home.ts';
import { openDataFolder } from '../../store/data-folder.ts';
import { FORMAT, refuseNewer } from '../../store/format.ts';
import { ifExists, propertyOf } from '../../system/errors.ts';
import { parseJson } from '../../system/text.ts';
import { makeFolders, save } from './disk.ts';
import { follow, isWithin } from './paths.ts';

const KEPT_MS = 30 * DAY;
/** Younger changes never make room, or an agent could flush out the undo of what it has just destroyed. */
const SAFE_MS = 3 * DAY;
const MOST_BYTES = 256 * 1024 * 1024;
const MOST_CHANGES = 5000;
/** Holds three of the longest paths, with every character escaped. */
const HEADER_BYTES = 96 * 1024;

const changeSchema = z.object({
  id: z.string(),
  at: z.number(),
  agent: z.string(),
  /** Null for the owner's own undo. */
  runId: z.string().nullable(),
  action: z.enum(['write', 'append', 'edit', 'move', 'delete', 'undo']),
  path: z.string(),
  movedFrom: z.string().optional(),
  /** Null if there was no file. With `length`, the earlier version is that much of the later one, and is not stored. */
  before: z
    .object({
      length: z.number().optional(),
      access: z.object({ mode: z.number(), uid: z.number(), gid: z.number() }).optional(),
    })
    .nullable(),
  /** The hash of what the change left. Null if it left no file, or was a move. */
  after: z.string().nullable(),
});

export type Change = z.output<typeof changeSchema>;

/** What a record's name tells, so that pruning opens no file. */
export interface Entry {
  file: string;
  serial: number;
  at: number;
  bytes: number;
  id: string;
}

const folderOf = (home: Home, agent = ''): string => join(home.data, 'undo', agent);
const namesIn = (folder: string): string[] => ifExists(() => readdirSync(folder)) ?? [];

export const agentsWithChanges = (home: Home): string[] =>
  namesIn(folderOf(home)).filter((name) => !name.startsWith('.'));

/** Newest first, by serial number, since the clock may jump. */
export const entriesOf = (home: Home, agent: string): Entry[] =>
  namesIn(folderOf(home, agent))
    .flatMap((name) => {
      const [, serial, at, bytes, id] = /^(\d+)-(\d+)-(\d+)-([\da-f]+)$/.exec(name) ?? [];
      const file = join(folderOf(home, agent), name);
      return id ? [{ file, serial: Number(serial), at: Number(at), bytes: Number(bytes), id }] : [];
    })
    .toSorted((a, b) => b.serial - a.serial);

/** Undefined if the record is damaged, or has just been pruned. */
export function changeIn(home: Home, { file, bytes }: Entry): Change | undefined {
  const descriptor = ifExists(() => openSync(file, 'r'));
  if (descriptor === undefined) return undefined;
  const start = Buffer.alloc(Math.min(bytes, HEADER_BYTES));
  try {
    readSync(descriptor, start);
  } finally {
    closeSync(descriptor);
  }
  const header = parseJson(start.toString('utf8', 0, start.indexOf('\n')));
  refuseNewer(propertyOf(header, 'v'), file);
  const change = changeSchema.safeParse(header).data;
  const then = propertyOf(header, 'workspaces');
  if (!change || typeof then !== 'string') return change;
  // The home may have been moved, or restored elsewhere, and the old place may be another home's.
  const here = (path: string): string =>
    isWithin(path, then) ? join(workspacesOf(home), relative(then, path)) : path;
  return { ...change, path: here(change.path), movedFrom: change.movedFrom && here(change.movedFrom) };
}

const workspacesOf = (home: Home): string => follow(home.workspace).real;

export function earlierBytesIn({ file, bytes }: Entry): Buffer {
  const whole = readFileSync(file);
  if (whole.length !== bytes) throw new Error('The record of that change is damaged.');
  return whole.subarray(whole.indexOf('\n') + 1);
}

/** The record is on the disk when this returns. */
export function keep(home: Home, draft: Omit<Change, 'id'>, earlier: Buffer = Buffer.alloc(0)): Change {
  const change = { id: randomBytes(6).toString('hex'), ...draft };
  const bytes = Buffer.concat([
    Buffer.from(`${JSON.stringify({ v: FORMAT, ...change, workspaces: workspacesOf(home) })}\n`),
    earlier,
  ]);
  openDataFolder(home);
  mkdirSync(folderOf(home), { recursive: true });
  const folder = join(realpathSync(folderOf(home)), change.agent);
  makeFolders(folder, () => true);
  for (const agent of agentsWithChanges(home))
    for (const { file, at } of entriesOf(home, agent))
      if (change.at - at > KEPT_MS) rmSync(file, { force: true });

  const entries = entriesOf(home, change.agent);
  // The owner must be able to undo when an agent has filled its share.
  if (change.runId !== null) makeRoom(entries, bytes.length, change.at);
  const name = [(entries[0]?.serial ?? 0) + 1, change.at, bytes.length, change.id].join('-');
  save(join(folder, name), { bytes });
  return change;
}

/** For a change that was recorded and then not made. */
export function forget(home: Home, { agent, id }: Change): void {
  for (const entry of entriesOf(home, agent)) if (entry.id === id) rmSync(entry.file, { force: true });
}

function makeRoom(entries: Entry[], needed: number, now: number): void {
  let bytes = needed;
  const surplus = entries.filter((entry, index) => {
    bytes += entry.bytes;
    return bytes > MOST_BYTES || index + 1 >= MOST_CHANGES;
  });
  if (surplus.some(({ at }) => now - at < SAFE_MS))
    throw new Error(
      "this agent's changes of the last 3 days fill its share of data/undo/ (256 MiB or 5,000 changes)",
    );
  for (const { file } of surplus) rmSync(file, { force: true });
}
