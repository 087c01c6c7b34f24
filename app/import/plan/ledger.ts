/** What earlier imports have done to a home, so that another neither doubles it nor undoes the owner's changes. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Home } from '../../../src/config/home.ts';
import { decode, plain } from '../../../src/connectors/files/text.ts';
import { FORMAT, refuseNewer } from '../../../src/store/format.ts';
import { ifExists, Obstacle, propertyOf } from '../../../src/system/errors.ts';
import { parseJson } from '../../../src/system/text.ts';

export const LEDGER = 'imported.json';

const stored = z.object({
  /** For each kind of thing, the name that each was given here, by its key in the source. */
  names: z.record(z.string(), z.record(z.string(), z.string())),
  /** What is brought in only once. */
  done: z.array(z.string()),
});

export type Kind = 'agent' | 'model' | 'server' | 'chat' | 'secret' | 'persona' | 'skill' | 'folder';

export class Ledger {
  readonly #names: Map<string, Map<string, string>>;
  readonly #done: ReadonlySet<string>;
  readonly #doing = new Set<string>();

  constructor(home: Home) {
    const path = join(home.root, LEDGER);
    const bytes = ifExists(() => readFileSync(path));
    const text = bytes && decode(bytes);
    const json = bytes ? text && parseJson(plain(text)) : { names: {}, done: [] };
    refuseNewer(propertyOf(json, 'v'), path);
    const { data } = stored.safeParse(json);
    if (!data)
      throw new Obstacle(
        `${path} is damaged. Delete it and import again: agents are known by their first comment too.`,
      );
    this.#names = new Map(
      Object.entries(data.names).map(([kind, names]) => [kind, new Map(Object.entries(names))]),
    );
    this.#done = new Set(data.done);
  }

  /** The name that it was given before; or else `wanted`, with a number if that is taken. */
  name(kind: Kind, key: string, wanted: string, isTaken: (name: string) => boolean): string {
    const names = this.#of(kind);
    const given = new Set([...names.values()].map((name) => name.toLowerCase()));
    let name = names.get(key);
    for (let number = 1; name === undefined; number++) {
      const candidate = number === 1 ? wanted : `${wanted}-${number}`;
      if (!given.has(candidate.toLowerCase()) && !isTaken(candidate)) name = candidate;
    }
    names.set(key, name);
    return name;
  }

  known(kind: Kind, key: string): string | undefined {
    return this.#of(kind).get(key);
  }

  rename(kind: Kind, key: string, name: string): void {
    this.#of(kind).set(key, name);
  }

  isDone(key: string): boolean {
    return this.#done.has(key);
  }

  /** Whether this is the first time that it is asked for, in any import. */
  isFirst(key: string): boolean {
    if (this.#done.has(key) || this.#doing.has(key)) return false;
    this.#doing.add(key);
    return true;
  }

  /** The names are stored before anything is written under them, and what was done only when it is. */
  text(moment: 'before' | 'after'): string {
    const names = Object.fromEntries(
      [...this.#names].flatMap(([kind, all]) => (all.size > 0 ? [[kind, Object.fromEntries(all)]] : [])),
    );
    const done = [...this.#done, ...(moment === 'after' ? this.#doing : [])];
    return `${JSON.stringify({ v: FORMAT, names, done }, null, 2)}\n`;
  }

  #of(kind: Kind): Map<string, string> {
    const names = this.#names.get(kind) ?? new Map<string, string>();
    this.#names.set(kind, names);
    return names;
  }
}
