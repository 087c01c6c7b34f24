/** Whether the Redis that answers would also keep what it is given. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../src/config/home.ts';
import { formatSize } from '../../src/config/size.ts';
import type { Redis } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { inspectRights, inspectServer } from '../../src/store/ownership.ts';
import { RIGHTS } from '../../src/store/refusals.ts';
import { ifExists, propertyOf } from '../../src/system/errors.ts';
import { parseJson } from '../../src/system/text.ts';
import type { Attachment } from '../runtime/attach.ts';
import { causeAndRemedy, ok, type Probe, problem, type Verdict, warning } from './finding.ts';

const NEARLY_FULL = 0.9;

export function redisProbes(
  attachment: Attachment,
  home: Home,
  { subject, isPrivate }: { subject: string; isPrivate: boolean },
): Probe[] {
  const { redis } = attachment;
  const ask = async (): Promise<Verdict[]> => {
    const info = await redis.info();
    const read = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
    const troubles = [...troublesIn(read), ...(isPrivate ? [] : await ofOutside(attachment, home))];
    const server = read('valkey_version')
      ? `Valkey ${read('valkey_version')}`
      : `Redis ${read('redis_version')}`;
    return troubles.length > 0
      ? troubles
      : [ok(`${server} answers, and holds ${formatSize(Number(read('used_memory')))}.`)];
  };
  return [{ area: 'redis', subject, remedy: "See the server's own log.", ask }];
}

function* troublesIn(read: (name: string) => string | undefined): Generator<Verdict> {
  if (read('role') === 'slave')
    yield problem('It is a replica, and takes no writes.', 'Point `redis` at its primary.');
  if (read('aof_last_write_status') === 'err')
    yield problem('It cannot write its append-only file, and refuses writes.', 'Make room on its disk.');
  const [used, most] = [Number(read('used_memory')), Number(read('maxmemory'))];
  if (most > 0 && used > NEARLY_FULL * most)
    yield (used >= most ? problem : warning)(
      `It holds ${formatSize(used)} of its ${formatSize(most)}, and refuses writes when it is full.`,
      'Raise its maxmemory.',
    );
}

async function ofOutside({ redis, address, isCopy }: Attachment, home: Home): Promise<Verdict[]> {
  const [volatile, fsync, rights, stranger] = await Promise.all([
    inspectServer(redis, address),
    fsyncOf(redis),
    inspectRights(redis, address),
    // A worker's copy has no id of its own.
    isCopy ? undefined : otherHome(redis, home),
  ]);
  const lax = `It has appendfsync ${fsync}, so after a power cut a write may be repeated.`;
  return [
    volatile && warning(...causeAndRemedy(volatile, 'Set appendonly to yes.')),
    !volatile && fsync && fsync !== 'always' && warning(lax, 'Set appendfsync to always.'),
    rights && warning(rights, `Run: ACL SETUSER NAME ${RIGHTS}`),
    stranger &&
      problem(`It belongs to another home (${stranger}).`, 'Use another server, or database number.'),
  ].filter((verdict) => typeof verdict === 'object');
}

/** Arnés needs no right to CONFIG, so it may not be told. */
async function fsyncOf(redis: Redis): Promise<string | undefined> {
  const reply: unknown = await redis.config('GET', 'appendfsync').catch(() => undefined);
  const value: unknown = Array.isArray(reply) ? reply[1] : propertyOf(reply, 'appendfsync');
  return typeof value === 'string' ? value : undefined;
}

async function otherHome(redis: Redis, home: Home): Promise<string | undefined> {
  const owner = await redis.hgetall(keys.meta);
  const identity = parseJson(ifExists(() => readFileSync(join(home.data, 'home.json'), 'utf8')) ?? '');
  return owner.home === propertyOf(identity, 'id') ? undefined : owner.where;
}
