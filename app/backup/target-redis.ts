/** The Redis that a home is restored into: the one that the restored settings name. */
import { rmSync, writeFileSync } from 'node:fs';
import { parseDocument } from 'yaml';
import type { Environment, Home } from '../../src/config/home.ts';
import { orThrow } from '../../src/config/problems.ts';
import { readRedisTls } from '../../src/config/redis-tls.ts';
import { readStoreSettings } from '../../src/config/store-settings.ts';
import { readTextFile } from '../../src/config/text-file.ts';
import { connect, type Redis, withoutPassword } from '../../src/store/connection.ts';
import { knownHomeId } from '../../src/store/data-folder.ts';
import { keys, PREFIX } from '../../src/store/keys.ts';
import { inspectServer } from '../../src/store/ownership.ts';
import { members, nameOf } from '../../src/store/presence.ts';
import { privateSocket, startPrivateRedis } from '../../src/store/private-redis/server.ts';
import { messageOf, Obstacle, UsageError } from '../../src/system/errors.ts';
import type { Services } from '../../src/system/service.ts';
import type { Place } from '../operations/fleet.ts';

const ELSEWHERE = 'To restore into another Redis, add --redis private or --redis URL.';

export interface Target {
  redis: Redis;
  /** The address of a Redis that is not the private one. */
  outside?: string;
}

/** Changes `redis:` in the settings, and keeps the rest of them, comments too. */
export function pointAt(home: Home, redis: string, env: Environment): void {
  if (env.ARNES_REDIS_URL)
    throw new UsageError('ARNES_REDIS_URL would overrule --redis. Use one of the two.');
  const settings = parseDocument(orThrow(readTextFile(home.settings, 'arnes.yaml')));
  if (settings.errors.length > 0)
    throw new UsageError("--redis cannot change the backup's arnes.yaml, which is not sound YAML.");
  if (redis !== 'private') settings.set('redis', redis);
  else if (settings.has('redis')) settings.delete('redis');
  if (!/^(rediss:|\$)/.test(redis) && settings.has('redisTls')) settings.delete('redisTls');
  // It may be a link.
  rmSync(home.settings, { force: true });
  writeFileSync(home.settings, settings.toString({ lineWidth: 0 }), { mode: 0o600, flush: true });
}

/** `services` gets what must be stopped afterwards. */
export async function openTarget({ home, env, log }: Place, services: Services): Promise<Target> {
  const settings = readStoreSettings(home, env);
  const outside = settings.redis;
  if (outside === undefined) {
    const server = services.add(await startPrivateRedis(home, env, (message) => log.warn(message)));
    // If it dies, the connection says so.
    server.ended?.catch(() => {});
  }
  const address = outside ?? privateSocket(home);
  const redis = await connect(address, readRedisTls(home, settings)).catch((error: unknown) => {
    throw outside === undefined ? error : new Obstacle(`${messageOf(error)}\n${ELSEWHERE}`);
  });
  services.add({ stop: async () => redis.disconnect() });
  // A page that was sent again after a reconnection might be loaded twice, so the first loss is final.
  redis.options.retryStrategy = () => null;
  const warning = await inspectServer(redis, address);
  if (warning) log.warn(warning);
  return { redis, outside };
}

export async function keysLike(redis: Redis, match = `${PREFIX}:*`): Promise<string[]> {
  const found = new Set<string>();
  for await (const names of redis.scanStream({ match, count: 1000 }) as AsyncIterable<string[]>)
    for (const name of names) found.add(name);
  return [...found];
}

/** Whether it holds a fleet's data, which the owner has agreed to replace. @throws unless they have, or if it is in use. */
export async function refuseOccupied(
  { redis, outside = '' }: Target,
  home: Home,
  { replace, replaceRedis }: { replace?: boolean; replaceRedis?: boolean },
): Promise<boolean> {
  const server = `The Redis at ${withoutPassword(outside)}`;
  const [member] = await members(redis);
  if (member)
    throw new Obstacle(
      `${server} is in use by a ${member.role} (${nameOf(member)}). Stop it first. ${ELSEWHERE}`,
    );
  if ((await keysLike(redis)).length === 0) return false;
  const { home: owner, where = 'which one is not known' } = await redis.hgetall(keys.meta);
  if (replaceRedis || (replace && owner !== undefined && owner === knownHomeId(home))) return true;
  throw new UsageError(
    `${server} holds the data of another home (${where}). To put that in a backup and replace it, add --replace-redis. ${ELSEWHERE}`,
  );
}
