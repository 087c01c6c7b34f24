/** What the holder of the home's lock looks after, be it the hub or a command: the Redis, the archive, the audit log and the STOP file. */

import { randomUUID } from 'node:crypto';
import { startArchiver } from '../../queues/archiver.ts';
import { readRedisTls } from '../../src/config/redis-tls.ts';
import type { StoreSettings } from '../../src/config/settings.ts';
import { hasStopFile, setHalt } from '../../src/governance/brakes.ts';
import { liftIfRoomIsBack } from '../../src/governance/disk-halt.ts';
import { Archive } from '../../src/journal/archive.ts';
import { connect, type Redis, withoutPassword } from '../../src/store/connection.ts';
import { homeId } from '../../src/store/data-folder.ts';
import type { Lock } from '../../src/store/lock.ts';
import { claimServer, inspectServer, markFormat } from '../../src/store/ownership.ts';
import { announce, diedHere, members } from '../../src/store/presence.ts';
import { privateSocket, startPrivateRedis } from '../../src/store/private-redis/server.ts';
import { Obstacle } from '../../src/system/errors.ts';
import { type Service, Services } from '../../src/system/service.ts';
import { Supervisor } from '../../supervisors/supervisor.ts';
import type { Place } from '../operations/fleet.ts';
import { startAuditor } from './auditor.ts';
import { crashNews } from './crash-news.ts';
import { checkRights } from './lifecycle.ts';
import { STORE } from './policies.ts';
import { mirrorStopFile } from './stop-file.ts';

export type StorePlace = Place & { settings: StoreSettings };

export interface Custody extends Service {
  redis: Redis;
  address: string;
}

export const redisAddress = ({ home, settings }: StorePlace): string => settings.redis ?? privateSocket(home);

/** Releases the lock when it stops, or if it cannot start. */
export const takeCustody = (place: StorePlace, lock: Lock, as: 'hub' | 'temporary'): Promise<Custody> =>
  Services.start(async (services) => {
    const { home, env, settings, log } = place;
    services.add({ stop: async () => lock.release() });
    const id = homeId(home);
    let redis: Redis | undefined;
    if (settings.redis === undefined) {
      const start = () => startPrivateRedis(home, env, (message) => log.warn(message));
      services.add(
        await Supervisor.start({ name: 'the store', ...STORE, ...crashNews(() => redis, log), log }, [
          { name: 'private Redis', start },
        ]),
      );
    }

    const address = redisAddress(place);
    redis = await connect(address, readRedisTls(home, settings));
    services.add({ stop: async () => redis?.disconnect() });
    const warning = await inspectServer(redis, address);
    if (warning && as === 'hub') log.warn(warning);
    if (as === 'hub') await checkRights(place, redis);
    await markFormat(redis);
    if (settings.redis !== undefined) await claimServer(redis, address, { id, root: home.root });

    if (as === 'hub') {
      const me = randomUUID();
      services.add(await announce(redis, 'hub', me));
      // After a power cut here, a Redis on another machine keeps the old connection for minutes.
      const other = (await members(redis)).find(
        (member) => member.role === 'hub' && member.id !== me && !diedHere(member),
      );
      if (other) {
        throw new Obstacle(
          `A hub is already running on the Redis at ${withoutPassword(address)} (pid ${other.pid} on ${other.host}).`,
        );
      }
    }
    services.add(await startAuditor(place, redis));
    services.add(startArchiver(redis, new Archive(home.runs), place));
    if (as === 'hub') services.add(await mirrorStopFile(place, redis));
    else if (!hasStopFile(home)) await setHalt(redis, 'file', false, place.clock());
    if (as === 'temporary') await liftIfRoomIsBack(redis, home, place.clock());
    return { redis, address };
  });
