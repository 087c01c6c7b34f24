import type { Usage } from '../journal/events.ts';
import { type Failure, type ModelRequest, type Price, type Reply, turnsSent } from './model.ts';
import { CHARS_PER_TOKEN, tokensOf } from './tokens.ts';

/** Faster than providers write. A reply that never came whole is taken to have been written at this pace. */
const TOKENS_PER_MS = 1;

/** What an attempt used. Usage that a provider leaves out is estimated, never taken as zero. */
export function usageOf(
  attempt: Reply | Failure,
  sent: { estimate: number; maxOutput: number; latencyMs: number },
): Usage {
  const reported = attempt.usage ?? { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  if (!attempt.ok && !attempt.billable) return reported;
  const written = attempt.ok
    ? tokensOf(attempt.text + attempt.calls.map(({ tool, args }) => tool + args).join(''))
    : sent.latencyMs * TOKENS_PER_MS;
  const input = reported.input || sent.estimate;
  const output = reported.output || Math.min(written, sent.maxOutput);
  return input === reported.input && output === reported.output
    ? reported
    : { ...reported, input, output, estimated: true };
}

export function costUsd({ input, output, cacheRead, cacheWrite }: Usage, price: Price): number {
  const fresh = Math.max(0, input - cacheRead - cacheWrite);
  return (
    (fresh * price.input +
      cacheRead * price.cacheRead +
      cacheWrite * price.cacheWrite +
      output * price.output) /
    1e6
  );
}

/** A server whose window is too small may drop the start of a request without a word. Only its count gives it away. */
export function seemsTruncated(
  usage: Usage,
  { request, tokens }: { request: ModelRequest; tokens: number },
): boolean {
  const isFarBelow = (estimate: number): boolean => estimate >= 2000 && usage.input < estimate * 0.4;
  // Some tokenizers are much better at other scripts than their bytes suggest, so the characters must say so too.
  return (
    isFarBelow(tokens) &&
    isFarBelow(JSON.stringify([request.system, request.tools, turnsSent(request)]).length / CHARS_PER_TOKEN)
  );
}
