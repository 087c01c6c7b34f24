/** One circuit breaker, as pure transitions. A breaker that has seen no failure is `undefined`. */
import { z } from 'zod';
import { MINUTE, SECOND } from '../src/config/duration.ts';
import type { Ailment, Entry } from '../src/executor/guard.ts';
import { isOwn } from '../src/journal/run-state.ts';
import { remainingMs } from '../src/system/clock.ts';

const FAILURES = 3;
const WINDOW_MS = MINUTE;

/** An agent's probe is a whole run, so it waits longer than a model's or a tool's. */
const coolDownOf = (name: string) =>
  name.startsWith('agent:')
    ? { firstMs: MINUTE, maxMs: 30 * MINUTE }
    : { firstMs: 10 * SECOND, maxMs: 5 * MINUTE };

export const breakerSchema = z.object({
  /** The latest failures, and how many of them have come in a row. */
  failures: z.array(z.object({ kind: z.string(), at: z.number() })),
  inARow: z.number(),
  kind: z.string(),
  detail: z.string(),
  open: z.object({ since: z.number(), forMs: z.number() }).optional(),
  /** While this is set, it is half-open. */
  probe: z.object({ runId: z.string(), since: z.number(), forMs: z.number() }).optional(),
});

export type Breaker = z.infer<typeof breakerSchema>;

export const stateOf = (breaker: Breaker | undefined): 'closed' | 'open' | 'half-open' =>
  breaker?.probe ? 'half-open' : breaker?.open ? 'open' : 'closed';

/** How long a caller must wait before it is worth asking again. Zero if it may go ahead, as a probe if need be. */
export function waitMs(
  breaker: Breaker | undefined,
  now: number,
  entry?: Pick<Entry, 'name' | 'run'>,
): number {
  const { open, probe } = breaker ?? {};
  if (probe) {
    // A probe's own run comes again only if its worker died, or with a second call that is part of the same probe.
    const left = probe.runId === entry?.run.runId ? 0 : remainingMs(probe.since, probe.forMs, now);
    // Most probes are quick. The longer this one has taken, the less often it is looked at.
    return left > 0 ? Math.min(30 * SECOND, Math.max(SECOND, probe.forMs - left)) : 0;
  }
  if (!open) return 0;
  // The owner may have just mended it, and need not sit out a cool-down that has grown.
  const forMs = entry && isOwn(entry.run.admitted) ? coolDownOf(entry.name).firstMs : open.forMs;
  return remainingMs(open.since, forMs, now);
}

export const probed = (breaker: Breaker, { run, timeoutMs }: Entry, now: number): Breaker => ({
  ...breaker,
  probe: { runId: run.runId, since: now, forMs: timeoutMs + 5 * SECOND },
});

/** How a call got in. One that got in while the breaker was closed says nothing once it has opened. */
export type Admission = 'closed' | 'probe' | 'insisted';

export function afterSuccess(
  breaker: Breaker | undefined,
  admission: Admission,
  now: number,
): Breaker | undefined {
  if (!breaker || (breaker.open && admission !== 'closed')) return undefined;
  if (breaker.open) return breaker;
  return breaker.failures.some(({ at }) => isRecent(at, now)) ? { ...breaker, inARow: 0 } : undefined;
}

export function afterFailure(
  breaker: Breaker | undefined,
  { name, admission, now }: { name: string; admission: Admission; now: number },
  { kind, detail, blame }: Ailment,
): Breaker {
  const { firstMs, maxMs } = coolDownOf(name);
  if (breaker?.open) {
    if (admission !== 'probe') return breaker;
    return {
      ...breaker,
      kind,
      detail,
      probe: undefined,
      open: { since: now, forMs: Math.min(maxMs, 2 * breaker.open.forMs) },
    };
  }
  const earlier = (breaker?.failures ?? []).filter(({ at }) => isRecent(at, now));
  const failures = [...earlier, { kind, at: now }].slice(-20);
  const inARow = breaker && (blame !== 'possible' || breaker.kind === kind) ? breaker.inARow + 1 : 1;
  const opens =
    blame === 'certain' ||
    inARow >= FAILURES ||
    failures.filter((one) => one.kind === kind).length >= FAILURES;
  return { failures, inARow, kind, detail, open: opens ? { since: now, forMs: firstMs } : undefined };
}

/** A probe that showed nothing makes way for the next. */
export const afterNothing = (breaker: Breaker | undefined, admission: Admission): Breaker | undefined =>
  breaker && admission === 'probe' ? { ...breaker, probe: undefined } : breaker;

const isRecent = (at: number, now: number): boolean => Math.abs(now - at) < WINDOW_MS;
