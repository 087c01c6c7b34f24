/** How the owner answers a red call. */
import { type Answer, approvalIdsStartingWith, type Decided, decide } from '../../src/journal/decisions.ts';
import { Obstacle } from '../../src/system/errors.ts';
import type { Fleet } from './fleet.ts';
import { theOnly } from './ids.ts';

export const TOO_LATE: Record<Decided['state'], string> = {
  approved: 'has already been approved',
  denied: 'has already been denied',
  expired: 'has expired: its deadline passed, so its call was cancelled',
  cancelled: 'is no longer wanted: its run was cancelled',
  unknown: 'is no longer known',
  pending: 'could not be decided',
};

/** With no `queue`, the run is woken by a worker's next round. */
interface Desk extends Pick<Fleet, 'redis'>, Partial<Pick<Fleet, 'queue'>> {
  setup: Pick<Fleet['setup'], 'clock'>;
}

/** Of any number of answers to one approval, the first decides. */
export async function decideApproval(
  { redis, queue, setup }: Desk,
  id: string,
  answer: Answer,
): Promise<Decided> {
  const decided = await decide(redis, id, setup.clock(), answer);
  if (decided.changed) await queue?.wakeNext(decided.agent);
  return decided;
}

/** For an id as someone types it. An answer that does not decide gets an `Obstacle` that says why not. */
export async function answerApproval(desk: Desk, prefix: string, answer: Answer): Promise<Decided> {
  const ids = prefix === '' ? [] : await approvalIdsStartingWith(desk.redis, prefix.toLowerCase());
  const decided = await decideApproval(desk, theOnly(ids, prefix, 'approval'), answer);
  if (decided.changed && decided.state === answer.decision) return decided;
  throw new Obstacle(`Approval ${decided.id} ${TOO_LATE[decided.state]}.`);
}
