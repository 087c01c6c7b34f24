/** How the owner settles what a restore has left waiting. */
import { storedEntry } from '../../src/journal/audit-entry.ts';
import { readJournal } from '../../src/journal/stream.ts';
import { UsageError } from '../../src/system/errors.ts';
import { shorten } from '../../src/system/text.ts';
import { cancelRun } from '../operations/brakes.ts';
import type { Fleet } from '../operations/fleet.ts';
import { resumeHeldRun } from './held-runs.ts';
import { settleItem } from './set-aside.ts';
import { listWaiting, type Waiting } from './waiting.ts';

export type Decision = 'resume' | 'drop';

const BY = 'command';

/** Each of `typed` is the start of an id, `all`, or a kind such as `messages`. Gives what was decided. Nothing here approves a call. */
export async function decideWaiting(fleet: Fleet, typed: string[], decision: Decision): Promise<Waiting[]> {
  const waiting = await listWaiting(fleet.redis);
  const named = new Set(typed.flatMap((word) => namedBy(word, waiting, decision)));
  const chosen = waiting.filter((one) => named.has(one));
  for (const one of chosen) await carryOut(fleet, one, decision);
  return chosen;
}

function namedBy(word: string, waiting: Waiting[], decision: Decision): Waiting[] {
  const isOpen = ({ kind }: Waiting): boolean => kind !== 'approval' || decision === 'drop';
  if (['all', 'runs', 'tasks', 'messages'].includes(word))
    return waiting.filter((one) => isOpen(one) && (word === 'all' || word === `${one.kind}s`));

  const prefix = word.toLowerCase();
  const [one, other] = waiting.filter(
    ({ id, approvalId }) => prefix !== '' && (id.startsWith(prefix) || approvalId?.startsWith(prefix)),
  );
  if (!one)
    throw new UsageError(
      `Nothing that waits has an id that begins with "${shorten(word, 40)}"; \`arnes restore --waiting\` lists them.`,
    );
  if (other) throw new UsageError(`"${word}" is ambiguous: it begins ${one.id} and ${other.id}.`);
  if (isOpen(one)) return [one];
  throw new UsageError(
    `That run waits for an approval: see \`arnes approvals\`, then \`arnes approve ${one.approvalId}\`.`,
  );
}

async function carryOut(fleet: Fleet, { id, kind, agent }: Waiting, decision: Decision): Promise<void> {
  const { redis, queue, setup } = fleet;
  const now = setup.clock();
  const type = decision === 'resume' ? 'resume' : 'cancel';
  const entry = { at: now, type, agent: agent ?? undefined, by: BY } as const;
  if (kind === 'task' || kind === 'message') {
    const detail = `the ${kind} ${id}, which a restore had set aside`;
    return settleItem(redis, id, decision === 'resume', storedEntry({ ...entry, detail }));
  }
  if (decision === 'drop') {
    await cancelRun(fleet, id, BY);
    return;
  }

  const [admitted] = await readJournal(redis, id, 1);
  if (admitted?.type !== 'admitted') return;
  const detail = 'a run that a restore had held';
  await resumeHeldRun(
    redis,
    { ...admitted, runId: id },
    { now, entry: storedEntry({ ...entry, runId: id, detail }) },
  );
  await queue.wakeNext(admitted.agent);
}
