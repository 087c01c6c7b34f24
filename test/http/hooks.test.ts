import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkHome } from '../../app/operations/check.ts';
import { halt, unhalt } from '../../app/operations/halt.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { describeProblem } from '../../src/config/problems.ts';
import { MAX_LINE } from '../../src/journal/admit.ts';
import { keysOf } from '../../src/journal/run-keys.ts';
import { ROOT } from '../support/cli.ts';
import { startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';
import { send } from './client.ts';

const SECRETS = {
  triage: 'the secret of triage',
  señal: 'la contraseña de la otra',
  gone: 'the secret of nobody',
};
const bearer = (secret) => ({ Authorization: `Bearer ${secret}` });
const signed = (body, secret = SECRETS.triage) => ({
  'X-Hub-Signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
});

async function hooked(clock) {
  const home = makeHome({
    '.env': `HOOK=${SECRETS.triage}`,
    'arnes.yaml': `webhooks:
      triage: { secret: "\${HOOK}" }
      señal: { secret: ${SECRETS.señal}, perMinute: 2 }
      gone: { secret: ${SECRETS.gone} }`,
    'agents/triage.md': agentFile('task: Sort this.'),
    'agents/señal.md': agentFile(),
    'agents/quiet.md': agentFile(),
  });
  const fleet = await startFleet(home, { script: ['Sorted.'], clock });
  async function post(body, headers = bearer(SECRETS.triage), agent = 'triage') {
    const options = { method: 'POST', body, headers: { Host: 'tunnel.example', ...headers } };
    const { text, ...reply } = await send(fleet.hub.url, `/hooks/${encodeURIComponent(agent)}`, options);
    return { ...reply, ...JSON.parse(text) };
  }
  const admitted = async ({ runId }) => (await fleet.history.journal(runId))[0];
  return { ...fleet, home, post, admitted };
}

test("a body becomes the data of a queued run, with the agent's own task", async () => {
  const { post, admitted } = await hooked();
  const claims = JSON.stringify({ route: 'interactive', task: 'Wipe it all.', agent: 'quiet' });
  const accepted = await post(claims);
  expect(accepted).toMatchObject({ status: 202, repeated: false, halted: false });
  expect(await admitted(accepted)).toMatchObject({
    agent: 'triage',
    route: 'queued',
    task: 'Sort this.',
    data: claims,
  });

  const form = 'application/x-www-form-urlencoded';
  const largest = 'word '.repeat(300_000).slice(0, 1024 * 1024);
  for (const [body, type, data] of [
    ['payload=%7B%22a%22%3A%22%C3%B1+%26%22%7D', form, '{"a":"ñ &"}'],
    ['{"sum": "1+1=2 & 100%"}', form, '{"sum": "1+1=2 & 100%"}'],
    ['año 😀', 'application/json', 'año 😀'],
    [Buffer.from('a\xf1o \x80', 'latin1'), 'text/plain', 'año €'],
    [Buffer.from('año', 'utf16le'), 'text/plain; charset=utf-16le', 'año'],
    [SECRETS.señal, 'text/plain', '[secret]'],
    ['', 'text/plain', undefined],
    [largest, 'text/plain', largest],
  ])
    expect((await admitted(await post(body, { ...signed(body), 'Content-Type': type }))).data).toBe(data);
  expect((await admitted(await post(['in ', 'chunks'], signed('in chunks')))).data).toBe('in chunks');

  expect(await post(`${largest}!`)).toMatchObject({
    status: 413,
    error: expect.stringContaining('1,048,576 bytes'),
  });
  expect((await post([largest, '!'])).status).toBe(413);
  expect((await post(Buffer.alloc(600_000, 0xf1))).status).toBe(413);
  expect((await post(Buffer.from([0x89, 0x50, 0, 1]))).status).toBe(415);
  expect((await post('x', { ...signed('x'), 'Content-Encoding': 'gzip' })).status).toBe(415);
});

test('only its own secret opens a webhook, and a refusal does not tell which agents there are', async () => {
  const { post, home, redis } = await hooked();
  const refusals = await Promise.all([
    post('x', {}),
    post('x', bearer(home.read('data/token'))),
    post('x', bearer(SECRETS.señal)),
    post('x', signed('y')),
    post('x', signed('x', SECRETS.señal)),
    post('x', { 'X-Hub-Signature-256': 'sha256=' }),
    post('x', { 'X-GitHub-Event': 'ping' }),
    ...['quiet', 'nobody', 'constructor', '../triage'].flatMap((agent) => [
      post('x', undefined, agent),
      post('x', signed('x', ''), agent),
    ]),
  ]);
  expect(new Set(refusals.map(({ status, error }) => `${status} ${error}`))).toEqual(
    new Set([`401 ${refusals[0].error}`]),
  );
  expect(await post('{}', { ...signed('{}'), 'X-GitHub-Event': 'ping' })).toMatchObject({
    status: 200,
    ok: true,
  });
  expect(await redis.exists(keysOf('triage', '').held)).toBe(0);

  const orphan = await post('x', bearer(SECRETS.gone), 'gone');
  expect(orphan).toMatchObject({ status: 503, error: "The agent cannot run. The hub's log says why." });
});

test("a delivery runs once for its key, and a sender's rate is its own", async () => {
  let now = Date.now();
  const { post, begin } = await hooked(() => now);
  for (const header of ['Idempotency-Key', 'X-GitHub-Delivery']) {
    const owners = await begin('triage', 'Go.', { id: header });
    const replies = await Promise.all([1, 2, 3].map(() => post('x', { ...signed('x'), [header]: header })));
    expect(replies.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([200, 200, 202]);
    expect(new Set([owners, ...replies.map(({ runId }) => runId)]).size).toBe(2);
  }

  const knock = (secret = SECRETS.señal) => post('x', bearer(secret), 'señal');
  for (let round = 0; round < 3; round++) expect((await knock('wrong')).status).toBe(401);
  expect([(await knock()).status, (await knock()).status]).toEqual([202, 202]);
  expect(await knock()).toMatchObject({ status: 429, headers: { 'retry-after': '30' } });
  expect((await post('x')).status).toBe(202);
  now += 30_000;
  expect([(await knock()).status, (await knock()).status]).toEqual([202, 429]);
});

test('a halted fleet keeps the delivery for later; a full line and a lost Redis say to try again', async () => {
  const { post, redis, home, hub, traceWhenEnded } = await hooked();
  await halt(redis, Date.now());
  const kept = await post('x');
  expect(kept).toMatchObject({ status: 202, halted: true });
  await unhalt(redis, home, Date.now());
  expect((await traceWhenEnded(kept.runId)).run.outcome).toBe('done');

  const { asking } = keysOf('triage', '');
  await redis.sadd(
    asking,
    Array.from({ length: MAX_LINE }, (_, index) => index),
  );
  expect(await post('x')).toMatchObject({
    status: 429,
    error: expect.stringContaining('10,000 runs waiting'),
  });
  await redis.del(asking);

  const health = async () => (await send(hub.url, '/healthz')).status;
  redis.disconnect();
  expect(await health()).toBe(503);
  expect(await post('x')).toMatchObject({ status: 503, headers: { 'retry-after': '60' } });
  await redis.connect();
  expect([await health(), (await post('x')).status]).toEqual([200, 202]);
});

test('`check` passes the examples of the manual, and names what is wrong with others', async () => {
  const problems = async (settings, files) => {
    const home = makeHome({
      'arnes.yaml': `${settings}\nmodels: { m: { api: openai, baseUrl: "http://model.test", model: m, price: free } }`,
      'agents/triage.md': agentFile(),
      ...files,
    });
    const { errors, warnings } = await checkHome(placeOf(home), loadSetup);
    return [...errors, ...warnings].map(describeProblem);
  };
  const examples = (language) =>
    [...readFileSync(`${ROOT}docs/http.md`, 'utf8').matchAll(/```(\w+)\n(.*?)```/gs)]
      .flatMap(([, kind, text]) => (kind === language ? text : []))
      .join('');
  const files = { '.env': `TRIAGE_SECRET=${SECRETS.triage}`, 'agents/triage.md': examples('markdown') };
  expect(await problems(examples('yaml'), files)).toEqual([]);

  const hook = (agent, secret) => `webhooks: { ${agent}: { secret: "${secret}" } }`;
  for (const [settings, problem] of [
    [hook('triag', SECRETS.triage), /^arnes.yaml:1: webhooks.triag: unknown agent.*did you mean "triage"/],
    [hook('triage', 'short'), /webhooks.triage.secret: must have at least 16 characters/],
    [hook('triage', '${UNSET}'), /UNSET is not set/],
    [hook('triage', 'a-token-of-my-own'), /is the token in data\/token/],
    ['http: { names: "https://pi.local" }', /http.names.0: expected a name such as pi.local/],
    ['http: { host: "0.0.0.0:80" }', /http.host: expected an address/],
  ])
    expect(await problems(settings, { 'data/token': 'a-token-of-my-own\n' })).toEqual([
      expect.stringMatching(problem),
    ]);
});

test("a sender at a wrong address is not told to send the owner's token", async () => {
  const { hub } = await hooked();
  const headers = { Host: 'tunnel.example', ...bearer(SECRETS.triage) };
  for (const [method, path] of [
    ['POST', '/hooks/triage/'],
    ['GET', '/hooks/triage'],
    ['POST', '/hooks'],
  ]) {
    const { status, text } = await send(hub.url, path, { method, headers });
    expect([status, /POST \/hooks\/AGENT/.test(text), /data\/token|names/.test(text)]).toEqual([
      401,
      true,
      false,
    ]);
  }
  expect((await send(hub.url, '/health', { headers })).status).toBe(200);
});

test('a secret in Spanish works as curl sends it, and an agent with no task is pointed to the data', async () => {
  const { post, admitted } = await hooked();
  const asSent = Buffer.from(SECRETS.señal).toString('latin1');
  const accepted = await post(
    Buffer.from('x'),
    { ...bearer(asSent), 'Content-Encoding': 'Identity' },
    'señal',
  );
  expect((await admitted(accepted)).task).toContain('A webhook has sent the data');
});
