import { SECOND } from '../../src/config/duration.ts';
import { stopwatch } from '../../src/system/clock.ts';
import { pause } from '../../src/system/timing.ts';

/** Telegram takes a message a second in a chat, and 20 a minute in a group, whose numbers are negative. */
const gapMs = (chatId: number): number => (chatId < 0 ? 3 * SECOND : SECOND);

export const NO_TURN = "the chat's rate made it wait, and its turn had not come";

export interface Time {
  elapsedMs(): number;
  wait(ms: number, signal: AbortSignal): Promise<void>;
}

/** Keeps each chat within its rate, however many destinations are topics of it. */
export class Pace {
  readonly #time: Time;
  readonly #freeAt = new Map<number, number>();

  constructor(time: Time = { elapsedMs: stopwatch(), wait: pause }) {
    this.#time = time;
  }

  /** Waits for the chat and takes it. False if the signal came first. */
  async turn(chatId: number, signal: AbortSignal): Promise<boolean> {
    while (this.#leftMs(chatId) > 0 && !signal.aborted) await this.#time.wait(this.#leftMs(chatId), signal);
    if (signal.aborted) return false;
    this.rest(chatId);
    return true;
  }

  /** Never shortens a wait. Gives the one that now stands. */
  rest(chatId: number, ms = gapMs(chatId)): number {
    const restMs = Math.max(ms, this.#leftMs(chatId));
    this.#freeAt.set(chatId, this.#time.elapsedMs() + restMs);
    return restMs;
  }

  #leftMs(chatId: number): number {
    return (this.#freeAt.get(chatId) ?? 0) - this.#time.elapsedMs();
  }
}
