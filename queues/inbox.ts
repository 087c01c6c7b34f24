/** The `arnes:inbox` stream. An entry leaves it in the same step that admits or refuses it, so none is lost or taken twice. */
import type { History } from '../src/journal/history.ts';
import type { Redact } from '../src/security/redact.ts';
import { type Redis, script } from '../src/store/connection.ts';
import { FORMAT } from '../src/store/format.ts';
import { keys, PREFIX } from '../src/store/keys.ts';
import { messageOf } from '../src/system/errors.ts';
import { loopService, type Service } from '../src/system/service.ts';
import { shorten } from '../src/system/text.ts';
import type { Logger } from '../src/telemetry/log.ts';
import type { Admissions } from './admissions.ts';
import { batchesOf } from './batches.ts';

const KEPT_REJECTIONS = 100;
const KEPT_CHARS = 300_000;

export interface InboxOptions {
  redis: Redis;
  admissions: Admissions;
  history: History;
  redact: Redact;
  log: Logger;
}

const dismissScript = script(
  ['inbox', 'rejected'],
  ['entry', 'replyTo', 'reply', 'error', 'fields'],
  `
  if redis.call('XDEL', key.inbox, arg.entry) == 0 then return end
  if arg.replyTo ~= '' then redis.pcall('RPUSH', arg.replyTo, arg.reply) end
  if arg.error ~= '' then
    redis.call('XADD', key.rejected, 'MAXLEN', ${KEPT_REJECTIONS}, '*', 'v', ${FORMAT}, 'error', arg.error, 'entry', arg.fields)
  end`,
);

export const startInbox = (options: InboxOptions): Service =>
  loopService(async (signal) => {
    for await (const entries of batchesOf(options.redis, keys.inbox, { signal, count: 16 })) {
      for (const [entry, fields] of entries)
        if (!signal.aborted) await take(entry, toRecord(fields), options);
    }
  });

async function take(entry: string, fields: Record<string, string>, options: InboxOptions): Promise<void> {
  const { redis, admissions, history, redact, log } = options;
  const badList = whyNotAList(fields.replyTo);
  const replyTo = badList ? '' : (fields.replyTo ?? '');
  const result = badList
    ? { status: 'refused' as const, why: badList }
    : await admissions.submit(fields, 'queued', { inboxEntry: entry, replyTo });

  if (result.status === 'refused') {
    const error = redact(result.why);
    log.warn({ entry }, `refused an inbox entry: ${error}`);
    const reply = JSON.stringify({ error, entry, id: fields.id && shorten(fields.id, 256) });
    await dismissScript(redis, keys, { entry, replyTo, reply, error, fields: keptCopy(fields, redact) });
  } else if (result.status === 'repeated' && !result.live) {
    // A producer that sends an id again has most likely missed the first answer.
    const lost = (why: string) => ({ error: `run ${result.runId} ${why}`, entry, id: fields.id });
    const run =
      (await history
        .run(result.runId)
        .catch((error: unknown) => lost(`cannot be read: ${messageOf(error)}`))) ?? lost('is no longer kept');
    await dismissScript(redis, keys, { entry, replyTo, reply: JSON.stringify(run), error: '', fields: '' });
  }
}

function whyNotAList(name: string | undefined): string | undefined {
  if (name?.startsWith(`${PREFIX}:`)) return `replyTo: may not begin with "${PREFIX}:"`;
  return name && Buffer.byteLength(name) > 256 ? 'replyTo: is too long; the limit is 256 bytes' : undefined;
}

const toRecord = (flat: string[]): Record<string, string> =>
  Object.fromEntries(flat.flatMap((name, index) => (index % 2 === 0 ? [[name, flat[index + 1] ?? '']] : [])));

const keptCopy = (fields: Record<string, string>, redact: Redact): string =>
  JSON.stringify(
    Object.fromEntries(
      Object.entries(fields)
        .slice(0, 8)
        .map(([name, value]) => [shorten(name, 256), shorten(redact(value), KEPT_CHARS)]),
    ),
  );
