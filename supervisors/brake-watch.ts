/**
 * Aborts the calls in flight when the owner halts the fleet or cancels a run. When the disk halts it they may end first,
 * so that no write is left unknown. An idle worker has nothing to watch.
 */
import { cancelledRuns, isHalted } from '../src/governance/brakes.ts';
import { diskHalt } from '../src/governance/disk-halt.ts';
import type { Claimer } from '../src/journal/lease.ts';
import { Braked } from '../src/journal/lease-errors.ts';

const LOOK_EVERY_MS = 200;

interface Watched {
  runId: string;
  abort(reason: Braked): void;
  drain(): void;
}

export class BrakeWatch {
  readonly #claimer: Claimer;
  readonly #watched = new Set<Watched>();
  #timer?: NodeJS.Timeout;
  #asking = false;

  constructor(claimer: Claimer) {
    this.#claimer = claimer;
  }

  /** Gives the function that ends the watch. */
  watch(run: Watched): () => void {
    this.#watched.add(run);
    this.#timer ??= setInterval(() => this.#look(), LOOK_EVERY_MS);
    return () => {
      this.#watched.delete(run);
      if (this.#watched.size > 0) return;
      clearInterval(this.#timer);
      this.#timer = undefined;
    };
  }

  #look(): void {
    const { redis, seesStopFile } = this.#claimer;
    // The file works even while Redis does not answer.
    if (seesStopFile?.()) this.#abort(true, []);
    if (this.#asking) return;
    this.#asking = true;
    void Promise.all([isHalted(redis), cancelledRuns(redis), diskHalt(redis)])
      .then(
        ([halted, cancelled, noRoom]) => {
          this.#abort(halted, cancelled);
          if (noRoom) for (const run of this.#watched) run.drain();
        },
        () => {},
      )
      .finally(() => {
        this.#asking = false;
      });
  }

  #abort(halted: boolean, cancelled: string[]): void {
    for (const run of this.#watched) {
      if (cancelled.includes(run.runId)) run.abort(new Braked('cancelled'));
      else if (halted) run.abort(new Braked('halted'));
    }
  }
}
