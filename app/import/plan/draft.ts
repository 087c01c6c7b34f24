/** What an import is going to add to a home. Nothing is written until all of it is known. */
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../../src/config/home.ts';

/** A text of the import's making, or a file of the source as it is. */
export type Content = ({ text: string } | { from: string }) & { mode?: number };

export interface Setting {
  path: string[];
  value: unknown;
}

export class Draft {
  /** By their paths in the home. */
  readonly files = new Map<string, Content>();
  settings: Setting[] = [];
  secrets = new Map<string, string>();
  readonly #home: Home;

  constructor(home: Home) {
    this.#home = home;
  }

  /** In the home, or in this draft. A link that leads nowhere counts. */
  has(path: string): boolean {
    try {
      return (
        this.files.has(path) ||
        lstatSync(join(this.#home.root, path), { throwIfNoEntry: false }) !== undefined
      );
    } catch {
      return true;
    }
  }

  /** A file that is there stays as it is. */
  add(path: string, content: Content): void {
    if (!this.has(path)) this.files.set(path, content);
  }

  isSet(...path: string[]): boolean {
    return this.settings.some((one) => one.path.join('\n') === path.join('\n'));
  }

  set(path: string[], value: unknown): void {
    if (!this.isSet(...path)) this.settings.push({ path, value });
  }

  /** The settings and secrets that `make` adds are taken back unless its result is wanted. */
  attempt<Value>(make: () => Value, isWanted: (value: Value) => boolean): Value {
    const [settings, secrets] = [[...this.settings], new Map(this.secrets)];
    const value = make();
    if (!isWanted(value)) [this.settings, this.secrets] = [settings, secrets];
    return value;
  }
}
