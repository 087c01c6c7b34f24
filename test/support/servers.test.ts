import { expect, test } from 'vitest';
import { freePort } from './free-port.ts';
import { outsideRedis } from './redis.ts';

test('a free port is given out once, and is none that Linux hands out by default', async () => {
  const ports = [];
  while (ports.length < 400) ports.push(await freePort());

  expect(new Set(ports).size).toBe(400);
  expect(Math.max(...ports)).toBeLessThan(32_768);
});

test('a Redis that cannot start fails its test with the reason', async () => {
  const { port } = await outsideRedis();

  await expect(outsideRedis('--port', String(port))).rejects.toThrow('Address already in use');
});
