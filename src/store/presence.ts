/**
 * Which processes are alive. Each one subscribes to a channel that describes it, and Redis drops the subscription
 * with the connection. So presence needs no heartbeat, writes nothing to disk, and does not depend on any clock.
 */
import { hostname } from 'node:os';
import { z } from 'zod';
import type { Service } from '../system/service.ts';
import { parseJson } from '../system/text.ts';
import { type Redis, subscribe } from './connection.ts';
import { PREFIX } from './keys.ts';

const memberSchema = z.object({
  role: z.enum(['hub', 'worker']),
  id: z.string(),
  host: z.string(),
  pid: z.number(),
});

export type Member = z.infer<typeof memberSchema>;

/** How a journal names the process that holds its run. */
export const nameOf = ({ pid, host }: Pick<Member, 'pid' | 'host'>): string => `pid ${pid} on ${host}`;

// Channels, unlike keys, are shared by all the databases of a server.
const channelPrefix = (redis: Redis): string => `${PREFIX}:${redis.options.db ?? 0}:member:`;

export function announce(redis: Redis, role: Member['role'], id: string): Promise<Service> {
  const member: Member = { role, id, host: hostname(), pid: process.pid };
  return subscribe(redis, channelPrefix(redis) + JSON.stringify(member));
}

export async function members(redis: Redis): Promise<Member[]> {
  const prefix = channelPrefix(redis);
  const channels = z.array(z.string()).parse(await redis.pubsub('CHANNELS', `${prefix}*`));
  return channels.flatMap(
    (channel) => memberSchema.safeParse(parseJson(channel.slice(prefix.length))).data ?? [],
  );
}

export const runningHub = async (redis: Redis): Promise<Member | undefined> =>
  (await members(redis)).find(({ role }) => role === 'hub');
