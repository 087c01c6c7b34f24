/**
 * Which processes are alive. Each one subscribes to a channel that describes it, and Redis drops the subscription
 * with the connection. So presence needs no heartbeat, writes nothing to disk, and does not depend on any clock.
 */
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { z } from 'zod';
import { codeOf } from '../system/errors.ts';
import type { Service } from '../system/service.ts';
import { parseJson } from '../system/text.ts';
import { type Redis, subscribe } from './connection.ts';
import { PREFIX } from './keys.ts';

const memberSchema = z.object({
  role: z.enum(['hub', 'worker']),
  id: z.string(),
  host: z.string(),
  pid: z.number(),
  pidSpace: z.string().optional(),
  /** Its home is another than the hub's, so it leaves some runs to others. */
  copy: z.literal(true).optional(),
});

export type Member = z.infer<typeof memberSchema>;

/** How a journal names the process that holds its run. */
export const nameOf = ({ pid, host }: Pick<Member, 'pid' | 'host'>): string => `pid ${pid} on ${host}`;

/** A worker that takes no runs. It is no member, so nobody waits for it to work. */
const asideSchema = memberSchema.pick({ host: true, pid: true }).extend({ why: z.string() });

export type Aside = z.infer<typeof asideSchema>;

// Channels, unlike keys, are shared by all the databases of a server.
const channelPrefix = (redis: Redis, kind: 'member' | 'aside'): string =>
  `${PREFIX}:${redis.options.db ?? 0}:${kind}:`;

/** The same for processes that can see each other's ids. A host's name is not: each new Raspberry Pi has the same. */
export function pidSpace(): string | undefined {
  try {
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return undefined;
  }
}

export function announce(redis: Redis, role: Member['role'], id: string, isCopy = false): Promise<Service> {
  const member: Member = {
    role,
    id,
    host: hostname(),
    pid: process.pid,
    pidSpace: pidSpace(),
    copy: isCopy || undefined,
  };
  return subscribe(redis, channelPrefix(redis, 'member') + JSON.stringify(member));
}

export function announceAside(redis: Redis, why: string): Promise<Service> {
  const aside: Aside = { host: hostname(), pid: process.pid, why };
  return subscribe(redis, channelPrefix(redis, 'aside') + JSON.stringify(aside));
}

async function announced<One>(redis: Redis, prefix: string, schema: z.ZodType<One>): Promise<One[]> {
  const channels = z.array(z.string()).parse(await redis.pubsub('CHANNELS', `${prefix}*`));
  return channels.flatMap((channel) => schema.safeParse(parseJson(channel.slice(prefix.length))).data ?? []);
}

export const members = (redis: Redis): Promise<Member[]> =>
  announced(redis, channelPrefix(redis, 'member'), memberSchema);

export const workersAside = (redis: Redis): Promise<Aside[]> =>
  announced(redis, channelPrefix(redis, 'aside'), asideSchema);

/** Whether another member was a process of this machine, and is no more. */
export function diedHere({ host, pid }: Member): boolean {
  try {
    return host === hostname() && (pid === process.pid || !process.kill(pid, 0));
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** The same, where it must be certain. */
export const seenToDie = (member: Member): boolean =>
  member.pidSpace !== undefined &&
  member.pidSpace === pidSpace() &&
  member.pid !== process.pid &&
  diedHere(member);

export const runningHub = async (redis: Redis): Promise<Member | undefined> =>
  (await members(redis)).find(({ role }) => role === 'hub');
