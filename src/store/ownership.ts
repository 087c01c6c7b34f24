import { hostname } from 'node:os';
import { Obstacle } from '../system/errors.ts';
import { type Redis, unusable, withoutPassword } from './connection.ts';
import { FORMAT, refuseNewer } from './format.ts';
import { keys, PREFIX } from './keys.ts';
import { members, nameOf, runningHub } from './presence.ts';
import { isForbidden } from './refusals.ts';

/** Refuses a server that could lose or misread the fleet's data. Returns a warning if it keeps nothing on disk. */
export async function inspectServer(redis: Redis, address: string): Promise<string | undefined> {
  const server = `The Redis at ${withoutPassword(address)}`;
  const [info, format] = await Promise.all([redis.info(), redis.hget(keys.meta, 'v')]).catch(
    (error: unknown) => {
      throw unusable(address, error);
    },
  );
  const read = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];

  refuseNewer(format, server);
  const policy = read('maxmemory_policy') ?? 'noeviction';
  if (policy !== 'noeviction') {
    throw new Obstacle(
      `${server} may evict keys (${policy}), and with them runs. Set maxmemory-policy to noeviction.`,
    );
  }
  if (read('aof_enabled') !== '0') return undefined;
  return `${server} has no append-only file, so a restart of it can lose runs or repeat writes. Set appendonly to yes.`;
}

/** Tries each kind of thing that a hub or a worker does, and changes nothing. Returns a warning if `replyTo` cannot work. */
export async function inspectRights(redis: Redis, address: string): Promise<string | undefined> {
  await Promise.all([
    redis.eval('return 1', 0),
    redis.hdel(keys.meta, 'no such field'),
    redis.publish(`${PREFIX}:rights`, ''),
    redis.time(),
    members(redis),
  ]).catch((error: unknown) => {
    if (isForbidden(error)) throw unusable(address, error);
  });
  return (await redis.exists('a list of a producer').then(() => false, isForbidden))
    ? `The user of the Redis at ${withoutPassword(address)} may not use every key. An answer to a replyTo list that it may not write is lost.`
    : undefined;
}

/** Older records are read as they are. The mark keeps an older Arnés away from those that this one will write. */
export async function markFormat(redis: Redis): Promise<void> {
  if (Number(await redis.hget(keys.meta, 'v')) < FORMAT) await redis.hset(keys.meta, 'v', FORMAT);
}

/** An older hub could read nothing of a run that this program admits or works. */
export async function refuseOlderHub(redis: Redis): Promise<void> {
  const hub = Number(await redis.hget(keys.meta, 'v')) < FORMAT && (await runningHub(redis));
  if (hub)
    throw new Obstacle(`The hub (${nameOf(hub)}) is an older version of Arnés. Restart it, and try again.`);
}

/** Marks an outside Redis as this home's, unless it is another's. */
export async function claimServer(
  redis: Redis,
  address: string,
  home: { id: string; root: string },
): Promise<void> {
  await redis
    .multi()
    .hsetnx(keys.meta, 'home', home.id)
    .hsetnx(keys.meta, 'where', `${home.root} on ${hostname()}`)
    .exec();
  const owner = await redis.hgetall(keys.meta);
  if (owner.home !== home.id) {
    throw new Obstacle(
      `The Redis at ${withoutPassword(address)} belongs to another home (${owner.where}). Use another server or ` +
        `database number; or, if that home is gone for good, run: redis-cli HDEL ${keys.meta} home where`,
    );
  }
}
