import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Home } from '../config/home.ts';
import { sha256 } from '../system/digest.ts';
import { codeOf, ifExists, Obstacle, propertyOf } from '../system/errors.ts';
import { parseJson } from '../system/text.ts';
import { FORMAT, refuseNewer } from './format.ts';

const identityFile = (home: Home): string => join(home.data, 'home.json');

function readIdentity(home: Home): unknown {
  const identity = parseJson(ifExists(() => readFileSync(identityFile(home), 'utf8')) ?? '');
  refuseNewer(propertyOf(identity, 'v'), home.data);
  return identity;
}

/** Makes sure that `data/` exists, is private, and was not written by a newer Arnés. */
export function openDataFolder(home: Home): void {
  readIdentity(home);
  mkdirSync(home.data, { recursive: true, mode: 0o700 });
  chmodSync(home.data, 0o700);
}

const identitySchema = z.object({ v: z.unknown(), id: z.string() });

export const knownHomeId = (home: Home): string | undefined =>
  identitySchema.safeParse(readIdentity(home)).data?.id;

/** The id that ties this home to its Redis. Only the holder of the lock may call this, since it creates the id. */
export function homeId(home: Home): string {
  const known = identitySchema.safeParse(readIdentity(home)).data;
  if (known?.v === FORMAT) return known.id;
  const id = known?.id ?? randomUUID();
  writeFileSync(`${identityFile(home)}.new`, `${JSON.stringify({ v: FORMAT, id })}\n`, { flush: true });
  renameSync(`${identityFile(home)}.new`, identityFile(home));
  return id;
}

// A socket's path may have 103 bytes on macOS and 107 on Linux. The longest name under data/ takes 18 of them.
const MAX_SOCKET_FOLDER_BYTES = 85;

/** A path to `data/` that is short enough for sockets: itself, or else a link in a private folder under /tmp. */
export function socketFolder(home: Home): string {
  if (Buffer.byteLength(home.data) <= MAX_SOCKET_FOLDER_BYTES) return home.data;
  const uid = process.getuid?.() ?? 0;
  const links = `/tmp/arnes-${uid}`;
  mkdirSync(links, { recursive: true, mode: 0o700 });
  const stats = lstatSync(links);
  if (!stats.isDirectory() || stats.uid !== uid || (stats.mode & 0o077) !== 0) {
    throw new Obstacle(
      `The home's path is too long for a socket, and ${links} is not private. Use a shorter path.`,
    );
  }
  const target = realpathSync(home.data);
  const link = join(links, sha256(target).slice(0, 16));
  try {
    symlinkSync(target, link);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  return link;
}
