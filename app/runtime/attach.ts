/** How a command reaches Redis: through the running hub, or else as a temporary hub that yields to `start`. */
import { SECOND } from '../../src/config/duration.ts';
import type { Home } from '../../src/config/home.ts';
import { readRedisTls } from '../../src/config/redis-tls.ts';
import { connect, type Redis } from '../../src/store/connection.ts';
import { openDataFolder } from '../../src/store/data-folder.ts';
import { isCopy, readHubHome } from '../../src/store/hub-home.ts';
import { tryLock } from '../../src/store/lock.ts';
import { inspectServer } from '../../src/store/ownership.ts';
import { runningHub } from '../../src/store/presence.ts';
import { isServing, privateSocket } from '../../src/store/private-redis/server.ts';
import { hasReserve, noRoomForRedis, takesWrites } from '../../src/store/reserve.ts';
import { stopwatch } from '../../src/system/clock.ts';
import { messageOf, Obstacle } from '../../src/system/errors.ts';
import { repeat, type Service, Services } from '../../src/system/service.ts';
import { pause } from '../../src/system/timing.ts';
import type { Custody, StorePlace } from './custody.ts';

/** Long enough for the holder of the lock to fetch a Redis first. */
export const PATIENCE_MS = 300 * SECOND;

export interface Attachment extends Service {
  redis: Redis;
  address: string;
  /** This home is not the hub's, so it has no archive, and never stands in. */
  isCopy: boolean;
}

/** An outside Redis needs no hub. A command that ends runs there sets `archives`, to stand in for one all the same. */
export const attach = (place: StorePlace, { archives = false } = {}): Promise<Attachment> =>
  Services.start(async (services) => {
    const isPrivate = place.settings.redis === undefined;
    const standIn = services.add(new StandIn(place));
    if (isPrivate || archives) openDataFolder(place.home);
    const address = place.settings.redis ?? privateSocket(place.home);
    const redis = isPrivate
      ? await connectPrivate(place.home, address, standIn)
      : await connect(address, readRedisTls(place.home, place.settings));
    services.add({ stop: async () => redis.disconnect() });
    await inspectServer(redis, address);

    const onCopy = !isPrivate && isCopy(place.home, await readHubHome(redis));

    // The hub, or the command that stands in for it, may leave while this one still needs it.
    const keepServed = async (): Promise<void> => {
      const served = isPrivate ? await isServing(address) : await runningHub(redis);
      if (!served) await standIn.offer();
    };
    if (isPrivate || (archives && !onCopy)) {
      await keepServed();
      services.add(repeat(SECOND / 2, keepServed, (error) => place.log.error(messageOf(error)), 0));
    }
    return { redis, address, isCopy: onCopy };
  });

async function connectPrivate(home: Home, socket: string, standIn: StandIn): Promise<Redis> {
  for (const waited = stopwatch(); waited() < PATIENCE_MS; await pause(20 + Math.random() * 60)) {
    await standIn.offer();
    // The holder may stop between the ping and the connection, and then the next round takes over.
    const redis = (await isServing(socket)) && (await connect(socket).catch(() => undefined));
    if (redis) return redis;
    if (!hasReserve(home) && !takesWrites(home)) throw noRoomForRedis(home);
  }
  throw new Obstacle(`Another process holds this home, but its Redis does not answer at ${socket}.`);
}

/** Takes custody when nobody has it, and gives it up when a hub asks. */
class StandIn implements Service {
  readonly #place: StorePlace;
  #custody?: Custody;
  #lastChange: Promise<unknown> = Promise.resolve();
  #stopped = false;

  constructor(place: StorePlace) {
    this.#place = place;
  }

  offer(): Promise<void> {
    return this.#change(async () => {
      if (this.#custody || this.#stopped) return;
      const { lock } = await tryLock(this.#place.home, {
        kind: 'temporary',
        onYield: () => void this.#leave(),
      });
      if (!lock) return;
      const { takeCustody } = await import('./custody.ts');
      this.#custody = await takeCustody(this.#place, lock, 'temporary');
    });
  }

  stop(): Promise<void> {
    this.#stopped = true;
    return this.#leave();
  }

  #leave(): Promise<void> {
    return this.#change(async () => {
      await this.#custody?.stop();
      this.#custody = undefined;
    });
  }

  #change(change: () => Promise<void>): Promise<void> {
    const changed = this.#lastChange.then(change);
    this.#lastChange = changed.catch(() => {});
    return changed;
  }
}
