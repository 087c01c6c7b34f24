/**
 * The right to write a run's journal. Claiming a run raises its epoch, and an append needs the current one, so a
 * worker that was given up for dead can record nothing, and therefore start nothing.
 */
import { z } from 'zod';
import { insisting } from '../store/connection.ts';
import { keys } from '../store/keys.ts';
import { messageOf } from '../system/errors.ts';
import { auditOf } from './audit-entry.ts';
import { type Draft, type Ending, type JournalEvent, stamp } from './events.ts';
import { apply, fold } from './fold.ts';
import { askArgs, type Bequest, endArgs, intentArgs } from './lease-args.ts';
import { Barred, type Brake, Braked, LeaseLost } from './lease-errors.ts';
import * as scripts from './lease-scripts.ts';
import { newsOfLateResult, storedNews } from './news.ts';
import { keysOf } from './run-keys.ts';
import type { RunState } from './run-state.ts';
import { type Budgets, reserveArgs, type Shortage } from './spending.ts';
import { readJournal, storedEvent } from './stream.ts';
import type { Line, Onlooker } from './turns.ts';

export interface Claimer extends Onlooker {
  worker: string;
}

export interface Wanted extends Line {
  runId: string;
}

type Appended = Exclude<Draft, Draft<'admitted' | 'claimed' | 'reserved' | 'ended' | 'late_result'>>;
type Fence = Record<'runId' | 'agent' | 'epoch' | 'number' | 'event' | 'audit', string | number | Buffer>;

const claimAnswer = z.union([
  z.enum(['not_live', 'not_its_turn']),
  z.tuple([z.number(), z.number(), z.number(), z.enum(['', 'halted', 'cancelled'])]),
]);

const commitAnswer = z.literal([
  0,
  1,
  'halted',
  'cancelled',
  'revoked',
  'unapproved',
  'fleet',
  'agent',
  'for_now',
]);

export async function claim(claimer: Claimer, wanted: Wanted): Promise<Lease | 'not_live' | 'not_its_turn'> {
  const { redis, clock, worker, seesStopFile } = claimer;
  const { runId, agent } = wanted;
  const now = clock();
  const event = JSON.stringify(stamp({ type: 'claimed', worker }, now));
  const args = { ...wanted, now, event, stopFile: Number(seesStopFile?.()) };
  return leaseFrom(await scripts.claimScript(redis, keysOf(agent, runId), args), claimer, runId);
}

async function leaseFrom(
  reply: unknown,
  claimer: Claimer,
  runId: string,
): Promise<Lease | 'not_live' | 'not_its_turn'> {
  const answer = claimAnswer.parse(reply);
  if (typeof answer === 'string') return answer;

  const [epoch, length, overdue, brake] = answer;
  const journal = await readJournal(claimer.redis, runId, length);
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

  /** An intent or a question is refused, with `Braked`, once the owner has stopped the run. An intent may also be `Barred`. */
  async append(draft: Appended): Promise<void> {
    const { redis } = this.#claimer;
    if (draft.type === 'intent') this.#heedStopFile();
    await this.#commit(draft, (fence, event) => {
      if (draft.type === 'intent')
        return scripts.intendScript(redis, this.#keys, { ...fence, ...intentArgs(this.#run, draft) });
      if (event.type === 'asked')
        return scripts.askScript(redis, this.#keys, { ...fence, ...askArgs(this.#run, event) });
      if (draft.type === 'suspended' || draft.type === 'parked') {
        const parkMs = draft.type === 'parked' ? draft.waitMs : '';
        return scripts.letGoScript(redis, this.#keys, { ...fence, now: event.at, parkMs });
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

  /** Commits the outcome with the news of it and its bequest, frees the run's place in its line, and answers its `replyTo` lists. */
  async end(ending: Ending, bequest: Bequest = {}): Promise<void> {
    const { redis } = this.#claimer;
    await this.#commit({ type: 'ended', ...ending }, (fence, event) =>
      this.#run.admitted.parent
        ? scripts.endResearcherScript(redis, this.#keys, fence)
        : scripts.endScript(redis, this.#keys, { ...fence, ...endArgs(apply(this.#run, event), bequest) }),
    );
  }

  /** Claims one of this run's researchers, and admits it first if it is new. One that has ended is given as it ended. */
  async claimResearcher(runId: string, admitted?: Draft<'admitted'>): Promise<Lease | RunState | undefined> {
    const { redis, clock, worker } = this.#claimer;
    const [{ agent }, now] = [this.#run.admitted, clock()];
    const json = (draft: Draft): string => JSON.stringify(stamp(draft, now));
    const reply = await insisting(() =>
      scripts.claimResearcherScript(
        redis,
        { ...keysOf(agent, runId), parentLive: keys.live(this.#run.runId) },
        {
          runId,
          agent,
          now,
          parentEpoch: this.#epoch,
          admitted: admitted ? json(admitted) : '',
          event: json({ type: 'claimed', worker }),
        },
      ),
    ).catch(whenDisconnected);
    const lease = await leaseFrom(reply, this.#claimer, runId);
    if (lease === 'not_its_turn') throw this.#lost();
    if (lease !== 'not_live') return lease;
    const journal = await readJournal(redis, runId);
    return journal.length > 0 ? fold(runId, journal) : undefined;
  }

  /** Records how a call ended after all, and tells the owner. This works even when the lease or the run is over. */
  async recordLate(tool: string, draft: Draft<'late_result'>): Promise<void> {
    const { redis, clock } = this.#claimer;
    const event = JSON.stringify(stamp(draft, clock()));
    const news = storedNews(newsOfLateResult(this.#run, tool, draft));
    await insisting(() => scripts.lateResultScript(redis, this.#keys, { event, news }));
  }

  #lost(): LeaseLost {
    return new LeaseLost(`run ${this.#run.runId} has moved on from epoch ${this.#epoch}`);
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
        event: storedEvent(event),
        audit: auditOf(this.#run, event),
      };
      const answer = commitAnswer.parse(await insisting(() => send(fence, event)).catch(whenDisconnected));
      if (answer === 0) throw this.#lost();
      if (answer === 'revoked' || answer === 'unapproved') throw new Barred(answer);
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
