import { once } from 'node:events';
import { hostname } from 'node:os';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { checkHome } from '../../app/operations/check.ts';
import { reportOutages } from '../../app/runtime/lifecycle.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { parseAddress, withoutPassword } from '../../src/store/address.ts';
import { connect } from '../../src/store/connection.ts';
import { inspectRights } from '../../src/store/ownership.ts';
import { pidSpace, seenToDie } from '../../src/store/presence.ts';
import { selfSigned } from '../support/certificate.ts';
import { cliOf } from '../support/cli.ts';
import { calls, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';
import { clientOf, outsideRedis, tlsRedis } from '../support/redis.ts';

const ODD = 'p@ss/w#rd%41:?x%';

test('a password may hold anything, escaped or not, and is never printed', async () => {
  const { url, port } = await outsideRedis();
  const admin = await clientOf(url);
  for (const password of [ODD, 'looks%40escaped', '6379/0?a=b', 'a b\\c ñ']) {
    await admin.acl('SETUSER', 'me', 'reset', 'on', `>${password}`, '~*', '+@all');
    for (const written of [password, encodeURIComponent(password)]) {
      const address = `redis://me:${written}@127.0.0.1:${port}/2`;
      expect(await (await clientOf(address)).client('INFO')).toMatch(/db=2 .*user=me/);
      expect(withoutPassword(address)).toBe(`${url}/2`);
    }
  }
  expect(withoutPassword(`${url}?password=a@b`)).toBe(url);
  expect(parseAddress('/run/me@home/redis.sock')).toEqual({
    server: '/run/me@home/redis.sock',
    passwords: [],
  });
});

test('each way to get TLS or the password wrong names its remedy', async () => {
  const { port, pem } = await tlsRedis('--requirepass', ODD);
  const [good, tls] = [`rediss://:${ODD}@127.0.0.1:${port}`, { ...pem, ca: pem.cert }];
  const refusal = async (...args) => {
    const { message } = await clientOf(...args).then(
      () => ({ message: 'it connected' }),
      (error) => error,
    );
    expect(message).not.toContain('p@ss');
    return message;
  };
  vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0');
  const quiet = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => {
    vi.unstubAllEnvs();
    quiet.mockRestore();
  });

  expect(await refusal(good, tls)).toBe('it connected');
  expect(await refusal(good.replace('@127', 'x@127'), tls)).toContain('refuses the user or the password');
  expect(await refusal(withoutPassword(good), tls)).toContain('wants a password');
  expect(await refusal(good, pem)).toContain('`redisTls.ca`');
  expect(await refusal(good, { ...pem, ca: selfSigned().cert })).toContain('`redisTls.ca`');
  expect(await refusal(good, { ...tls, servername: 'other.test' })).toContain('is for another name');
  expect(await refusal(good, { ca: pem.cert })).toContain('`redisTls.cert`');
  expect(await refusal(good, { ca: pem.cert, ...selfSigned() })).toContain('`redisTls.cert`');
  expect(await refusal(good, { ...tls, key: selfSigned().key })).toContain('a certificate and its own key');
  expect(await refusal(good.replace('rediss', 'redis'))).toContain('write rediss://');
  expect(await refusal(`rediss://:${ODD}@127.0.0.1:port`)).toContain('Write it as');
  expect(await refusal((await outsideRedis()).url.replace('redis', 'rediss'))).toContain(
    'does not speak TLS',
  );
});

test("the host's name is sent, for a proxy that serves several", async () => {
  const names = [];
  const SNICallback = (name, done) => done(null, void names.push(name));
  const server = createServer({ ...selfSigned(), SNICallback }).listen(0, 'localhost');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  await expect(connect(`rediss://localhost:${server.address().port}`)).rejects.toThrow('Cannot use');
  expect(names).toContain('localhost');
});

test.each([
  ['rediss://h', { ca: 'none.pem' }, 'cannot be read'],
  ['rediss://h', { ca: 'notes.txt' }, 'holds no certificate'],
  ['rediss://h', { cert: 'notes.txt' }, 'both `cert` and `key`'],
  ['redis://h', {}, 'not encrypted'],
])('`check` refuses %s with %o', async (redis, redisTls, why) => {
  const home = makeHome({ 'arnes.yaml': stringify({ redis, redisTls }), 'notes.txt': 'Hello.' });
  expect((await checkHome(placeOf(home), loadSetup)).errors).toMatchObject([
    { message: expect.stringContaining(why) },
  ]);
});

test('a right that the user lacks is found at the start, and a changed password is told', async () => {
  const { url, port } = await outsideRedis();
  const [admin, address] = [await clientOf(url), `redis://me:pw@127.0.0.1:${port}`];
  const grant = (rights) => admin.acl('SETUSER', 'me', 'reset', 'on', '>pw', ...rights.split(' '));
  const inspect = async (rights) => {
    await grant(rights);
    return inspectRights(await clientOf(address), address);
  };
  for (const rights of ['~* resetchannels +@all', '~* &* +@all -@scripting', '~other:* &* +@all'])
    await expect(inspect(rights)).rejects.toThrow(/NOPERM.*ACL SETUSER/);
  expect(await inspect('~arnes:* &arnes:* +@all')).toContain('replyTo');
  expect(await inspect('~* &arnes:* +@all -@dangerous +info')).toBeUndefined();

  const { log, logged } = placeOf(makeHome());
  reportOutages(await clientOf(address), log);
  await admin.acl('SETUSER', 'me', 'resetpass', '>new');
  await admin.client('KILL', 'USER', 'me');
  await expect.poll(() => logged.map(({ msg }) => msg).join()).toContain('refuses the user or the password');
});

test('the commands use TLS too, and an agent gets neither the password, the key nor the port', async () => {
  const { port, pem } = await tlsRedis('--requirepass', ODD);
  const env = { ARNES_REDIS_URL: `rediss://:${ODD}@127.0.0.1:${port}` };
  const { root } = makeHome(pem);
  const home = makeHome({
    'arnes.yaml': stringify({ redisTls: { ca: `${root}/cert`, cert: `${root}/cert`, key: `${root}/key` } }),
    'agents/a.md': agentFile(`tools: [file_read, web_fetch]\nfolders: [${root}]\nhosts: [127.0.0.1]`),
  });
  const tries = calls(
    ['file_read', { path: `${root}/key` }],
    ['web_fetch', { url: `http://127.0.0.1:${port}/` }],
  );
  const hub = await startFleet(home, { env, script: [tries, `It is ${ODD}`] });
  const { run, steps } = await hub.run('a');
  expect(steps[0].calls.map(({ fault }) => fault)).toEqual(['denied', 'denied']);
  expect(run.output).toContain('It is [secret]');

  const { json } = cliOf(home, env);
  const [status, runs] = await Promise.all([json('status'), json('runs')]);
  expect(status.redis).toBe(`rediss://127.0.0.1:${port}`);
  expect(runs).toHaveLength(1);
});

test.each([
  ['redis://:a?password=b@h:1', 'redis://h:1', ['a?password=b']],
  ['redis://h?db=1&password=a%40b', 'redis://h?db=1&password=a%40b', ['a@b']],
])('in %s a query is told from a password', (address, server, passwords) => {
  expect(parseAddress(address)).toMatchObject({ server, passwords });
});

test("a process is not taken for dead because another machine has this one's name", () => {
  const member = { host: hostname(), pid: 2 ** 30 };
  expect(
    [pidSpace(), 'another boot', undefined].map((space) => seenToDie({ ...member, pidSpace: space })),
  ).toEqual([true, false, false]);
});
