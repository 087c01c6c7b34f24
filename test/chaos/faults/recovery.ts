import { eventually } from '../waiting.ts';

/**
 * Notes the clerks' runs that these processes are in the middle of. Other agents are left out, since their runs may
 * also be waiting for a model to come back, or for money.
 */
export function watchInterrupted({ calls, producer, clerks, recoveries }, victims) {
  const [killedAt, seen] = [performance.now(), calls.log.length];
  const interrupted = producer.unanswered().filter(({ id, agent }) => {
    const latest = calls.log.findLast(({ task }) => task === id);
    return clerks.includes(agent) && latest?.open && !latest.fault && victims.includes(latest.process);
  });
  const movedAt = ({ id, answeredAt }) =>
    calls.log.slice(seen).find(({ task, process }) => task === id && !victims.includes(process))?.at ??
    answeredAt;

  return {
    /** Records how long after `since` each of them made its next call, or ended. */
    async measure(by, since = killedAt) {
      await eventually(() => interrupted.every(movedAt));
      for (const task of interrupted)
        recoveries.push({ by, ms: Math.max(0, (movedAt(task) ?? Infinity) - since) });
    },
  };
}
