/**
 * The right to write a run's journal. Claiming a run raises its epoch, and an append needs the current one, so a
 * worker that was given up for dead can record nothing, and therefore start nothing.
 */
import { z } from 'zod';
import { insisting } from '../store/connection.ts';
import { FORMAT } from '../store/format.ts';
import { messageOf } from '../system/errors.ts';
import { type Draft, type Ending, type JournalEvent, stamp } from './events.ts';
import { allCalls, apply, fold, type RunState } from './fold.ts';
import * as scripts from './lease-scripts.ts';
import { newsOfEnd, newsOfLateResult, storedNews } from './news.ts';
import { MODE_AFTER, toRun } from './run.ts';
import { keysOf } from './run-keys.ts';
import { type Budgets, reserveArgs, type Shortage } from './spending.ts';
import type { LastRun } from './standing.ts';
import { readJournal } from './stream.ts';
import { type ThreadEntry, threadArgs } from './threads.ts';
import type { Line, Onlooker } from './turns.ts';

export type Brake = 'halted' | 'cancelled';

export class LeaseLost extends Error {
  override name = 'LeaseLost';
}

/** The owner has stopped the run. It is thrown in place of starting a call, and is the reason when one is aborted. */
export class Braked extends Error {
  override name = 'Braked';
  readonly brake: Brake;

  constructor(brake: Brake) {
    super(brake === 'halted' ? 'the fleet was halted' : 'the run was cancelled');
    this.brake = brake;
  }
}

export interface Claimer extends Onlooker {
  worker: string;
}

export interface Wanted extends Line {
  runId: string;
}

type Appended = Exclude<Draft, Draft<'admitted' | 'claimed' | 'reserved' | 'ended' | 'late_result'>>;
type Fence = Record<'runId' | 'agent' | 'epoch' | 'number' | 'event', string | number>;

const claimAnswer = z.union([
  z.enum(['not_live', 'not_its_turn']),
  z.tuple([z.number(), z.number(), z.number(), z.enum(['', 'halted', 'cancelled'])]),
]);

const commitAnswer = z.literal([0, 1, 'halted', 'cancelled', 'fleet', 'agent', 'for_now']);

export async function claim(claimer: Claimer, wanted: Wanted): Promise<Lease | 'not_live' | 'not_its_turn'> {
  const { redis, clock, worker, seesStopFile } = claimer;
  const { runId, agent } = wanted;
  const now = clock();
  const event = JSON.stringify(stamp({ type: 'claimed', worker }, now));
  const answer = claimAnswer.parse(
    await scripts.claimScript(redis, keysOf(agent, runId), {
      ...wanted,
      now,
      event,
      stopFile: Number(seesStopFile?.()),
    }),
  );
  if (typeof answer === 'string') return answer;

  const [epoch, length, overdue, brake] = answer;
  const journal = await readJournal(redis, runId, length);
  if (journal.length === 0) return 'not_live';
  return new Lease(claimer, fold(runId, journal), {
    epoch,
    length,
    overdue: overdue === 1,
    brake: brake || undefined,
  });
}

/** Each method resolves once its event is durable, and may throw `LeaseLost`. */
export class Lease {
  /** It became too late while it could not start. */
  readonly overdue: boolean;
  /** How the owner had stopped it by the time of the claim. */
  readonly brake?: Brake;
  readonly #claimer: Claimer;
  readonly #keys: ReturnType<typeof keysOf>;
  readonly #epoch: number;
  #run: RunState;
  #length: number;
  #previous: Promise<unknown> = Promise.resolve();

  constructor(
    claimer: Claimer,
    run: RunState,
    claimed: { epoch: number; length: number; overdue: boolean; brake?: Brake },
  ) {
    this.overdue = claimed.overdue;
    this.brake = claimed.brake;
    this.#claimer = claimer;
    this.#keys = keysOf(run.admitted.agent, run.runId);
    this.#epoch = claimed.epoch;
    this.#run = run;
    this.#length = claimed.length;
  }

  /** The fold of all that Redis has acknowledged. */
  get run(): RunState {
    return this.#run;
  }

  /** How many events the journal has. */
  get length(): number {
    return this.#length;
  }

  /** An intent is refused, with `Braked`, once the owner has stopped the run. */
  async append(draft: Appended): Promise<void> {
    const { redis } = this.#claimer;
    if (draft.type === 'intent') this.#heedStopFile();
    await this.#commit(draft, (fence, { at }) => {
      if (draft.type === 'intent') return scripts.intendScript(redis, this.#keys, fence);
      if (draft.type === 'suspended' || draft.type === 'parked') {
        const parkMs = draft.type === 'parked' ? draft.waitMs : '';
        return scripts.letGoScript(redis, this.#keys, { ...fence, now: at, parkMs });
      }
      const settles = 'costUsd' in draft ? draft.costUsd : draft.type === 'wrapping_up' ? 'all' : '';
      return scripts.appendScript(redis, this.#keys, { ...fence, settles });
    });
  }

  /** `draftOf` sees the run with every earlier append in it, also those of calls that have ended side by side. */
  async appendResult(draftOf: (run: RunState) => Draft<'result'>): Promise<void> {
    await this.#commit(draftOf, (fence) =>
      scripts.appendScript(this.#claimer.redis, this.#keys, { ...fence, settles: '' }),
    );
  }

  /** Sets money aside for one model call, unless a daily budget is short. @throws Braked */
  async reserve(call: { model: string; usd: number }, budgets: Budgets): Promise<Shortage | undefined> {
    this.#heedStopFile();
    return this.#commit({ type: 'reserved', ...call }, (fence, { at }) =>
      scripts.reserveScript(this.#claimer.redis, this.#keys, {
        ...fence,
        ...reserveArgs(call.usd, budgets, at),
      }),
    );
  }

  /** Commits the outcome with the news of it and its thread's turn, frees the run's place in its line, and answers its `replyTo` lists. */
  async end(ending: Ending, entry?: ThreadEntry): Promise<void> {
    await this.#commit({ type: 'ended', ...ending }, (fence, event) => {
      const run = apply(this.#run, event);
      const mode = MODE_AFTER[ending.outcome];
      const lastRun: LastRun | undefined = mode && {
        v: FORMAT,
        runId: run.runId,
        mode,
        detail: ending.detail,
        at: event.at,
      };
      return scripts.endScript(this.#claimer.redis, this.#keys, {
        ...fence,
        ...threadArgs(run.admitted, entry),
        run: JSON.stringify(toRun(run)),
        lastRun: lastRun ? JSON.stringify(lastRun) : '',
        news: storedNews(newsOfEnd(run)),
        lingersFrom: allCalls(run).some(({ result }) => result?.fault === 'unknown') ? event.at : '',
      });
    });
  }

  /** Records how a call ended after all, and tells the owner. This works even when the lease or the run is over. */
  async recordLate(tool: string, draft: Draft<'late_result'>): Promise<void> {
    const { redis, clock } = this.#claimer;
    const event = JSON.stringify(stamp(draft, clock()));
    const news = storedNews(newsOfLateResult(this.#run, tool, draft));
    await insisting(() => scripts.lateResultScript(redis, this.#keys, { event, news }));
  }

  #heedStopFile(): void {
    if (this.#claimer.seesStopFile?.()) throw new Braked('halted');
  }

  /** Events go one at a time, so that one which fails leaves no gap in the numbers of the others. */
  #commit(
    draft: Draft | ((run: RunState) => Draft),
    send: (fence: Fence, event: JournalEvent) => Promise<unknown>,
  ): Promise<Shortage | undefined> {
    const committed = this.#previous.then(async () => {
      const { runId, admitted } = this.#run;
      const event = stamp(typeof draft === 'function' ? draft(this.#run) : draft, this.#claimer.clock());
      const fence = {
        runId,
        agent: admitted.agent,
        epoch: this.#epoch,
        number: this.#length + 1,
        event: JSON.stringify(event),
      };
      const answer = commitAnswer.parse(await insisting(() => send(fence, event)).catch(whenDisconnected));
      if (answer === 0) throw new LeaseLost(`run ${runId} has moved on from epoch ${this.#epoch}`);
      if (answer === 'halted' || answer === 'cancelled') throw new Braked(answer);
      if (answer !== 1) return answer;
      this.#length++;
      this.#run = apply(this.#run, event);
      return undefined;
    });
    this.#previous = committed.catch(() => {});
    return committed;
  }
}

function whenDisconnected(error: unknown): never {
  throw /Connection is closed/.test(messageOf(error))
    ? new LeaseLost('this process has let go of Redis')
    : error;
}
