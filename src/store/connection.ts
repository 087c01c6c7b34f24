import { createHash } from 'node:crypto';
import { isIP } from 'node:net';
import { Redis, type RedisOptions } from 'ioredis';
import type { RedisTls } from '../config/redis-tls.ts';
import { messageOf, Obstacle } from '../system/errors.ts';
import type { Service } from '../system/service.ts';
import { pause, within } from '../system/timing.ts';
import { isSocket, parseAddress, withoutPassword } from './address.ts';
import { watchLink } from './link.ts';
import { explained, isWrongPassword, NO_ANSWER } from './refusals.ts';

export { type Redis, withoutPassword };

const CONNECT_MS = 5000;

/**
 * Writes the commands of one turn of the event loop together, and in order. With many runs under way that saves a system call for most
 * of them, and Redis syncs its file once for all that it has read at once.
 */
class BatchingRedis extends Redis {
  /** The live connections that were made from this one, BullMQ's among them. */
  readonly twins = new Set<Redis>();

  override duplicate<Override extends Partial<RedisOptions> | undefined = undefined>(override?: Override) {
    const twin = super.duplicate(override);
    const known = twin as Redis;
    this.twins.add(known);
    // BullMQ ends its blocking connection and opens it again.
    known.on('connecting', () => this.twins.add(known)).on('end', () => this.twins.delete(known));
    return twin;
  }

  override sendCommand(...args: Parameters<Redis['sendCommand']>): unknown {
    const { stream } = this;
    if (this.status === 'ready' && stream.writableCorked === 0) {
      stream.cork();
      setImmediate(() => stream.uncork());
    }
    return super.sendCommand(...args);
  }
}

/**
 * Fails soon if the server is not there. Once connected, commands wait for a lost server to return and are then
 * sent again, so every script must be safe to receive twice.
 */
export async function connect(address: string, tls?: RedisTls): Promise<Redis> {
  const { server, username, passwords } = parseAddress(address);
  const [password, otherwise] = passwords;
  try {
    const options = { username, tls: tlsOptions(server, tls) };
    return await open(server, { ...options, password }).catch((error: unknown) => {
      if (otherwise === undefined || !isWrongPassword(error)) throw error;
      return open(server, { ...options, password: otherwise });
    });
  } catch (error) {
    throw unusable(address, error);
  }
}

export const unusable = (address: string, error: unknown): Obstacle =>
  new Obstacle(`Cannot use the Redis at ${withoutPassword(address)}: ${explained(error, address)}`);

function tlsOptions(server: string, given: RedisTls = {}): RedisOptions['tls'] {
  if (!server.startsWith('rediss:')) return undefined;
  const host = new URL(server).hostname.replace(/^\[|\]$/g, '');
  // Node sends no name unless it is told to, and would let its environment turn verification off.
  const servername = given.servername ?? (isIP(host) ? undefined : host);
  return { ...given, servername, rejectUnauthorized: true };
}

async function open(
  server: string,
  options: Pick<RedisOptions, 'username' | 'password' | 'tls'>,
): Promise<Redis> {
  const redis = new BatchingRedis(server, {
    ...options,
    lazyConnect: true,
    // Only a managed server on the network announces its maintenance, and to ask for that slows every command's start.
    maintNotifications: isSocket(server) ? 'disabled' : 'auto',
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => Math.min(attempt * 50, 300),
  });
  let cause: unknown;
  redis.on('error', (error) => {
    cause ??= error;
  });
  try {
    const greeted = redis.connect().then(() => redis.ping());
    if (!(await within(CONNECT_MS, greeted))) throw new Error(NO_ANSWER);
    await greeted;
    if (cause) throw cause;
  } catch (error) {
    redis.disconnect();
    throw cause ?? error;
  }
  if (!isSocket(server)) watchLink(redis, redis.twins);
  return redis;
}

/** Whether a command sent now would be answered, rather than wait for the server to return. */
export async function answers(redis: Redis): Promise<boolean> {
  if (redis.status !== 'ready') return false;
  const pong = redis.ping().then(Boolean, () => false);
  return (await within(2000, pong)) && pong;
}

/** A second connection, for commands that block. The first one reports trouble for both. */
export const duplicate = (redis: Redis): Redis =>
  redis.duplicate({ lazyConnect: false }).on('error', () => {});

/** Listens to a channel, on a connection of its own. */
export async function subscribe(
  redis: Redis,
  channel: string,
  onMessage?: (message: string) => void,
): Promise<Service> {
  const subscriber = duplicate(redis).on('message', (_channel, message) => onMessage?.(message));
  await subscriber.subscribe(channel).catch((error: unknown) => {
    subscriber.disconnect();
    throw error;
  });
  return { stop: async () => subscriber.disconnect() };
}

/** A Redis that is full or busy refuses writes for a while. This waits until it takes them again. */
export async function insisting<Reply>(send: () => Promise<Reply>): Promise<Reply> {
  for (; ; await pause(250)) {
    try {
      return await send();
    } catch (error) {
      if (!/\b(OOM|MISCONF|READONLY|LOADING|BUSY)\b/.test(messageOf(error))) throw error;
    }
  }
}

/** A Lua script. It takes its keys and arguments by name, and reads them as `key.NAME` and `arg.NAME`. */
export function script<Key extends string, Arg extends string>(
  keyNames: Key[],
  argNames: Arg[],
  body: string,
) {
  const table = (names: string[], array: string): string =>
    `{${names.map((name, index) => `${name} = ${array}[${index + 1}]`).join(', ')}}`;
  const lua = `local key, arg = ${table(keyNames, 'KEYS')}, ${table(argNames, 'ARGV')}\n${body}`;
  const command = `arnes_${createHash('sha1').update(lua).digest('hex')}`;

  return (
    redis: Redis,
    keys: Record<Key, string>,
    args: Record<Arg, string | number | Buffer>,
  ): Promise<unknown> => {
    // ioredis loads the script ahead of its first use on each connection, which keeps calls in the order they were made.
    if (!(command in redis)) redis.defineCommand(command, { lua, numberOfKeys: keyNames.length });
    const call = Reflect.get(redis, command) as (...values: (string | number | Buffer)[]) => Promise<unknown>;
    return call.call(redis, ...keyNames.map((name) => keys[name]), ...argNames.map((name) => args[name]));
  };
}
