/** One alert when something breaks, and one notice when it has recovered, however many runs it spoils in between. */
import { DAY, HOUR, MINUTE } from '../../src/config/duration.ts';
import type { Incident } from './told.ts';

export type Incidents = Map<string, Incident>;

/** An incident that comes back sooner than this has relapsed. */
const SETTLED_MS = 10 * MINUTE;

/** After this many relapses it is flapping, and counts as recovered only once it has settled. */
const FLAPPING = 2;

/** This long after the alert, one more model that goes down, or agent that fails, is news again. */
const STALE_MS = { model: HOUR, agent: DAY };

const isModel = (subject: string): boolean => subject.startsWith('model:');

export const isOpen = (incident: Incident | undefined): incident is Incident =>
  incident !== undefined && incident.overAt === undefined;

/** Notes that a subject suffers from a cause. True if the owner must be alerted. */
export function raise(
  incidents: Incidents,
  { cause, subject, alert }: Record<'cause' | 'subject' | 'alert', string>,
  now: number,
): boolean {
  const known = incidents.get(cause);
  if (!known || (known.overAt !== undefined && known.relapses < FLAPPING)) {
    const relapses = known ? known.relapses + 1 : 0;
    incidents.set(cause, { since: now, alertedAt: now, subjects: [subject], agents: [], alert, relapses });
    return true;
  }
  known.overAt = undefined;
  if (known.subjects.includes(subject)) return false;
  known.subjects.push(subject);
  if (Math.abs(now - known.alertedAt) < STALE_MS[isModel(subject) ? 'model' : 'agent']) return false;
  known.alertedAt = now;
  return true;
}

/** Notes that these subjects are well again. Gives the incidents whose recovery the owner must hear of now. */
export function mend(
  incidents: Incidents,
  isWell: (subject: string, cause: string) => boolean,
  now: number,
): [string, Incident][] {
  const ended = [...incidents].filter(([cause, incident]) => {
    const left = incident.subjects.filter((subject) => !isWell(subject, cause));
    if (left.length === incident.subjects.length) return false;
    const hadModels = incident.subjects.some(isModel);
    // Once its models are back, it need not wait for the next run of a weekly agent.
    incident.subjects = hadModels && !left.some(isModel) ? [] : left;
    return incident.subjects.length === 0;
  });
  for (const [, incident] of ended) incident.overAt = now;
  return ended.filter(([, { relapses }]) => relapses < FLAPPING);
}

/** Forgets the incidents that have stayed over. Gives those of them whose recovery was held back. */
export function settle(incidents: Incidents, now: number): [string, Incident][] {
  const settled = [...incidents].filter(
    ([, { overAt }]) => overAt !== undefined && Math.abs(now - overAt) >= SETTLED_MS,
  );
  for (const [cause] of settled) incidents.delete(cause);
  return settled.filter(([, { relapses }]) => relapses >= FLAPPING);
}
