/** What the three API adapters share. */
import { z } from 'zod';
import type { ModelFault, Usage } from '../journal/events.ts';
import type { Failure, ModelRequest, Reply, StepTurn } from './model.ts';
import type { Profile } from './profile.ts';
import { sdkFetch } from './sdk-fetch.ts';

/** Hears of each event of a stream, with the words of the answer that it brings, if any. */
export type OnEvent = (text?: string) => void;

/** With `onEvent`, the reply is streamed. */
export type Send = (
  request: ModelRequest,
  control: { signal: AbortSignal; onEvent?: OnEvent },
) => Promise<Reply | Failure>;

export const CACHE_MARK = { cache_control: { type: 'ephemeral' as const } };

export type Connect = (profile: Profile) => Send;

/**
 * Whether a request's turns are marked for Anthropic's cache. A write to it costs a quarter more, so a last request is
 * not. A change of `tool_choice` empties it, so a marked request for a summary forbids calls by its words alone.
 */
export const cachesTurns = ({ tools, noCalls, purpose }: ModelRequest, { cacheMarks }: Profile): boolean =>
  cacheMarks && tools.length > 0 && (!noCalls || purpose === 'summary');

/** An error that a server reported with status 200. Like those that the SDKs throw, it has the body as `error`. */
export class ErrorInBody extends Error {
  readonly error: unknown;

  constructor(body: unknown) {
    super('the reply holds an error');
    this.error = body;
  }
}

export const tokenCount = z.number().nonnegative().catch(0);

/** What this very model attached to the turn, if it did. */
export const ownAttachment = ({ attachment }: StepTurn, profile: Profile): unknown =>
  attachment?.origin === profile.origin ? attachment.data : undefined;

export const unusable = (fault: ModelFault, detail: string, usage?: Usage): Failure => ({
  ok: false,
  fault,
  detail,
  usage,
  billable: true,
});

/** The reply stopped for a reason that is no success, or for none. */
export const unfinished = (reason?: string | null, usage?: Usage): Failure =>
  unusable(
    'transient',
    reason ? `the reply ended with "${reason}"` : 'the reply ended before it was whole',
    usage,
  );

/**
 * Builds an SDK's client with the harness in charge of retries, deadlines and logs. Left alone, the SDKs would also
 * take keys, addresses and headers from the environment, and send one provider's to another.
 */
export function sdkClient<Client>(
  profile: Profile,
  build: (options: ReturnType<typeof sdkOptions>) => Client,
): Client {
  const hidden = Object.entries(process.env).filter(([name]) => /^(OPENAI|ANTHROPIC)_/.test(name));
  for (const [name] of hidden) delete process.env[name];
  try {
    return build(sdkOptions(profile));
  } finally {
    Object.assign(process.env, Object.fromEntries(hidden));
  }
}

const sdkOptions = ({ baseUrl, apiKey }: Profile) => ({
  baseURL: baseUrl,
  // A local server needs no key, but the SDKs insist on one.
  apiKey: apiKey ?? 'none',
  maxRetries: 0,
  timeout: 2 ** 31 - 1,
  logLevel: 'off' as const,
  fetch: sdkFetch,
});

/** A stream's events. Once the reply is whole, it no longer matters how the connection ends, or that it does not. */
export async function* eventsOf<Event>(
  stream: AsyncIterable<Event>,
  isWhole: () => boolean,
): AsyncGenerator<Event> {
  try {
    yield* stream;
  } catch (error) {
    if (!isWhole()) throw error;
  }
}
