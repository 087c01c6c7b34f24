/** Where the hub last served HTTP, so that the web tools of every worker can keep away from it. */
import { networkInterfaces } from 'node:os';
import { z } from 'zod';
import { parseJson } from '../system/text.ts';
import type { Redis } from './connection.ts';
import { keys } from './keys.ts';

const endpointSchema = z.object({
  port: z.int(),
  url: z.string().optional(),
  addresses: z.array(z.string()),
});

export type Endpoint = z.infer<typeof endpointSchema>;

export const interfaceAddresses = (): string[] =>
  Object.values(networkInterfaces()).flatMap((faces = []) => faces.map(({ address }) => address));

export async function publishEndpoint(redis: Redis, served: { port: number; url: string }): Promise<void> {
  await redis.hset(keys.meta, 'http', JSON.stringify({ ...served, addresses: interfaceAddresses() }));
}

export const readEndpoint = async (redis: Redis): Promise<Endpoint | undefined> =>
  endpointSchema.safeParse(parseJson((await redis.hget(keys.meta, 'http')) ?? '')).data;
