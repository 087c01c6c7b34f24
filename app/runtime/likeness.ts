/** Each worker applies the limits that its own files give. So the hub says what those must be, and a worker compares. */
import { formatDuration, SECOND } from '../../src/config/duration.ts';
import { differing, liveDigests } from '../../src/config/home-digests.ts';
import { hasStopFile } from '../../src/governance/brakes.ts';
import type { Redis } from '../../src/store/connection.ts';
import {
  aheadOfRedis,
  isCopy,
  markOf,
  publishHubHome,
  readHubHome,
  renewMark,
} from '../../src/store/hub-home.ts';
import { runningHub } from '../../src/store/presence.ts';
import { repeat, type Service } from '../../src/system/service.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import type { Setup } from '../operations/fleet.ts';

/** Deadlines, cool-downs and the budget's day are set by one clock and read by another. The shortest cool-down is 10 s. */
const MOST_SKEW_MS = 5 * SECOND;
const MOST_NAMED = 5;

/** Gives a function that publishes this home as the hub's. It writes only what has changed. */
export function publisherOf(setup: Setup, redis: Redis): () => Promise<void> {
  const live = liveDigests(setup);
  let aheadMs = 0;
  return async () => {
    const reading = (await aheadOfRedis(redis, setup.clock)) ?? aheadMs;
    if (Math.abs(reading - aheadMs) > SECOND) aheadMs = reading;
    await publishHubHome(redis, { mark: markOf(setup.home), loaded: setup.loaded, live: live(), aheadMs });
  };
}

export async function keepPublished(setup: Setup, redis: Redis): Promise<Service> {
  const publish = publisherOf(setup, redis);
  renewMark(setup.home);
  await publish();
  return repeat(2 * SECOND, publish, logFailure(setup.log, 'describing the home to the workers'), 0);
}

export interface Likeness {
  isCopy: boolean;
  /** Why this worker may take no runs, and what would mend that. */
  whyAside?: string;
}

/** Gives a function that compares this worker with the hub, as that last was. */
export function comparerOf(setup: Setup, redis: Redis): () => Promise<Likeness> {
  const { home, clock } = setup;
  const live = liveDigests(setup);
  let aheadMs: number | undefined;
  return async () => {
    const [hub, reading] = await Promise.all([readHubHome(redis), aheadOfRedis(redis, clock)]);
    aheadMs = reading ?? aheadMs;
    if (!hub) return { isCopy: false };
    const copy = isCopy(home, hub);
    const skewMs = (aheadMs ?? hub.aheadMs) - hub.aheadMs;
    const whyAside =
      (copy && hasStopFile(home) ? `${home.stop} exists. Remove it` : undefined) ??
      whyUnlike(
        differing(setup.loaded, hub.loaded),
        'Make them alike, and restart whichever has the older',
      ) ??
      (copy ? whyUnlike(differing(live(), hub.live), "Copy the hub's files here") : undefined) ??
      whySkewed(skewMs);
    // With no hub about, the hub's own folder is the truth, whatever was said of it before.
    const isExcused = whyAside !== undefined && !copy && !(await runningHub(redis));
    return { isCopy: copy, whyAside: isExcused ? undefined : whyAside };
  };
}

function whyUnlike(names: string[], remedy: string): string | undefined {
  if (names.length === 0) return undefined;
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  const zone = names.some((name) => name.startsWith('`timezone`'))
    ? ". With no `timezone`, each takes its machine's"
    : '';
  return `its home differs from the hub's in ${names.slice(0, MOST_NAMED).join(', ')}${more}. ${remedy}${zone}`;
}

// It gives no figure, since a reason that changes is logged anew.
const whySkewed = (skewMs: number): string | undefined =>
  Math.abs(skewMs) > MOST_SKEW_MS
    ? `its clock is more than ${formatDuration(MOST_SKEW_MS)} ${skewMs > 0 ? 'ahead of' : 'behind'} the hub's. Set both by NTP`
    : undefined;
