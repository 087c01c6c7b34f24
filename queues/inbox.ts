/** The `arnes:inbox` stream. An entry leaves it in the same step that admits or refuses it, so none is lost or taken twice. */
import { SECOND } from '../src/config/duration.ts';
import type { History } from '../src/journal/history.ts';
import type { Redact } from '../src/security/redact.ts';
import { duplicate, type Redis, script } from '../src/store/connection.ts';
import { FORMAT } from '../src/store/format.ts';
import { keys, PREFIX } from '../src/store/keys.ts';
import { messageOf } from '../src/system/errors.ts';
import type { Service } from '../src/system/service.ts';
import { shorten } from '../src/system/text.ts';
import { pause, within } from '../src/system/timing.ts';
import type { Logger } from '../src/telemetry/log.ts';
import type { Admissions } from './admissions.ts';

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

export function startInbox(options: InboxOptions): Service {
  const reader = duplicate(options.redis);
  const stopping = new AbortController();
  let taking: Promise<void> | undefined;

  void (async () => {
    while (!stopping.signal.aborted) {
      try {
        const streams = await reader.xread('COUNT', 16, 'BLOCK', 0, 'STREAMS', keys.inbox, '0');
        for (const [entry, fields] of streams?.[0]?.[1] ?? []) {
          if (stopping.signal.aborted) return;
          taking = take(entry, toRecord(fields), options);
          await taking;
        }
      } catch (error) {
        if (!stopping.signal.aborted) options.log.error({ err: error }, 'reading the inbox failed');
        await pause(5 * SECOND, stopping.signal);
      }
    }
  })();

  return {
    async stop() {
      stopping.abort();
      reader.disconnect();
      if (taking) await within(2 * SECOND, taking);
    },
  };
}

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
