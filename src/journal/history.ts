import { setImmediate } from 'node:timers/promises';
import { duplicate, type Redis } from '../store/connection.ts';
import { keys } from '../store/keys.ts';
import { Obstacle } from '../system/errors.ts';
import { type Archive, dayOf, type Selection } from './archive.ts';
import type { JournalEvent } from './events.ts';
import { fold } from './fold.ts';
import { type Run, toRun } from './run.ts';
import { type Score, standingScores, waitingScores } from './scores.ts';
import { awaitEvents, readJournal, readWholeJournal } from './stream.ts';
import { type Summary, summaryOf } from './summary.ts';

const FOLLOW_WAIT_MS = 1000;

/** By day of the archive, each with the size that its day had. */
export type Digests<Digest> = Map<string, { size: number; value: Digest }>;

/**
 * Every run, whether Redis or the archive holds it. A journal is in the archive before it leaves Redis, so each
 * method looks in Redis first and cannot miss one that is moving.
 */
export class History {
  readonly #redis: Redis;
  readonly #archive: Archive;

  constructor(redis: Redis, archive: Archive) {
    this.#redis = redis;
    this.#archive = archive;
  }

  /** Empty if there is no such run. */
  async journal(runId: string): Promise<JournalEvent[]> {
    const held = await readWholeJournal(this.#redis, runId);
    if (held.length > 0) return held;
    for (const found of this.#archive.startingWith(runId))
      if (found.runId === runId) return found.read().events;
    return [];
  }

  async run(runId: string): Promise<Run | undefined> {
    const journal = await this.journal(runId);
    return journal.length > 0 ? toRun(fold(runId, journal)) : undefined;
  }

  /** The ids that begin with `prefix`: all of them, or at least `enough`. */
  async idsStartingWith(prefix: string, enough: number): Promise<string[]> {
    const ids = new Set((await this.#heldNewestFirst()).filter((runId) => runId.startsWith(prefix)));
    for (const { runId } of this.#archive.startingWith(prefix)) if (ids.add(runId).size >= enough) break;
    return [...ids];
  }

  /** A researcher is part of its parent's run, and is not listed. */
  async newest(limit: number, agent?: string): Promise<Run[]> {
    const runs = new Map<string, Run>();
    for (const runId of await this.#heldNewestFirst()) {
      if (runs.size >= limit) break;
      const [admitted] = await readJournal(this.#redis, runId, 1);
      if (
        admitted?.type !== 'admitted' ||
        admitted.parent ||
        (agent !== undefined && admitted.agent !== agent)
      )
        continue;
      const run = await this.run(runId);
      if (run) runs.set(runId, run);
    }
    let archived = 0;
    for (const { runId, events } of this.#archive.newestFirst(agent)) {
      const run = fold(runId, events);
      if (run.admitted.parent) continue;
      runs.set(runId, toRun(run));
      if (++archived >= limit) break;
    }
    return [...runs.values()]
      .toSorted((a, b) => Date.parse(b.admittedAt) - Date.parse(a.admittedAt))
      .slice(0, limit);
  }

  /** The figures of ended runs, researchers' too, a batch at a time. Other work gets its turn between batches. */
  async *summaries(selection: Selection): AsyncGenerator<Summary[]> {
    const held = await this.#heldSummaries(selection);
    yield [...held.values()];
    for (const { read } of this.#archive.selectedDays(selection)) {
      yield read().filter(({ runId }) => !held.has(runId));
      await setImmediate();
    }
  }

  /** What `digest` makes of each such batch. A day that is past, wholly selected and wholly archived is read once, until it grows. */
  async *digests<Digest>(
    selection: Omit<Selection, 'bookmarks'> & { now: number },
    digest: (runs: Summary[]) => Digest,
    kept: Digests<Digest>,
  ): AsyncGenerator<Digest> {
    const held = await this.#heldSummaries(selection);
    yield digest([...held.values()]);
    const heldDays = new Set([...held.values()].map(({ admittedAt }) => dayOf(admittedAt)));
    const [first, today] = [dayOf(selection.since ?? 0), dayOf(selection.now)];
    for (const { day, size, read } of this.#archive.selectedDays(selection)) {
      const isSettled = day > first && day < today && !heldDays.has(day);
      const known = isSettled ? kept.get(day) : undefined;
      const value =
        known?.size === size ? known.value : digest(read().filter(({ runId }) => !held.has(runId)));
      if (isSettled) kept.set(day, { size, value });
      yield value;
      await setImmediate();
    }
  }

  async scoresOf(runs: readonly Pick<Summary, 'runId' | 'admittedAt'>[]): Promise<Score[]> {
    const waiting = (await waitingScores(this.#redis)).filter((one) =>
      runs.some(({ runId }) => runId === one.runId),
    );
    return standingScores([...this.#archive.scoresOf(runs), ...waiting]);
  }

  /** Reports the journal each time it grows, until the run ends or the signal aborts. Returns the run as last seen. */
  async follow(
    runId: string,
    signal: AbortSignal,
    onGrowth?: (journal: JournalEvent[]) => void,
  ): Promise<Run> {
    let journal = await this.#numbered(runId);
    const waiter = duplicate(this.#redis);
    const aborted = new Promise<void>((resolve) => waiter.once('end', resolve));
    const hangUp = (): void => waiter.disconnect();
    signal.addEventListener('abort', hangUp);
    try {
      for (let reported = 0; ; ) {
        if (journal.length === 0)
          throw new Obstacle(`Run ${runId} is neither in Redis nor in this home's archive.`);
        if (journal.length > reported) onGrowth?.(journal);
        reported = journal.length;
        if (journal.at(-1)?.type === 'ended' || signal.aborted) return toRun(fold(runId, journal));
        journal = (await Promise.race([this.#longer(waiter, runId, journal), aborted])) ?? journal;
      }
    } finally {
      signal.removeEventListener('abort', hangUp);
      hangUp();
    }
  }

  async #longer(waiter: Redis, runId: string, journal: JournalEvent[]): Promise<JournalEvent[]> {
    const more = await awaitEvents(waiter, runId, journal.length, FOLLOW_WAIT_MS);
    const archived = more.length === 0 && (await waiter.exists(keys.journal(runId))) === 0;
    return archived ? this.#numbered(runId) : [...journal, ...more];
  }

  /** The events whose place in the list is their number in the stream. */
  async #numbered(runId: string): Promise<JournalEvent[]> {
    return (await this.journal(runId)).filter(({ type }) => type !== 'late_result');
  }

  async #heldSummaries({ agent, since = 0 }: Selection): Promise<Map<string, Summary>> {
    const lists = [this.#redis.zrange(keys.lingering, 0, '-1'), this.#redis.lrange(keys.ended, 0, -1)];
    const held = new Map<string, Summary>();
    for (const runId of (await Promise.all(lists)).flat()) {
      const journal = await readJournal(this.#redis, runId);
      const summary = journal.length > 0 ? summaryOf(fold(runId, journal)) : undefined;
      if (summary && summary.admittedAt >= since && (agent ?? summary.agent) === summary.agent)
        held.set(runId, summary);
    }
    return held;
  }

  #heldNewestFirst(): Promise<string[]> {
    return this.#redis.zrevrange(keys.held, 0, -1);
  }
}
