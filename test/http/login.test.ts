import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../src/config/duration.ts';
import { cliOf } from '../support/cli.ts';
import { startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { logIn, send } from './client.ts';
import { routesOf } from './routes.ts';

const HOOK_SECRET = 'the secret of a webhook';

test('no route but the health check answers without its secret', async () => {
  const home = makeHome({
    'arnes.yaml': `webhooks: { a: { secret: ${HOOK_SECRET} } }`,
    'agents/a.md': agentFile(),
  });
  const { hub } = await startFleet(home, { script: ['Done.'] });
  const { Cookie, key } = await logIn(hub.loginUrl);
  const [name, session] = Cookie.split('=');
  const code = new URL(hub.loginUrl).searchParams.get('code');
  const routes = await routesOf(hub, { agent: 'a', queueName: 'runs' });
  expect(routes.map((route) => route.join(' '))).toEqual(
    expect.arrayContaining([
      'GET /metrics',
      'POST /api/halt',
      'POST /hooks/a',
      'PUT /queues/api/queues/runs/promote',
    ]),
  );

  const answered = async (headers, tried = routes) => {
    const open = [];
    for (const [method, path] of tried) {
      const reply = await send(hub.url, path, { method, headers });
      if (reply.status !== 401) open.push(`${method} ${path}`);
      expect(reply.headers).toMatchObject({
        'content-security-policy': expect.stringMatching(/^default-src 'none';.* frame-ancestors 'none'/),
        'cache-control': 'no-store',
        'referrer-policy': 'no-referrer',
        'x-content-type-options': 'nosniff',
      });
    }
    return open;
  };
  const health = ['GET /health', 'GET /healthz'];
  expect(await answered({})).toEqual(health);
  expect(
    await answered({ Authorization: `Bearer ${session}`, Cookie: `${name}=${code}`, 'X-Arnes-Key': key }),
  ).toEqual(health);
  expect(await answered({ Authorization: `Bearer ${HOOK_SECRET}` })).toEqual(['POST /hooks/a', ...health]);

  const disguised = [
    '/health/../metrics',
    '/hooks/a/../../metrics',
    '//metrics',
    '/%6detrics',
    `/?token=${home.read('data/token')}`,
  ];
  expect(
    await answered(
      { Authorization: 'Bearer ' },
      disguised.map((path) => ['GET', path]),
    ),
  ).toEqual([]);
  expect((await send(hub.url, '/login/%2e%2e/queues')).status).toBe(400);
  expect((await send(hub.url, '/health')).text).toBe('{"ok":true}');
});

test('a browser logs in by the link for an hour, or by the token, and stays in for 90 days', async () => {
  let ahead = 0;
  const home = makeHome();
  const { hub } = await startFleet(home, { clock: () => Date.now() + ahead });
  const [token, link] = [home.read('data/token'), hub.loginUrl];
  const asBrowser = (path, headers, rest) =>
    send(hub.url, path, { headers: { Accept: 'text/html', ...headers }, ...rest });

  expect(await asBrowser('/')).toMatchObject({
    status: 401,
    text: expect.stringMatching(/arnes start.*data\/token/),
  });
  const { cookie, Cookie, key } = await logIn(link);
  expect(cookie).toMatch(/; HttpOnly; SameSite=Strict$/);
  expect([link, cookie, key].join()).not.toContain(token);
  expect((await asBrowser('/metrics', { Cookie: `other=%; ${Cookie}` })).status).toBe(200);

  ahead = HOUR;
  const old = link.slice(hub.url.length);
  expect(await asBrowser(old)).toMatchObject({
    status: 401,
    text: expect.stringContaining('A link lasts an hour.'),
  });
  expect((await asBrowser(old, { Cookie })).headers).toMatchObject({ location: '/' });
  const prolonged = old.replace(/=\w+\./, '=zzzzzzzzz.');
  expect((await asBrowser(prolonged)).status).toBe(401);

  const form = (body, headers) => asBrowser('/login', headers, { method: 'POST', body });
  expect(await form('token=wrong')).toMatchObject({
    status: 401,
    text: expect.stringContaining('That is not the token.'),
  });
  expect(
    (await form(`token=${token}%0A`, { 'X-Forwarded-Proto': 'https' })).headers['set-cookie'][0],
  ).toContain('; Secure');
  expect((await form(['token=', 'x'.repeat(5000)])).status).toBe(413);

  ahead = 90 * DAY;
  expect((await asBrowser('/metrics', { Cookie })).status).toBe(401);
});

test('other sites, other ports and other names are kept out', async () => {
  const home = makeHome({ 'arnes.yaml': 'http: { names: [Pi.Local, señal.example] }' });
  const { hub } = await startFleet(home);
  const Authorization = `Bearer ${home.read('data/token')}`;
  const { Cookie, key } = await logIn(hub.loginUrl);

  const under = async (Host) =>
    (await send(hub.url, '/metrics', { headers: { Host, Authorization } })).status;
  for (const host of [
    'localhost:1',
    '192.168.1.5:7058',
    '[::1]:7058',
    'pi.local.',
    'PI.local:80',
    'xn--seal-hqa.example',
  ])
    expect(await under(host), host).toBe(200);
  for (const host of ['evil.test', '127.0.0.1.evil.test', 'localhost.evil.test', 'evil.pi.local'])
    expect(await under(host), host).toBe(403);

  // 404 means that it got past every guard.
  const post = async (headers, body) =>
    (await send(hub.url, '/nowhere', { method: 'POST', headers, body })).status;
  const page = { Cookie, 'X-Arnes-Key': `${'0'.repeat(32)} ${key}` };
  expect(await post({ ...page, Origin: hub.url })).toBe(404);
  expect(await post({ ...page, Origin: 'https://pi.local', 'Sec-Fetch-Site': 'same-origin' })).toBe(404);
  expect(await post({ Authorization })).toBe(404);
  for (const from of [
    { Origin: 'http://127.0.0.1:1' },
    { Origin: 'null' },
    { Origin: 'https://evil.test' },
    { 'Sec-Fetch-Site': 'same-site' },
    { 'Sec-Fetch-Site': 'cross-site' },
  ])
    expect([await post({ ...page, ...from }), await post({ Authorization, ...from })]).toEqual([403, 403]);

  // A server on another port is sent the cookie, and can say that it is whoever it likes.
  expect(await post({ Cookie, Origin: hub.url, 'Sec-Fetch-Site': 'same-origin' })).toBe(403);
  expect((await send(hub.url, '/login', { headers: { Cookie } })).text).not.toContain(key);

  const large = 'x'.repeat(1024 * 1024 + 1);
  expect([await post({ Authorization }, large), await post({ Authorization }, [large])]).toEqual([413, 413]);
  expect((await send(hub.url, '/health', { headers: { Cookie: 'x'.repeat(33_000) } })).status).toBe(431);
});

test('the token is private, lasts, stays secret, and is replaced if its file is damaged', async () => {
  const home = makeHome({ 'agents/a.md': agentFile() });
  const script = ({ task }) => task;
  const first = await startFleet(home, { script });
  const token = home.read('data/token');
  const { Cookie } = await logIn(first.hub.loginUrl);
  const statusOf = async ({ hub }, headers) => (await send(hub.url, '/metrics', { headers })).status;
  expect(statSync(`${home.data}/token`).mode & 0o777).toBe(0o600);
  expect((await first.run('a', `Say ${token}`)).run.output).toContain('Say [secret]');
  await first.stop();

  const second = await startFleet(home, { script });
  expect(await statusOf(second, { Authorization: `Bearer ${token}` })).toBe(200);
  expect(await statusOf(second, { Cookie })).toBe(200);
  await second.stop();

  home.write('data/token', 'short\n');
  const third = await startFleet(home, { script });
  for (const given of ['', 'short', token])
    expect(await statusOf(third, { Authorization: `Bearer ${given}` })).toBe(401);
  expect(await statusOf(third, { Cookie })).toBe(401);
  expect((await third.request('/metrics')).status).toBe(200);
  expect(third.logged.map(({ msg }) => msg).join()).toContain('was empty or damaged');
  expect((await logIn(third.hub.loginUrl)).Cookie.split('=')[0]).not.toBe(Cookie.split('=')[0]);
});

test("`arnes dashboard` gives a fresh link while a hub runs, and the login speaks the fleet's language", async () => {
  const home = makeHome({ 'arnes.yaml': 'language: es', 'agents/a.md': agentFile() });
  const { hub, stop } = await startFleet(home, { script: [] });
  const cli = cliOf(home);

  const { url, loginUrl } = await cli.json('dashboard');
  const { Cookie } = await logIn(loginUrl);
  expect([url, (await send(url, '/api/status', { headers: { Cookie } })).status]).toEqual([hub.url, 200]);
  expect((await send(url, '/login?code=old', { headers: { Accept: 'text/html' } })).text).toMatch(
    /lang="es".*Ese enlace no es válido/s,
  );

  await stop();
  expect(await cli.arnes('dashboard')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('arnes start'),
  });
});
