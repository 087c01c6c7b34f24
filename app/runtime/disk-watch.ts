/** Halts the fleet before its disk is full, and lets it go on when there is room again. */
import { SECOND } from '../../src/config/duration.ts';
import {
  diskHalt,
  haltForRoom,
  liftDiskHalt,
  type Shortfall,
  shortfallOf,
} from '../../src/governance/disk-halt.ts';
import type { Redis } from '../../src/store/connection.ts';
import { hasReserve, makeReserve, makeRoom, takesWrites } from '../../src/store/reserve.ts';
import { roomOf } from '../../src/store/room.ts';
import { stopwatch } from '../../src/system/clock.ts';
import { repeat, type Service, Services } from '../../src/system/service.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import { phrasesFor } from '../../supervisors/alerts/phrases.ts';
import type { Setup } from '../operations/fleet.ts';
import type { Pace } from '../telegram/pace.ts';
import { type Bulletin, bulletin } from './bulletin.ts';

const LOOK_EVERY_MS = 2 * SECOND;

/** To try for the reserve may use up the last of a quota, so that is done seldom. */
const RESERVE_EVERY_MS = 30 * SECOND;

export class DiskWatch {
  /** As it was last recorded. */
  isFull = false;
  readonly #setup: Setup;
  readonly #redis: Redis;
  readonly #pace: Pace;
  #reserve?: { fitted: boolean; age(): number };
  #stopped?: Bulletin;

  constructor(setup: Setup, redis: Redis, pace: Pace) {
    this.#setup = setup;
    this.#redis = redis;
    this.#pace = pace;
  }

  /** By the time that this resolves, a disk that is short of room has halted the fleet. */
  start(): Promise<Service> {
    return Services.start(async (services) => {
      const onError = logFailure(this.#setup.log, 'watching the disk');
      this.isFull = (await diskHalt(this.#redis)) !== undefined;
      // The floor may have been changed since the halt was recorded.
      await this.#look({ anew: true }).catch(onError);
      // Two loops, since the first waits for a Redis that is away.
      services.add(repeat(LOOK_EVERY_MS, () => this.#look(), onError, 0));
      if (this.#setup.settings.redis === undefined)
        services.add(repeat(LOOK_EVERY_MS, () => this.#tellIfRedisHasNoRoom(), onError, 0));
      return {};
    });
  }

  async #look({ anew = false } = {}): Promise<void> {
    const { home, clock } = this.#setup;
    const short = this.#shortfall();
    if (short && (anew || !this.isFull)) {
      makeRoom(home);
      await haltForRoom(this.#redis, short, clock());
    }
    if (!short && this.isFull) await liftDiskHalt(this.#redis, clock());
    this.isFull = short !== undefined;
  }

  #shortfall(): Shortfall | undefined {
    const { home, settings } = this.#setup;
    const room = roomOf(home, settings.retention.diskFloor);
    const short = shortfallOf(home, room);
    if ((this.isFull ? roomOf(home, short.resumeBytes) : room).isLow) return short;
    // A quota shows only in that the reserve does not fit.
    return this.#keepReserve(room.floorBytes) ? undefined : { ...short, freeBytes: 0 };
  }

  #keepReserve(floorBytes: number): boolean {
    const { home } = this.#setup;
    if (hasReserve(home)) return true;
    const last = this.#reserve;
    if (last && !last.fitted && last.age() < RESERVE_EVERY_MS) return false;
    this.#reserve = { fitted: makeReserve(home, floorBytes), age: stopwatch() };
    return this.#reserve.fitted;
  }

  /** Once for each halt. The outbox is in Redis, so this goes round it. */
  async #tellIfRedisHasNoRoom(): Promise<void> {
    const { home, settings, env } = this.#setup;
    if (this.#redis.status === 'ready') {
      if (!this.isFull) this.#stopped = undefined;
    } else if (!hasReserve(home) && !takesWrites(home)) {
      const text = phrasesFor(settings.language, env).noRoomAtAll(home.data);
      this.#stopped ??= bulletin(this.#setup, this.#pace, text);
      await this.#stopped.send();
    }
  }
}
