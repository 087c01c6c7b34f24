/** The address rules: whether one request may be made, and to which addresses. */

import type { LookupAddress } from 'node:dns';
import { agentFile } from '../../config/agent.ts';
import { DEFAULT_PORT } from '../../config/http.ts';
import { withoutPassword } from '../../store/address.ts';
import { interfaceAddresses } from '../../store/endpoint.ts';
import { unlessAborted } from '../../system/timing.ts';
import { type Caller, Forbidden } from '../../tools/caller.ts';
import { isPublic, isSame, isThisMachine } from '../http/addresses.ts';
import { addressesOf } from '../http/wire.ts';
import type { Visit } from './place.ts';
import { parseUrl, portOf } from './urls.ts';

const REDIS_PORT = 6379;

export interface Admitted {
  addresses: LookupAddress[];
  isPrivate: boolean;
}

export const howToAllow = ({ host }: URL, { agent }: Caller): string =>
  `To allow it, add \`hosts: [${host.startsWith('[') ? `"${host}"` : host}]\` to ${agentFile(agent.name)}.`;

/** A refusal never tells the address, and for a host that is not named it is the same at every port. */
export async function admit(url: URL, visit: Visit): Promise<Admitted> {
  const { place, caller, signal } = visit;
  const addresses = await addressesOf(url.hostname, place.resolve, signal);
  const own = (place.ownAddresses ?? interfaceAddresses)();
  const isPrivate = addresses.some(({ address }) => !isPublic(address, own));
  if (isPrivate && !caller.isNamed(url))
    throw new Forbidden(`${url.host} is not at a public address. ${howToAllow(url, caller)}`);

  const isHarness = await harnessAt(portOf(url), own, visit);
  if (addresses.some(({ address }) => isHarness(address)))
    throw new Forbidden(`${url.host} is part of Arnés itself, which no setting lets a web tool reach.`);
  return { addresses, isPrivate };
}

/** Tells the addresses at which this port is the harness's. */
async function harnessAt(port: number, own: string[], visit: Visit): Promise<(address: string) => boolean> {
  const found = [
    ...(await unlessAborted(httpAt(port, visit), visit.signal)),
    ...(await redisAt(port, visit)),
  ];
  const isHere = found.some((address) => isThisMachine(address, own));
  return (address) => (isHere && isThisMachine(address, own)) || found.some((one) => isSame(one, address));
}

async function httpAt(port: number, { place }: Visit): Promise<string[]> {
  const isHttpPort =
    port === (place.settings.http.port ?? DEFAULT_PORT) || port === (await place.httpPort?.());
  return isHttpPort ? ['127.0.0.1', ...((await place.hubAddresses?.()) ?? [])] : [];
}

async function redisAt(port: number, { place, signal }: Visit): Promise<string[]> {
  const redis = parseUrl(withoutPassword(place.settings.redis ?? ''));
  if (!redis || Number(redis.port || REDIS_PORT) !== port) return [];
  try {
    const found = await addressesOf(redis.hostname || 'localhost', place.resolve, signal);
    return found.map(({ address }) => address);
  } catch {
    signal.throwIfAborted();
    throw new Forbidden(`Port ${port} is refused for now: Arnés cannot tell whether it leads to itself.`);
  }
}
