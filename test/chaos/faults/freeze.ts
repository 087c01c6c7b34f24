import { readFileSync } from 'node:fs';
import { eventually, until } from '../waiting.ts';

/** The woken worker's time to do harm. When all is well it does nothing, so there is no signal to wait for. */
const GRACE_MS = 1000;

/**
 * A worker stops as it records the intent of a write, and wakes when another has made that write. If it is `cutOff`,
 * Redis drops its connections, and it is given up at once; otherwise its locks must run out.
 */
export async function freezeWorker(world, { cutOff }) {
  const { calls, processes, producer, injected } = world;
  const { process: sleeper, task } = await until('a worker froze', () => tryToFreeze(world));

  // The successor is held, since a run that has ended and left Redis would refuse the sleeper with no epoch check.
  const takenOver = calls.trap(
    `another process took ${task} over`,
    (call) =>
      call.task === task && call.process !== sleeper && ['after effect', 'model'].includes(call.stage),
  );
  // Redis cannot tell whose connection is whose, so it drops them all, and those who are awake come back.
  if (cutOff) for (const type of ['pubsub', 'normal']) await producer.redis.client('KILL', 'TYPE', type);
  const successor = await takenOver;

  const seen = calls.log.length;
  processes.child(sleeper).kill('SIGCONT');
  injected.push(cutOff ? 'worker frozen, cut off' : 'worker frozen past its locks');
  const stages = () =>
    calls.log
      .slice(seen)
      .flatMap((call) => (call.process === sleeper && call.task === task ? call.stage : []));
  await eventually(() => stages().length > 0, GRACE_MS);
  // A write that it has begun is in the ledger before the next fault.
  if (stages().includes('before effect'))
    await until(`${sleeper} ended its write`, () => stages().includes('after effect'));
  successor.release();
}

/** Gives the call in which a worker froze. The write may be refused before its intent, and then the run goes on. */
async function tryToFreeze({ calls, processes, producer, clerks }) {
  const call = await calls.trap(
    'a worker was about to write',
    ({ stage, process, agent }) =>
      stage === 'before intent' && processes.named('worker').includes(process) && clerks.includes(agent),
  );
  call.release({ freeze: true });
  const frozen = () =>
    readFileSync(`/proc/${processes.child(call.process).pid}/stat`, 'utf8').includes(') T ');
  await until(
    `${call.process} froze or went on`,
    () => frozen() || !producer.unanswered().some(({ id }) => id === call.task),
  );
  return frozen() && call;
}
