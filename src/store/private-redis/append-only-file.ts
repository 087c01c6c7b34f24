/** Repairs what a power cut does to Redis's append-only file, and tells that apart from worse damage. */
import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { ifExists, Obstacle } from '../../system/errors.ts';

const COMMAND_START = /\*\d+\r\n\$\d+\r\n[A-Za-z]+\r\n/;

const damageNote = (folder: string): string => join(folder, 'damaged');

/** However the owner then makes Redis start, it may lack acknowledged data. The note stays until the fleet has been halted for that. */
export const noteDamage = (folder: string): void => writeFileSync(damageNote(folder), '', { flush: true });
export const wasDamaged = (folder: string): boolean => existsSync(damageNote(folder));
export const forgetDamage = (folder: string): void => rmSync(damageNote(folder), { force: true });

/** The file that Redis appends to: the manifest's last, or before Redis 7 the only one. */
export function currentFile(folder: string): string {
  const parts = join(folder, 'appendonlydir');
  const manifest = ifExists(() => readFileSync(join(parts, 'appendonly.aof.manifest'), 'utf8')) ?? '';
  const last = [...manifest.matchAll(/^file (\S+) .*type i\b/gm)].at(-1)?.[1];
  return last ? join(parts, last) : join(folder, 'appendonly.aof');
}

export function endsCleanly(file: string): boolean {
  const descriptor = ifExists(() => openSync(file, 'r'));
  if (descriptor === undefined) return true;
  const { size } = fstatSync(descriptor);
  const end = Buffer.alloc(2);
  readSync(descriptor, end, 0, 2, Math.max(0, size - 2));
  closeSync(descriptor);
  return size === 0 || end.toString() === '\r\n';
}

/**
 * Cuts a torn last write off, keeps it beside the file, and returns its size. Redis syncs each write before it
 * acknowledges it, so nobody was told that this one had happened. Whole commands after the damage were acknowledged:
 * dropping them could repeat an effect, so that is left to the owner.
 */
export function cutTornTail(folder: string): number {
  const file = currentFile(folder);
  const bytes = ifExists(() => readFileSync(file)) ?? Buffer.alloc(0);
  let sound = 0;
  for (let next = commandEnd(bytes, 0); next !== undefined; next = commandEnd(bytes, sound)) sound = next;
  const tail = bytes.subarray(sound);
  if (tail.length === 0) return 0;
  if (COMMAND_START.test(tail.toString('latin1', 1))) {
    noteDamage(folder);
    throw new Obstacle(
      `${file} is damaged at byte ${sound}, and holds acknowledged data after that. It was left untouched. ` +
        'To go on without that data, halted and with unfinished runs left to your decision, stop any workers, ' +
        'copy the file, and run: ' +
        `truncate -s ${sound} '${file}'`,
    );
  }
  writeFileSync(`${file}.torn`, tail, { flush: true });
  truncateSync(file, sound);
  return tail.length;
}

/** Where the RESP array that starts at `offset` ends, if it is whole. */
function commandEnd(bytes: Buffer, offset: number): number | undefined {
  let at = offset;
  const header = (mark: string): number | undefined => {
    const match = /^(.)(\d+)\r\n/.exec(bytes.toString('latin1', at, at + 16));
    if (match?.[1] !== mark) return undefined;
    at += match[0].length;
    return Number(match[2]);
  };
  const parts = header('*');
  if (!parts) return undefined;
  for (let part = 0; part < parts; part++) {
    const length = header('$');
    if (length === undefined || bytes.toString('latin1', at + length, at + length + 2) !== '\r\n')
      return undefined;
    at += length + 2;
  }
  return at;
}
