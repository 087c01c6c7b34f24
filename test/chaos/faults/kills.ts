/** `kill -9`. Each kill waits for a call to strike in, and is over when what it killed is back. */
import { setTimeout as sleep } from 'node:timers/promises';
import { serverPid } from '../../support/redis.ts';
import { until } from '../waiting.ts';
import { watchInterrupted } from './recovery.ts';

/** The calls that a kill can be aimed at. */
export const MOMENTS = {
  'in a model call': ({ stage }) => stage === 'model',
  'before an intent': ({ stage }) => stage === 'before intent',
  'after a write': ({ stage, verb, fault }) => stage === 'after effect' && verb === 'send' && !fault,
};

/** Waits for a call of a process in that role, and has it hang until `strike` is over. */
async function during({ calls, processes }, { role, moment }, strike) {
  const call = await calls.trap(
    `some ${role || 'process'} was ${moment}`,
    (call) => processes.named(role).includes(call.process) && MOMENTS[moment](call),
  );
  const result = await strike(call.process);
  call.release();
  return result;
}

/** Gives the watch on the runs that it interrupted. */
async function kill(world, names, fault) {
  const interrupted = watchInterrupted(world, names);
  await Promise.all(names.map((name) => world.processes.kill(name)));
  world.injected.push(fault);
  return interrupted;
}

const killOne = (world, role, moment) =>
  during(world, { role, moment }, (name) => kill(world, [name], `kill ${role}`));

/** The new worker starts only afterwards, so that it is a survivor that takes the runs over. */
export async function killWorker(world, { moment }) {
  const interrupted = await killOne(world, 'worker', moment);
  await interrupted.measure('surviving worker');
  await world.processes.startWorkers();
}

/** Its Redis dies with it, and a worker stands in until it is back. */
export async function killHub(world, { moment }) {
  const interrupted = await killOne(world, 'hub', moment);
  const { readyAt } = await world.processes.startHub();
  await interrupted.measure('restarted hub', readyAt);
}

export async function killEverything(world, { moment, downMs = 0 }) {
  const { processes } = world;
  const interrupted = await during(world, { moment }, () =>
    kill(world, processes.named(), 'kill hub and workers'),
  );
  await sleep(downMs);
  const { readyAt } = await processes.startHub();
  await interrupted.measure(downMs > 0 ? 'restarted hub, long down' : 'restarted hub', readyAt);
  await processes.startWorkers();
}

export async function killRedis(world, { moment }) {
  const pid = () => serverPid(world.producer.redis).catch(() => undefined);
  const doomed = await until('Redis answered', pid);
  await during(world, { moment }, () => process.kill(doomed, 'SIGKILL'));
  world.injected.push('kill Redis');
  await until('Redis was back', async () => ![undefined, doomed].includes(await pid()));
}

/** The second kill falls in the recovery from the first, which is therefore not timed. */
export async function killWorkerThenRedis(world, { moment, gapMs }) {
  await killOne(world, 'worker', moment);
  await sleep(gapMs);
  await killRedis(world, { moment });
  await world.processes.startWorkers();
}
