/** Gives a scratch store a past. */
import { randomUUID } from 'node:crypto';
import type { Thread } from '../../src/journal/events.ts';
import { joined } from '../../src/journal/heritage.ts';
import { ADD_TO_THREAD, THREAD_ARGS, type ThreadName, threadArgs } from '../../src/journal/threads.ts';
import { tidy } from '../../src/memory/fact.ts';
import { memoryIn } from '../../src/memory/store.ts';
import { script } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import type { Fleet } from '../operations/fleet.ts';

/** As facts of the owner's that never expire. A journal's `prepared.memory` fits. */
export async function seedMemory(
  { redis, setup }: Fleet,
  facts: readonly { text: string; id?: string; createdAt?: number }[],
): Promise<void> {
  for (const { text, id, createdAt } of facts) {
    await memoryIn(redis).change({ callId: randomUUID(), now: setup.clock() }, ({ newId, now }) => {
      const put = {
        id: id ?? newId,
        text: tidy(text),
        origin: { by: 'owner', how: 'added' } as const,
        createdAt: createdAt ?? now,
        expiresAt: null,
      };
      return { change: { put, removed: [], swept: [], detail: `seeded ${put.id}` } };
    });
  }
}

const addTurn = script(['threads'], [...THREAD_ARGS], ADD_TO_THREAD);

/** For a thread that has no turns yet. A journal's `prepared.thread` fits. */
export async function seedThread({ redis }: Fleet, name: ThreadName, thread: Thread): Promise<void> {
  const { opening, turns, shown, heritage = joined([]) } = thread;
  for (const turn of opening ? [opening, ...turns] : turns) {
    const entry = { brief: turn, calls: turn.calls, opening: turn, shown, heritage, keepBytes: 2 ** 30 };
    await addTurn(redis, { threads: keys.threads }, threadArgs(name, entry));
  }
  // An opening is a first turn that is no longer kept in brief.
  if (opening) await redis.hdel(keys.thread(`${name.agent}/${name.thread}`), 'brief:1', 'calls:1');
}
