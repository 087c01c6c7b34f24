/** The charts need a past, and the demo has none. So its first runs are copied into the archive's earlier days. */
import { randomBytes } from 'node:crypto';
import { DAY } from '../../src/config/duration.ts';
import { Archive } from '../../src/journal/archive.ts';
import type { Fleet } from '../operations/fleet.ts';

/** How often each run is copied into yesterday, the day before, and so on. */
const COPIES = [3, 2, 2, 1, 2, 1];

export async function inventPast({ history, setup }: Fleet): Promise<void> {
  const runs = (await history.newest(Number.POSITIVE_INFINITY)).filter(({ route }) => route === 'queued');
  const journals = await Promise.all(runs.map(({ runId }) => history.journal(runId)));
  const whole = journals.filter(
    (events) => events.at(-1)?.type === 'ended' && !events.some(({ type }) => type === 'delegated'),
  );
  const daysAgo = COPIES.flatMap((copies, index) => Array<number>(copies).fill(index + 1));
  await new Archive(setup.home.runs).add(
    daysAgo.flatMap((days) =>
      whole.map((events) => ({
        runId: randomBytes(8).toString('hex'),
        events: events.map((event) => ({ ...event, at: event.at - days * DAY })),
      })),
    ),
  );
}
