import { expect, test } from 'vitest';
import { startFleet } from '../support/fleet.ts';
import { makeHome } from '../support/home.ts';

test('the token and the link open the hub, and nothing else does', async () => {
  const { hub, request } = await startFleet(makeHome());
  expect((await fetch(`${hub.url}/health`)).status).toBe(200);
  expect((await fetch(`${hub.url}/metrics`)).status).toBe(401);
  expect((await request('/metrics')).status).toBe(200);
  const Cookie = (await fetch(hub.loginUrl)).headers.get('Set-Cookie').split(';')[0];
  expect((await fetch(`${hub.url}/metrics`, { headers: { Cookie } })).status).toBe(200);
  expect((await request('/nowhere', { method: 'POST', body: 'x' })).status).toBe(404);
});
