/** The file that a backup is: a gzipped tar that begins with a label and ends with a seal. docs/backup.md has its layout. */
import { createHash, type Hash } from 'node:crypto';
import { closeSync, createReadStream, createWriteStream, openSync, readSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip, gzipSync } from 'node:zlib';
import { z } from 'zod';
import { FORMAT, refuseNewer } from '../../src/store/format.ts';
import { codeOf, messageOf, Obstacle, propertyOf } from '../../src/system/errors.ts';
import { parseJson } from '../../src/system/text.ts';
import { BadTar, END_OF_TAR, type Entry, entriesOf, tarOf, whole } from './tar.ts';

/** The version of the file's own layout. Every later Arnés reads this one. */
const LAYOUT = 1;

const LABEL = 'arnes-backup.json';
const SEAL = 'seal.json';
const MAX_NOTE_BYTES = 64 * 1024;

/** A gzip header, and that of a block that is stored as it is, stand before the label's name. */
const LABEL_AT_BYTE = 15;

const labelSchema = z.object({ takenAt: z.number(), host: z.string(), home: z.string() });

export type Label = z.infer<typeof labelSchema>;

export function textEntry(path: string, text: string, at: number): Entry {
  const body = Buffer.from(text);
  return {
    type: 'File',
    path,
    mode: 0o600,
    mtime: new Date(at),
    target: '',
    size: body.length,
    body: [body],
  };
}

/** The same entry, which adds itself to the hash as it is read. */
function hashed(entry: Entry, hash: Hash): Entry {
  const { type, path, mode, target, size } = entry;
  hash.update(JSON.stringify([type, path, mode, target, size]));
  async function* body(): AsyncGenerator<Buffer> {
    for await (const chunk of entry.body) {
      hash.update(chunk);
      yield chunk;
    }
  }
  return { ...entry, body: body() };
}

/** Resolves once the file, which must be new, is on disk. Only its owner may read it. */
export async function writeBackupFile(
  path: string,
  label: Label,
  entries: AsyncIterable<Entry>,
  signal?: AbortSignal,
): Promise<void> {
  const hash = createHash('sha256');
  const note = (name: string, value: object) => textEntry(name, `${JSON.stringify(value)}\n`, label.takenAt);
  const start = await whole(tarOf(hashed(note(LABEL, { layout: LAYOUT, v: FORMAT, ...label }), hash)));
  async function* rest(): AsyncGenerator<Buffer> {
    for await (const entry of entries) yield* tarOf(hashed(entry, hash));
    yield* tarOf(note(SEAL, { sha256: hash.digest('hex') }));
    yield END_OF_TAR;
  }
  const file = createWriteStream(path, { flags: 'wx', mode: 0o600, flush: true });
  // The label is not compressed, so a backup is known by its first bytes.
  file.write(gzipSync(start, { level: 0 }));
  await pipeline(rest, createGzip({ level: 3, chunkSize: 64 * 1024 }), file, { signal });
}

export const beginsBackup = (bytes: Buffer): boolean =>
  bytes[0] === 0x1f && bytes.toString('latin1', LABEL_AT_BYTE, LABEL_AT_BYTE + LABEL.length) === LABEL;

export function isBackupFile(path: string): boolean {
  const [descriptor, start] = [openSync(path, 'r'), Buffer.alloc(LABEL_AT_BYTE + LABEL.length)];
  try {
    readSync(descriptor, start);
  } finally {
    closeSync(descriptor);
  }
  return beginsBackup(start);
}

/** Hands over each entry between the label and the seal. They can be trusted only once this has resolved. */
export async function readBackupFile(path: string, take: (entry: Entry) => Promise<void>): Promise<Label> {
  if (!isBackupFile(path)) throw new Obstacle(`${path} is not a backup that \`arnes backup\` wrote.`);
  const [hash, gunzip] = [createHash('sha256'), createGunzip({ chunkSize: 64 * 1024 })];
  // An error of either stream also reaches whoever reads the second.
  pipeline(createReadStream(path), gunzip).catch(() => {});
  let [label, seal]: [Label?, unknown?] = [];
  try {
    for await (const entry of entriesOf(gunzip)) {
      if (seal !== undefined) throw new BadTar('something follows its seal');
      if (label === undefined) label = parseLabel(await noteIn(hashed(entry, hash)), path);
      else if (entry.path === SEAL) seal = await noteIn(entry);
      else await take(hashed(entry, hash));
    }
    if (!label || propertyOf(seal, 'sha256') !== hash.digest('hex'))
      throw new BadTar('its contents do not have the checksum that it was sealed with');
    return label;
  } catch (error) {
    const code = codeOf(error) ?? '';
    if (!(error instanceof BadTar) && !code.startsWith('Z_')) throw error;
    const fault = code === 'Z_BUF_ERROR' ? 'is cut short' : `is damaged: ${messageOf(error)}`;
    throw new Obstacle(`${path} ${fault}. Copy it again, or use another backup.`);
  }
}

async function noteIn({ path, size, body }: Entry): Promise<unknown> {
  const note = size <= MAX_NOTE_BYTES ? parseJson((await whole(body)).toString()) : undefined;
  if (note === undefined) throw new BadTar(`its ${path} cannot be read`);
  return note;
}

function parseLabel(note: unknown, path: string): Label {
  const layout = Number(propertyOf(note, 'layout'));
  if (layout > LAYOUT)
    throw new Obstacle(
      `${path} has layout ${layout}, and this version of Arnés reads up to ${LAYOUT}. Upgrade Arnés.`,
    );
  refuseNewer(propertyOf(note, 'v'), path);
  const label = labelSchema.safeParse(note).data;
  if (!label) throw new BadTar(`its ${LABEL} cannot be read`);
  return label;
}
