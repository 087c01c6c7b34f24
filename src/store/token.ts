/** `data/token`, the secret that opens the hub's HTTP server. */
import { randomBytes } from 'node:crypto';
import { chmodSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../config/home.ts';
import { ifExists } from '../system/errors.ts';

const SOUND = /^[\x21-\x7e]{16,1024}$/;

export const tokenFile = (home: Home): string => join(home.data, 'token');

const contents = (home: Home): string | undefined =>
  ifExists(() => readFileSync(tokenFile(home), 'utf8'))?.trim();

/** A file that is empty or damaged holds no token. */
export function readToken(home: Home): string | undefined {
  const token = contents(home);
  return token !== undefined && SOUND.test(token) ? token : undefined;
}

/** Makes one if there is none. Only the holder of the lock may call this. */
export function ensureToken(home: Home, warn: (message: string) => void): string {
  const file = tokenFile(home);
  const known = readToken(home);
  if (known !== undefined) {
    chmodSync(file, 0o600);
    return known;
  }
  if (contents(home) !== undefined)
    warn(`${file} was empty or damaged, and now holds a new token. Browsers must log in again.`);
  const token = randomBytes(32).toString('hex');
  rmSync(`${file}.new`, { force: true });
  writeFileSync(`${file}.new`, token, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
  return token;
}
