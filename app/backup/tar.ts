/**
 * As much of tar as a backup needs, a chunk at a time. The library's own streams cannot cut a growing file short, and
 * misread a long name that holds a newline, which an agent may give a file.
 */
import { Header } from 'tar/header';

const BLOCK = 512;
const MAX_NAME_BYTES = 8192;
const FITS_A_HEADER = /^[ -~]{0,99}$/;

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export interface Entry {
  type: 'File' | 'Directory' | 'SymbolicLink';
  path: string;
  mode: number;
  mtime: Date;
  /** Of a link. Otherwise empty. */
  target: string;
  size: number;
  /** Exactly `size` bytes. A reader takes all of them before it asks for the next entry. */
  body: Chunks;
}

export class BadTar extends Error {}

const paddingOf = (size: number): number => -size & (BLOCK - 1);

function block(fields: ConstructorParameters<typeof Header>[0]): Buffer {
  const bytes = Buffer.alloc(BLOCK);
  new Header(fields).encode(bytes);
  return bytes;
}

/** GNU's way: an entry of its own, whose body is the name of the next. */
function longName(type: 'NextFileHasLongPath' | 'NextFileHasLongLinkpath', name: string): Buffer[] {
  if (FITS_A_HEADER.test(name)) return [];
  const body = Buffer.from(`${name}\0`);
  return [
    block({ type, path: '././@LongLink', size: body.length }),
    body,
    Buffer.alloc(paddingOf(body.length)),
  ];
}

const shortName = (name: string): string => (FITS_A_HEADER.test(name) ? name : 'long-name');

export async function* tarOf({ type, path, mode, mtime, target, size, body }: Entry): AsyncGenerator<Buffer> {
  yield Buffer.concat([
    ...longName('NextFileHasLongPath', path),
    ...longName('NextFileHasLongLinkpath', target),
    block({ type, path: shortName(path), linkpath: shortName(target), mode, mtime, size, uid: 0, gid: 0 }),
  ]);
  yield* body;
  yield Buffer.alloc(paddingOf(size));
}

export const END_OF_TAR = Buffer.alloc(2 * BLOCK);

export async function whole(chunks: Chunks): Promise<Buffer> {
  const all: Buffer[] = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

/** It reads its source to the very end, so that a checksum there is checked. @throws BadTar */
export async function* entriesOf(source: AsyncIterable<Buffer>): AsyncGenerator<Entry> {
  const chunks = source[Symbol.asyncIterator]();
  let rest: Buffer = Buffer.alloc(0);
  async function* take(bytes: number): AsyncGenerator<Buffer> {
    for (let left = bytes; left > 0; ) {
      if (rest.length === 0) {
        const next = await chunks.next();
        if (next.done) throw new BadTar('it ends too soon');
        rest = next.value;
      }
      const part = rest.subarray(0, left);
      rest = rest.subarray(part.length);
      left -= part.length;
      yield part;
    }
  }

  try {
    for (let long: Partial<Pick<Entry, 'path' | 'target'>> = {}; ; ) {
      const header = new Header(await whole(take(BLOCK)));
      if (header.nullBlock) break;
      if (!header.cksumValid) throw new BadTar('an entry has no sound header');
      const { type, path = '', linkpath: target = '', mode = 0, mtime = new Date(0), size = 0 } = header;
      if (type === 'File' || type === 'Directory' || type === 'SymbolicLink') {
        yield { type, path, target, mode, mtime, size, body: take(size), ...long };
        long = {};
      } else if (type.startsWith('NextFileHasLong') && size <= MAX_NAME_BYTES) {
        const name = (await whole(take(size))).toString('utf8', 0, size - 1);
        long[type === 'NextFileHasLongPath' ? 'path' : 'target'] = name;
      } else throw new BadTar(`it holds an entry of the kind ${type}`);
      await whole(take(paddingOf(size)));
    }
    while (!(await chunks.next()).done);
  } finally {
    await chunks.return?.();
  }
}
