/** Whether a hub runs, is let work, and is heard. */
import { outboxStatus } from '../../queues/outbox-status.ts';
import type { Home } from '../../src/config/home.ts';
import { hasStopFile } from '../../src/governance/brakes.ts';
import { diskHalt } from '../../src/governance/disk-halt.ts';
import type { Redis } from '../../src/store/connection.ts';
import { readEndpoint } from '../../src/store/endpoint.ts';
import { keys } from '../../src/store/keys.ts';
import { refuseOlderHub } from '../../src/store/ownership.ts';
import { nameOf, pidSpace, runningHub, workersAside } from '../../src/store/presence.ts';
import { count } from '../../src/system/text.ts';
import { stateOf } from '../../supervisors/breaker-rules.ts';
import { readBreakers } from '../../supervisors/breakers.ts';
import type { Setup } from '../operations/fleet.ts';
import { whyDeaf } from '../operations/status.ts';
import type { Attachment } from '../runtime/attach.ts';
import { callOut } from '../runtime/call-out.ts';
import { MAKE_ROOM } from './disk.ts';
import { causeAndRemedy, ok, type Probe, problem, some, type Verdict, warning } from './finding.ts';

export const START = 'Run `arnes service install`, or `arnes start`.';

export const NO_HUB = warning('No hub is running, so nothing runs on a schedule.', START);

const SEE_LOG = "See the hub's log.";

export function hubProbes({ redis, isCopy }: Attachment, home: Home, setup?: Setup): Probe[] {
  const probe = (subject: string, ask: Probe['ask'], remedy = SEE_LOG): Probe => ({
    area: 'hub',
    subject,
    remedy,
    ask,
  });
  return [
    probe(
      'process',
      (signal) => ofProcess(redis, signal),
      'The hub is frozen or overloaded. Restart it; under `arnes service install` a watchdog does that.',
    ),
    probe('halt', () => ofHalt(redis, home, isCopy)),
    probe('workers', async () =>
      (await workersAside(redis)).map((worker) =>
        warning(
          ...causeAndRemedy(
            `The worker (${nameOf(worker)}) takes no runs: ${worker.why}.`,
            "See that worker's log.",
          ),
        ),
      ),
    ),
    probe('breakers', () => ofBreakers(redis)),
    ...(setup ? [probe('messages', () => ofMessages(redis, setup))] : []),
  ];
}

async function ofProcess(redis: Redis, signal: AbortSignal): Promise<Verdict[]> {
  const hub = await runningHub(redis);
  if (!hub) return [NO_HUB];
  await refuseOlderHub(redis);
  // Redis lists a frozen process like any other. Only on the hub's own machine is its address sure to be the hub's.
  const url = hub.pidSpace === pidSpace() ? (await readEndpoint(redis))?.url : undefined;
  const answer = url === undefined ? undefined : await callOut(`${url}/health`, { method: 'GET' }, signal);
  if (typeof answer === 'string' || answer?.ok === false)
    throw new Error(
      `The hub (${nameOf(hub)}) fails its health check: ${typeof answer === 'string' ? answer : `HTTP ${answer.status}`}.`,
    );
  const edited = (await redis.smembers(keys.unloadedEdits)).toSorted();
  return [
    ok(`The hub is running (${nameOf(hub)}).`),
    ...(edited.length > 0
      ? [warning(`${some(edited)} changed after it started, and it has the old.`, 'Restart the hub.')]
      : []),
  ];
}

async function ofHalt(redis: Redis, home: Home, isCopy: boolean): Promise<Verdict[]> {
  const [causes, disk] = await Promise.all([redis.hkeys(keys.halt), diskHalt(redis)]);
  const unhalt = 'Run `arnes unhalt` when it may go on.';
  return [
    causes.includes('command') && problem('The fleet is halted.', unhalt),
    hasStopFile(home) && problem(`${home.stop} exists, and halts the work.`, unhalt),
    isCopy && causes.includes('file') && problem("The hub's home has a STOP file.", 'Remove it there.'),
    disk && problem(`The fleet is halted: ${disk.detail}.`, MAKE_ROOM),
  ].filter((verdict) => typeof verdict === 'object');
}

async function ofBreakers(redis: Redis): Promise<Verdict[]> {
  return (await readBreakers(redis))
    .filter((breaker) => stateOf(breaker) !== 'closed' && !breaker.name.startsWith('agent:'))
    .map(({ name, detail }) =>
      warning(
        `${name} is open: ${detail}`,
        'Mend that cause. The next call is a probe, and closes it if it succeeds.',
      ),
    );
}

async function ofMessages(redis: Redis, { settings, destinations }: Setup): Promise<Verdict[]> {
  const [{ errors, undelivered }, deaf] = await Promise.all([
    outboxStatus(redis, destinations),
    whyDeaf(redis, settings),
  ]);
  const retried = 'Mend that cause. The hub keeps trying, and needs a restart only for a change of settings.';
  const lost = `${count(undelivered, 'message')} could not be delivered at all.`;
  return [
    ...(deaf ? [problem(`You are not heard on Telegram: ${deaf}`, retried)] : []),
    ...Object.entries(errors).map(([destination, why]) =>
      problem(`Nothing reaches ${destination}: ${why}`, retried),
    ),
    ...(undelivered > 0
      ? [
          warning(
            lost,
            `They are in the Redis stream ${keys.undelivered}. Delete it once you have read them.`,
          ),
        ]
      : []),
  ];
}
