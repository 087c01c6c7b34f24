/**
 * The tasks and messages that were on their way when a backup was taken. The first home has most likely dealt with them,
 * and some would go out even under a halt. So they are kept apart until the owner sends them on or drops them.
 */
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { dropJob, putJobBack, takeJobOut, unadmittedJobs } from '../../queues/unadmitted-jobs.ts';
import type { Redis } from '../../src/store/connection.ts';
import { FORMAT, parseStored } from '../../src/store/format.ts';
import { keys } from '../../src/store/keys.ts';
import { propertyOf } from '../../src/system/errors.ts';
import { oneLine, parseJson } from '../../src/system/text.ts';
import { jobsOfRuns } from './held-runs.ts';

const itemSchema = z.object({
  id: z.string(),
  /** They go back in the order in which they stood. */
  place: z.number(),
  kind: z.enum(['task', 'message']),
  agent: z.string().nullable(),
  about: z.string(),
  from: z.union([
    z.object({ stream: z.string(), fields: z.array(z.string()) }),
    z.object({ list: z.string(), value: z.string() }),
    z.object({ jobId: z.string() }),
  ]),
});

export type Item = z.infer<typeof itemSchema>;

type Transaction = ReturnType<Redis['multi']>;

interface Found extends Pick<Item, 'kind' | 'from'> {
  /** Says where it was going. */
  heading: string;
  contents: unknown;
  takeOut(this: void, writes: Transaction): void;
}

const textIn = (contents: unknown, ...names: string[]): string | undefined =>
  names
    .map((name) => propertyOf(contents, name))
    .find((one): one is string => typeof one === 'string' && one !== '');

/** An approval is asked for anew, so the question from before is of no use. */
const isOldQuestion = (contents: unknown): boolean =>
  textIn(contents, 'type') === 'asked' || textIn(contents, 'kind') === 'approval';

/** `outboxes` are the keys of those lists. No hub or worker may be running. */
export async function setAsideUnsent(redis: Redis, outboxes: string[], now: number): Promise<void> {
  const sources = [
    inStream(redis, keys.inbox, 'task', 'from the inbox'),
    inStream(redis, keys.telegramUpdates, 'task', 'from Telegram'),
    inQueue(redis, now),
    ...outboxes.map((list) => inOutbox(redis, list)),
    inStream(redis, keys.news, 'message', 'news'),
  ];
  let place = (await readSetAside(redis)).at(-1)?.place ?? 0;
  for (const source of sources) {
    for await (const { kind, from, heading, contents, takeOut } of source) {
      const text = textIn(contents, 'task', 'text', 'words', 'output', 'detail', 'name', 'type') ?? '';
      const item: Item = {
        id: randomBytes(8).toString('hex'),
        place: ++place,
        kind,
        agent: textIn(contents, 'agent') ?? null,
        about: `${heading}: ${oneLine(text, 200)}`,
        from,
      };
      const writes = redis.multi();
      takeOut(writes);
      if (!isOldQuestion(contents))
        writes.hset(keys.setAside, item.id, JSON.stringify({ v: FORMAT, ...item }));
      await writes.exec();
    }
  }
}

async function* inStream(
  redis: Redis,
  stream: string,
  kind: Item['kind'],
  heading: string,
): AsyncGenerator<Found> {
  const oldest = async () => (await redis.xrange(stream, '-', '+', 'COUNT', 1))[0];
  for (let entry = await oldest(); entry; entry = await oldest()) {
    const [id, fields] = entry;
    const field = (name: string) => fields.find((_, at) => at % 2 === 1 && fields[at - 1] === name);
    const contents =
      stream === keys.inbox ? { agent: field('agent'), task: field('task') } : parseJson(field('e') ?? '');
    yield { kind, heading, contents, from: { stream, fields }, takeOut: (writes) => writes.xdel(stream, id) };
  }
}

async function* inOutbox(redis: Redis, list: string): AsyncGenerator<Found> {
  const heading = `to ${list.slice(keys.outbox('').length)}`;
  for (let value = await redis.lindex(list, 0); value !== null; value = await redis.lindex(list, 0)) {
    const [contents, from] = [parseJson(value), { list, value }];
    yield { kind: 'message', heading, contents, from, takeOut: (writes) => writes.lpop(list) };
  }
}

async function* inQueue(redis: Redis, now: number): AsyncGenerator<Found> {
  for await (const { jobId, data } of unadmittedJobs(redis, now, await jobsOfRuns(redis))) {
    const takeOut = (writes: Transaction): void => takeJobOut(writes, jobId);
    const contents = { agent: propertyOf(data, 'agent'), task: propertyOf(data, 'task') };
    yield { kind: 'task', heading: `job ${oneLine(jobId, 40)}`, contents, from: { jobId }, takeOut };
  }
}

const parseItem = (json: string): Item => parseStored(itemSchema, json, keys.setAside);

/** In their order, and without what they hold, which may be large. */
export async function readSetAside(redis: Redis): Promise<Omit<Item, 'from'>[]> {
  const items = new Map<string, Omit<Item, 'from'>>();
  for await (const flat of redis.hscanStream(keys.setAside, { count: 16 }) as AsyncIterable<string[]>) {
    for (const { from: _from, ...item } of flat.filter((_, at) => at % 2 === 1).map(parseItem))
      items.set(item.id, item);
  }
  return [...items.values()].toSorted((a, b) => a.place - b.place);
}

/** Of two commands that decide at once, only one acts. `entry` goes to the audit log. */
export async function settleItem(redis: Redis, id: string, sendOn: boolean, entry: string): Promise<void> {
  await redis.watch(keys.setAside);
  const stored = await redis.hget(keys.setAside, id);
  if (stored === null) {
    await redis.unwatch();
    return;
  }
  const { from } = parseItem(stored);
  const writes = redis.multi().hdel(keys.setAside, id).xadd(keys.audit, '*', 'e', entry);
  if ('jobId' in from) (sendOn ? putJobBack : dropJob)(writes, from.jobId);
  else if (sendOn && 'list' in from) writes.rpush(from.list, from.value);
  else if (sendOn && 'stream' in from) writes.xadd(from.stream, '*', ...from.fields);
  if ((await writes.exec()) === null) await settleItem(redis, id, sendOn, entry);
}
