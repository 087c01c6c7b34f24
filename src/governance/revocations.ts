/** The tools that the owner has taken away, from every agent or from one. A revocation holds from the next call. */
import type { Redis } from '../store/connection.ts';
import { keys } from '../store/keys.ts';
import { turn } from './switches.ts';

export interface Revocation {
  tool: string;
  /** Absent for every agent. */
  agent?: string;
}

export async function revocations(redis: Redis): Promise<Revocation[]> {
  return (await redis.smembers(keys.revoked)).toSorted().map((member) => {
    const [tool = '', agent] = member.split(' ');
    return { tool, agent };
  });
}

export async function whyRevoked(redis: Redis, tool: string, agent: string): Promise<string | undefined> {
  const found = (await revocations(redis)).find((one) => one.tool === tool && (one.agent ?? agent) === agent);
  return found && `the owner has revoked ${tool}; \`${grantCommand(found)}\` gives it back`;
}

export const grantCommand = ({ tool, agent }: Revocation): string =>
  `arnes grant ${tool}${agent === undefined ? '' : ` --agent ${agent}`}`;

/** False if it stood so already. */
export const setRevoked = (
  redis: Redis,
  { tool, agent }: Revocation,
  revoked: boolean,
  now: number,
): Promise<boolean> =>
  turn(redis, [revoked ? 'SADD' : 'SREM', keys.revoked, agent === undefined ? tool : `${tool} ${agent}`], {
    at: now,
    type: revoked ? 'revoke' : 'grant',
    tool,
    agent,
  });
