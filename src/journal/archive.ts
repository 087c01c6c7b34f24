import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../config/duration.ts';
import { iso } from '../system/clock.ts';
import { ifExists } from '../system/errors.ts';
import { ArchiveDay, DamagedLine, type Journal } from './archive-day.ts';

const dayOf = (at: number): string => iso(at).slice(0, 10);

/** Ended journals under `data/runs/`, filed by the UTC day of their admission. */
export class Archive {
  readonly #folder: string;
  #lastWritten?: { name: string; day: ArchiveDay };

  constructor(folder: string) {
    this.#folder = folder;
  }

  async add(journals: Journal[]): Promise<void> {
    mkdirSync(this.#folder, { recursive: true });
    const dayOfJournal = ({ events }: Journal): string => dayOf(events[0]?.at ?? 0);
    for (const name of new Set(journals.map(dayOfJournal))) {
      if (this.#lastWritten?.name !== name) this.#lastWritten = { name, day: this.#day(name) };
      await this.#lastWritten.day.append(journals.filter((journal) => dayOfJournal(journal) === name));
    }
  }

  /** The runs whose id begins so, newest day first. Each journal is read when it is asked for. */
  *startingWith(prefix: string): Generator<{ runId: string; read(): Journal }> {
    for (const day of this.#days().map((name) => this.#day(name))) {
      for (const entry of day.startingWith(prefix)) yield { runId: entry.runId, read: () => day.read(entry) };
    }
  }

  /** A damaged line is passed over, so that it hides no other run. Asking for its run names the damage. */
  *newestFirst(agent?: string): Generator<Journal> {
    for (const day of this.#days().map((name) => this.#day(name))) {
      const entries = day.entries().filter((entry) => agent === undefined || entry.agent === agent);
      for (const entry of entries.toReversed().toSorted((a, b) => b.admittedAt - a.admittedAt)) {
        try {
          yield day.read(entry);
        } catch (error) {
          if (!(error instanceof DamagedLine)) throw error;
        }
      }
    }
  }

  /**
   * Removes the days that are older than `keepMs`. As many days as that spans are kept whatever their dates, so a
   * clock that jumps years ahead cannot empty the archive.
   */
  prune(now: number, keepMs: number): void {
    const surplus = this.#days().slice(Math.ceil(keepMs / DAY) + 1);
    for (const day of surplus.filter((name) => Date.parse(name) + DAY <= now - keepMs)) {
      for (const extension of ['index', 'jsonl'])
        rmSync(join(this.#folder, `${day}.${extension}`), { force: true });
    }
  }

  #day(name: string): ArchiveDay {
    return new ArchiveDay(join(this.#folder, name));
  }

  /** Newest first. */
  #days(): string[] {
    const files = ifExists(() => readdirSync(this.#folder)) ?? [];
    return files
      .flatMap((file) => /^(\d{4}-\d\d-\d\d)\.jsonl$/.exec(file)?.[1] ?? [])
      .toSorted()
      .toReversed();
  }
}
