/** Records each change to the files that say what agents may do, also one that was made while nothing was running. */
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { z } from 'zod';
import type { Home } from '../../config/home.ts';
import { Shelf } from '../../config/shelf.ts';
import { stampOf } from '../../config/text-file.ts';
import { audited, storedEntry } from '../../journal/audit-entry.ts';
import { type Redis, script } from '../../store/connection.ts';
import { FORMAT } from '../../store/format.ts';
import { keys } from '../../store/keys.ts';
import { sha256 } from '../../system/digest.ts';
import { ifExists } from '../../system/errors.ts';
import { parseJson } from '../../system/text.ts';

const seenSchema = z.object({ files: z.record(z.string(), z.string()) });

const recordScript = script(
  ['auditedFiles', 'audit'],
  ['from', 'to', 'entry'],
  `
  if (redis.call('GET', key.auditedFiles) or '') ~= arg.from then return end
  redis.call('SET', key.auditedFiles, arg.to)
  ${audited('arg.entry')}`,
);

export class ConfigurationWatch {
  readonly #home: Home;
  readonly #shelf: Shelf;
  #stamps?: string;

  constructor(home: Home) {
    this.#home = home;
    this.#shelf = new Shelf(home);
  }

  /** While no file's stamp changes, this reads nothing and sends nothing. */
  async look(redis: Redis, now: number): Promise<void> {
    const stamped = this.#paths().flatMap((path) => {
      const stamp = stampOf(path);
      return stamp === undefined ? [] : { path, stamp };
    });
    const stamps = JSON.stringify(stamped);
    if (stamps === this.#stamps) return;

    const files = Object.fromEntries(
      stamped.map((one) => [relative(this.#home.root, one.path), this.#digestOf(one)]),
    );
    const from = (await redis.get(keys.auditedFiles)) ?? '';
    const detail = differences(seenSchema.safeParse(parseJson(from)).data?.files ?? {}, files);
    const entry = storedEntry({ at: now, type: 'configuration', detail });
    if (detail) await recordScript(redis, keys, { from, to: JSON.stringify({ v: FORMAT, files }), entry });
    this.#stamps = stamps;
  }

  #paths(): string[] {
    const { settings, secrets, agents, personas, tools } = this.#home;
    const within = (folder: string, wanted: RegExp): string[] =>
      (ifExists(() => readdirSync(folder)) ?? [])
        .filter((file) => wanted.test(file))
        .map((file) => join(folder, file));
    return [
      settings,
      secrets,
      ...within(agents, /^[^.].*\.md$/i),
      ...within(personas, /^[^.].*\.md$/i),
      ...within(tools, /^[^.].*\.m?[jt]s$/),
      ...this.#shelf.files(),
    ];
  }

  /** A digest of `.env` would let someone try guesses at a password, so that file is known by its stamp. */
  #digestOf({ path, stamp }: { path: string; stamp: string }): string {
    try {
      return sha256(path === this.#home.secrets ? stamp : readFileSync(path)).slice(0, 12);
    } catch {
      return 'unreadable';
    }
  }
}

function differences(before: Record<string, string>, after: Record<string, string>): string {
  const changed = Object.entries(after)
    .filter(([file, digest]) => before[file] !== digest)
    .map(([file, digest]) => `${file in before ? 'changed' : 'added'} ${file} (${digest})`);
  const removed = Object.keys(before).filter((file) => !(file in after));
  return [...changed, ...removed.map((file) => `removed ${file}`)].join(', ');
}
