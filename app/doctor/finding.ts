/** What the doctor says, and how one question is asked. */
import { formatDuration } from '../../src/config/duration.ts';
import { messageOf } from '../../src/system/errors.ts';
import { unlessAborted, withDeadline } from '../../src/system/timing.ts';

/** In the order of the report. */
export const AREAS = [
  'settings',
  'redis',
  'disk',
  'clock',
  'hub',
  'service',
  'keys',
  'connectors',
  'sandbox',
  'agents',
] as const;

export type Area = (typeof AREAS)[number];

/** A `problem` stops work now, and a `warning` may later. What could not be looked at is `skipped`, and never `ok`. */
export type Verdict =
  | { level: 'ok' | 'skipped'; message: string; remedy: null }
  | { level: 'warning' | 'problem'; message: string; remedy: string };

export type Finding = { area: Area; subject: string } & Verdict;

export const ok = (message: string): Verdict => ({ level: 'ok', message, remedy: null });
export const skipped = (message: string): Verdict => ({ level: 'skipped', message, remedy: null });
export const warning = (message: string, remedy: string): Verdict => ({ level: 'warning', message, remedy });
export const problem = (message: string, remedy: string): Verdict => ({ level: 'problem', message, remedy });

/** With an `area`, it is something that a probe noticed in passing. */
export type Placed = Verdict & { area?: Area };

export interface Probe {
  area: Area;
  /** What it looks at: a setting's path, a file or an agent. */
  subject: string;
  /** For a failure whose own words name none. */
  remedy: string;
  /** It asks a service, or starts an MCP server. */
  isOnline?: boolean;
  /** Silence is for what does not apply to this home. */
  ask(signal: AbortSignal): Placed[] | Promise<Placed[]>;
}

/** A probe that throws, or is still out after `ms`, has found a problem. */
export async function findingsOf(probe: Probe, ms: number): Promise<Finding[]> {
  const { area, subject, remedy } = probe;
  const verdicts = await inTime(ms, async (signal) => probe.ask(signal)).catch((error: unknown) => [
    problem(...causeAndRemedy(messageOf(error), remedy)),
  ]);
  return verdicts.map((verdict) => ({ area, subject, ...verdict }));
}

/** Rejects after `ms`, whether or not the work heeds its signal. */
export const inTime = <Value>(ms: number, work: (signal: AbortSignal) => Promise<Value>): Promise<Value> =>
  withDeadline({ ms, late: new Error(`No answer came in ${formatDuration(ms)}.`) }, (signal) =>
    unlessAborted(work(signal), signal),
  );

const REMEDY = /(?<=\.)\s+(?=(?:Add|Check|Copy|Free|Install|Renew|Restart|Run|Set|Use|Write|To go on) )/;

/** The harness's errors say what is wrong, and then what to do. */
export function causeAndRemedy(text: string, otherwise: string): [cause: string, remedy: string] {
  const at = text.search(REMEDY);
  return at < 0 ? [text, otherwise] : [text.slice(0, at), text.slice(at).trim()];
}

const MOST_NAMED = 8;

/** One cause makes one finding, however many agents it holds. */
export const some = (names: readonly string[]): string =>
  names.slice(0, MOST_NAMED).join(', ') +
  (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '');
