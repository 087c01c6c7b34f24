import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../config/duration.ts';
import { iso } from '../system/clock.ts';
import { ifExists } from '../system/errors.ts';
import { ArchiveDay, DamagedLine, type Journal } from './archive-day.ts';
import { endOf } from './archive-index.ts';
import { filedScores, fileScores, type Score } from './scores.ts';
import type { Summary } from './summary.ts';

export const dayOf = (at: number): string => iso(at).slice(0, 10);

export interface Selection {
  agent?: string;
  /** Of their admission. */
  since?: number;
  /** How far each day has been read. Reading moves it on, so the next time gives only what is new. */
  bookmarks?: Map<string, number>;
}

interface SelectedDay {
  day: string;
  /** The bytes of its lines, which only grow. */
  size: number;
  read(this: void): Summary[];
}

/** Ended journals under `data/runs/`, filed by the UTC day of their admission. */
export class Archive {
  readonly #folder: string;
  #lastWritten?: { name: string; day: ArchiveDay };

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Gives the bytes that it wrote. */
  async add(journals: Journal[]): Promise<number> {
    let bytes = 0;
    mkdirSync(this.#folder, { recursive: true });
    const dayOfJournal = ({ events }: Journal): string => dayOf(events[0]?.at ?? 0);
    for (const name of new Set(journals.map(dayOfJournal))) {
      if (this.#lastWritten?.name !== name) this.#lastWritten = { name, day: this.#day(name) };
      bytes += await this.#lastWritten.day.append(
        journals.filter((journal) => dayOfJournal(journal) === name),
      );
    }
    return bytes;
  }

  /** The runs whose id begins so, newest day first. Each journal is read when it is asked for. */
  *startingWith(prefix: string): Generator<{ runId: string; read(): Journal }> {
    for (const day of this.days().map((name) => this.#day(name))) {
      for (const entry of day.startingWith(prefix)) yield { runId: entry.runId, read: () => day.read(entry) };
    }
  }

  /** A damaged line is passed over, so that it hides no other run. Asking for its run names the damage. */
  *newestFirst(agent?: string): Generator<Journal> {
    for (const day of this.days().map((name) => this.#day(name))) {
      const entries = day.entries(agent);
      for (const entry of entries.toReversed().toSorted((a, b) => b.admittedAt - a.admittedAt)) {
        try {
          yield day.read(entry);
        } catch (error) {
          if (!(error instanceof DamagedLine)) throw error;
        }
      }
    }
  }

  /** Newest first. A day's summaries are read when they are asked for. */
  *selectedDays({ agent, since = 0, bookmarks }: Selection): Generator<SelectedDay> {
    for (const name of this.days().filter((one) => one >= dayOf(since))) {
      const [day, from] = [this.#day(name), bookmarks?.get(name) ?? 0];
      const read = (): Summary[] => {
        const entries = day.entries(agent);
        bookmarks?.set(name, endOf(entries.at(-1)));
        return entries
          .filter(({ admittedAt, offset }) => admittedAt >= since && offset >= from)
          .map((entry) => day.summary(entry))
          .filter((summary) => summary !== undefined);
      };
      const { size } = day;
      if (size !== from) yield { day: name, size, read };
    }
  }

  async addScores(scores: Score[]): Promise<void> {
    mkdirSync(this.#folder, { recursive: true });
    for (const day of new Set(scores.map(({ admittedAt }) => dayOf(admittedAt))))
      await fileScores(
        this.#scoresFile(day),
        scores.filter(({ admittedAt }) => dayOf(admittedAt) === day),
      );
  }

  /** In the order in which each run's were given. */
  scoresOf(runs: readonly Pick<Summary, 'runId' | 'admittedAt'>[]): Score[] {
    const wanted = new Set(runs.map(({ runId }) => runId));
    const days = new Set(runs.map(({ admittedAt }) => Math.floor(admittedAt / DAY)));
    return [...days].flatMap((day) =>
      filedScores(this.#scoresFile(dayOf(day * DAY)), (runId) => wanted.has(runId)),
    );
  }

  /** Writes what that day's index lacks. Readers do without, but slowly. */
  async reindex(day: string): Promise<void> {
    await this.#day(day).repair();
  }

  /**
   * Removes the days that are older than `keepMs`. As many days as that spans are kept whatever their dates, so a
   * clock that jumps years ahead cannot empty the archive.
   */
  prune(now: number, keepMs: number): void {
    const surplus = this.days().slice(Math.ceil(keepMs / DAY) + 1);
    for (const day of surplus.filter((name) => Date.parse(name) + DAY <= now - keepMs)) {
      for (const extension of ['index', 'scores', 'jsonl'])
        rmSync(join(this.#folder, `${day}.${extension}`), { force: true });
    }
  }

  #day(name: string): ArchiveDay {
    return new ArchiveDay(join(this.#folder, name));
  }

  #scoresFile(day: string): string {
    return join(this.#folder, `${day}.scores`);
  }

  /** Newest first. */
  days(): string[] {
    const files = ifExists(() => readdirSync(this.#folder)) ?? [];
    return files
      .flatMap((file) => /^(\d{4}-\d\d-\d\d)\.jsonl$/.exec(file)?.[1] ?? [])
      .toSorted()
      .toReversed();
  }
}
