/** The folder that a home is restored into. The new home is built within it, and changes places with the old only once it is whole. */
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { findHome, type Home } from '../../src/config/home.ts';
import { type Lock, tryLock } from '../../src/store/lock.ts';
import { ifExists, Obstacle } from '../../src/system/errors.ts';
import { syncFolder } from '../../src/system/files.ts';
import { asideAt, isRestoresOwn, STAGE } from './places.ts';

const DATA = 'data';

export class Site {
  /** Where the new home is built. */
  readonly stage: Home;
  readonly #home: Home;
  readonly #backup: string;
  readonly #isNew: boolean;
  #lock?: Lock;
  #aside?: string;

  /** `backup` is the file that is being restored, which may lie in this folder, and stays there. */
  constructor(home: Home, backup: string) {
    this.stage = findHome(join(home.root, STAGE), {});
    this.#home = home;
    this.#backup = backup;
    this.#isNew = !existsSync(home.root);
  }

  /** The names of what the folder holds, and a restore would have to move. */
  occupants(): string[] {
    const { root } = this.#home;
    const stays = (name: string): boolean =>
      isRestoresOwn(name) || name === 'lost+found' || join(root, name) === this.#backup;
    return (ifExists(() => readdirSync(root)) ?? []).filter((name) =>
      name === DATA ? !this.#hasOnlyLock() : !stays(name),
    );
  }

  /** Takes the home's lock, so that no hub starts there meanwhile, and makes an empty stage. */
  async open(): Promise<void> {
    const { root, data } = this.#home;
    mkdirSync(data, { recursive: true, mode: 0o700 });
    const { lock, holder } = await tryLock(this.#home, { kind: 'temporary', onYield: () => {} });
    if (!lock) {
      const who = holder.kind === 'hub' ? 'A hub is running on' : 'Another command is using';
      throw new Obstacle(`${who} ${root}${holder.pid ? ` (pid ${holder.pid})` : ''}. Stop it first.`);
    }
    this.#lock = lock;
    rmSync(this.stage.root, { recursive: true, force: true });
    mkdirSync(this.stage.root, { mode: 0o700 });
  }

  /** The folder that keeps what was here before. It is made when it is first asked for. */
  aside(now: number): string {
    const wanted = join(this.#home.root, asideAt(now));
    this.#aside ??= existsSync(wanted) ? mkdtempSync(`${wanted}-`) : wanted;
    mkdirSync(this.#aside, { recursive: true, mode: 0o700 });
    return this.#aside;
  }

  /** Gives the folder of what was here before, if anything was. */
  async swap(now: number): Promise<string | undefined> {
    const { root, data } = this.#home;
    // If the power fails in between, no agent's file stands here without the data that says what it has done.
    const dataLast = (names: string[]): string[] =>
      names.toSorted((a, b) => Number(a === DATA) - Number(b === DATA));
    for (const name of dataLast(this.occupants())) renameSync(join(root, name), join(this.aside(now), name));
    rmSync(data, { recursive: true, force: true });
    for (const name of dataLast(readdirSync(this.stage.root)).toReversed()) {
      if (name === basename(this.#backup) && existsSync(join(root, name)))
        renameSync(join(root, name), join(this.aside(now), name));
      renameSync(join(this.stage.root, name), join(root, name));
    }
    await syncFolder(root);
    return this.#aside;
  }

  /** After a restore that failed, this leaves the folder as it was found. */
  close(): void {
    if (!this.#lock) return;
    const { root, data } = this.#home;
    rmSync(this.stage.root, { recursive: true, force: true });
    this.#lock.release();
    if (this.#hasOnlyLock()) rmSync(data, { recursive: true });
    if (this.#isNew && readdirSync(root).length === 0) rmdirSync(root);
  }

  #hasOnlyLock(): boolean {
    const { data } = this.#home;
    const isFolder = lstatSync(data, { throwIfNoEntry: false })?.isDirectory() ?? false;
    return isFolder && readdirSync(data).every((name) => name === 'lock');
  }
}
