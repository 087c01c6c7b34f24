/** The pending approvals, and the deciding of them. */
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { insisting, type Redis } from '../store/connection.ts';
import { refuseNewer } from '../store/format.ts';
import { keys } from '../store/keys.ts';
import { type Approval, approvalOf } from './approval.ts';
import { decideScript } from './approval-scripts.ts';
import { DECISIONS } from './codes.ts';
import { fold } from './fold.ts';
import { keysOf } from './run-keys.ts';
import { readJournal } from './stream.ts';

const answer = z.tuple([z.enum([...DECISIONS, 'pending', 'unknown']), z.number()]);

export interface Decided {
  id: string;
  runId: string;
  agent: string;
  tool: string;
  state: z.infer<typeof answer>[0];
  /** It was pending until this request. */
  changed: boolean;
}

export interface Answer {
  decision: 'approved' | 'denied';
  /** Where the owner answered, such as `terminal`. */
  by: string;
}

const HALT = { decision: 'cancelled', by: 'the halt' } as const;

/** Past its deadline an approval expires, whatever the answer. With no answer, that is all that can happen. */
export async function decide(
  redis: Redis,
  id: string,
  now: number,
  given?: Answer | typeof HALT,
): Promise<Decided> {
  const { v, runId = '', agent = '', tool = '' } = await redis.hgetall(keys.approval(id));
  refuseNewer(v, `The approval ${id}`);
  const args = { approvalId: id, runId, agent, now, token: randomUUID(), decision: '', by: '', ...given };
  const [state, changed] = answer.parse(
    await insisting(() => decideScript(redis, keysOf(agent, runId), args)),
  );
  return { id, runId, agent, tool, state, changed: changed === 1 };
}

export async function expireApprovals(redis: Redis, now: number): Promise<void> {
  const due = await redis.zrangebyscore(keys.approvals, '-inf', now);
  await Promise.all(due.map((id) => decide(redis, id, now)));
}

/** A halt ends the owner's own runs, so those that wait go back into their lines, where they are claimed to be ended. */
export async function withdrawOwnApprovals(redis: Redis, now: number): Promise<void> {
  const withdraw = async (id: string) =>
    (await redis.hget(keys.approval(id), 'own')) === '1' && decide(redis, id, now, HALT);
  await Promise.all((await redis.zrange(keys.approvals, 0, '-1')).map(withdraw));
}

/** Soonest deadline first. */
export async function pendingApprovals(redis: Redis, now: number): Promise<Approval[]> {
  const approvals: Approval[] = [];
  for (const id of await redis.zrangebyscore(keys.approvals, `(${now}`, '+inf')) {
    const runId = (await redis.hget(keys.approval(id), 'runId')) ?? '';
    const journal = await readJournal(redis, runId);
    const approval = journal.length > 0 ? approvalOf(fold(runId, journal)) : undefined;
    if (approval?.id === id) approvals.push(approval);
  }
  return approvals;
}

export const countPending = (redis: Redis, now: number): Promise<number> =>
  redis.zcount(keys.approvals, `(${now}`, '+inf');

/** The settled ones are among them, so that a prefix which once meant one approval never comes to mean another. */
export async function approvalIdsStartingWith(redis: Redis, prefix: string): Promise<string[]> {
  const lists = await Promise.all([
    redis.zrange(keys.approvals, 0, '-1'),
    redis.lrange(keys.settledApprovals, 0, -1),
  ]);
  return [...new Set(lists.flat())].filter((id) => id.startsWith(prefix));
}
