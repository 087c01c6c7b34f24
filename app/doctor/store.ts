/** Reaches Redis, and asks all that needs it. With no hub running it stands in for one, as any command does. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withoutPassword } from '../../src/store/connection.ts';
import { DiskFull } from '../../src/store/room.ts';
import { messageOf } from '../../src/system/errors.ts';
import { findProgram } from '../../src/system/programs.ts';
import { within } from '../../src/system/timing.ts';
import type { Place } from '../operations/fleet.ts';
import { type Attachment, attach } from '../runtime/attach.ts';
import { agentProbes } from './agents.ts';
import { storedClockProbes } from './clock.ts';
import { MAKE_ROOM } from './disk.ts';
import {
  causeAndRemedy,
  type Finding,
  findingsOf,
  inTime,
  ok,
  problem,
  skipped,
  warning,
} from './finding.ts';
import { hubProbes, NO_HUB } from './hub.ts';
import type { Reading } from './reading.ts';
import { redisProbes } from './redis.ts';

const OF_PRIVATE = 'Restart the hub. If none is running, `arnes start` says more.';
const OF_OUTSIDE =
  'See that the server runs and can be reached from here, at the address that `redis` gives.';

export async function examineStore(place: Place, { store, setup }: Reading, ms: number): Promise<Finding[]> {
  if (!store) return [];
  const isPrivate = store.redis === undefined;
  if (isPrivate && !existsSync(join(place.home.data, 'redis'))) return neverStarted(place);

  const subject = store.redis === undefined ? 'private' : withoutPassword(store.redis);
  const attaching = attach({ ...place, settings: store });
  let attachment: Attachment;
  try {
    attachment = await inTime(ms, () => attaching);
  } catch (error) {
    attaching.then((late) => late.stop()).catch(() => {});
    const cause = causeAndRemedy(
      messageOf(error),
      error instanceof DiskFull ? MAKE_ROOM : isPrivate ? OF_PRIVATE : OF_OUTSIDE,
    );
    return [
      { area: 'redis', subject, ...problem(...cause) },
      {
        area: 'agents',
        subject: 'schedules',
        ...skipped('Neither they nor the hub can be examined without Redis.'),
      },
    ];
  }
  const { redis } = attachment;
  const probes = [
    ...redisProbes(attachment, place.home, { subject, isPrivate }),
    ...storedClockProbes(redis, place.clock, isPrivate),
    ...hubProbes(attachment, place.home, setup),
    ...(setup ? agentProbes(redis, setup) : []),
  ];
  const findings = await Promise.all(probes.map((probe) => findingsOf(probe, ms)));
  await within(ms, attachment.stop());
  return findings.flat();
}

/** There is nothing stored to look at, and a look is no reason to fetch a server. */
function neverStarted({ env }: Place): Finding[] {
  const server = findProgram(['redis-server', 'valkey-server'], env.PATH);
  const verdict = server
    ? ok(`It has not been started yet, and will be ${server}.`)
    : warning(
        'No redis-server or valkey-server is on the PATH.',
        'Install one. On Debian and its relatives the first `arnes start` otherwise fetches its own.',
      );
  return [
    { area: 'redis', subject: 'private', ...verdict },
    { area: 'hub', subject: 'process', ...NO_HUB },
  ];
}
