import { formatDuration } from '../config/duration.ts';
import type { Clock } from '../system/clock.ts';
import { propertyOf } from '../system/errors.ts';
import { classify } from './classify.ts';
import type { Model } from './model.ts';
import type { Profile } from './profile.ts';
import type { Connect, OnEvent, Send } from './wire.ts';

/** Each SDK is loaded on first use, since it takes as much memory as many agents do. */
const APIS: Record<Profile['api'], () => Promise<{ connect: Connect }>> = {
  openai: () => import('./chat-completions.ts'),
  'openai-responses': () => import('./responses.ts'),
  anthropic: () => import('./anthropic.ts'),
};

/** A model behind an HTTP API. */
export function remoteModel(profile: Profile, clock: Clock): Model {
  let connected: Promise<Send> | undefined;
  return {
    provider: profile.provider,
    id: profile.model,
    baseUrl: profile.baseUrl,
    stream: profile.stream,
    price: profile.price,
    maxOutput: profile.maxOutput,
    window: profile.window,
    thinkingTokens: Number(propertyOf(profile.extraBody.thinking, 'budget_tokens')) || 0,
    extraBody: profile.extraBody,
    timeoutMs: profile.timeoutMs,
    async complete(request, signal, onText) {
      connected ??= APIS[profile.api]().then(({ connect }) => connect(profile));
      const send = await connected;
      signal.throwIfAborted();

      // One deadline serves both ways: it bounds a whole reply, and each event of a stream starts it afresh.
      const attempt = new AbortController();
      const abort = (): void => attempt.abort();
      const deadline = setTimeout(abort, profile.timeoutMs);
      signal.addEventListener('abort', abort);
      const streams = profile.stream ?? onText !== undefined;
      const onEvent: OnEvent = (text) => {
        deadline.refresh();
        if (text) onText?.(text);
      };
      const result = await send(request, {
        signal: attempt.signal,
        onEvent: streams ? onEvent : undefined,
      }).catch((error: unknown) => classify(error, clock()));
      clearTimeout(deadline);
      signal.removeEventListener('abort', abort);

      if (result.ok || !attempt.signal.aborted) return result;
      signal.throwIfAborted();
      const detail = `${streams ? 'the stream was silent for' : 'no reply within'} ${formatDuration(profile.timeoutMs)}`;
      return { ok: false, fault: 'timeout', detail, billable: true };
    },
  };
}
