// A Redis with TLS, a client certificate and an ACL user; and the real command, each time in a home of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createJiti } from 'jiti';
import { connect } from '../../dist/src/store/connection.js';
import { obtainServer } from '../../dist/src/store/private-redis/binary.js';
import { RIGHTS } from '../../dist/src/store/refusals.js';

const jiti = createJiti(import.meta.url, { fsCache: false });
const { selfSigned } = await jiti.import('../../test/support/certificate.ts');
export const { startRelay } = await jiti.import('../../test/support/relay.ts');

export const PASSWORD = 'p@ss/w#rd%41:?x';
const MAIN = fileURLToPath(new URL('../../dist/app/cli/main.js', import.meta.url));
const PATIENCE_MS = 90_000;

const root = mkdtempSync(join(tmpdir(), 'arnes-workers-'));
const pem = selfSigned();
export const children = [];

process.on('exit', () => {
  for (const { child } of children) child.kill('SIGKILL');
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

export async function until(what, holds) {
  for (const since = performance.now(); !(await holds()); await sleep(20)) {
    if (performance.now() - since < PATIENCE_MS) continue;
    for (const { name, output } of children) console.error(`--- ${name}\n${output.slice(-2000)}`);
    throw new Error(`Gave up waiting until ${what}.`);
  }
  return performance.now();
}

function folderWith(name, files) {
  for (const [file, text] of Object.entries({ 'redis.crt': pem.cert, 'redis.key': pem.key, ...files })) {
    mkdirSync(dirname(join(root, name, file)), { recursive: true });
    writeFileSync(join(root, name, file), text);
  }
  return join(root, name);
}

async function launch(name, child, sign) {
  const launched = { name, child, output: '', exited: once(child, 'exit') };
  children.push(launched);
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => {
      launched.output += text;
    });
  await until(`${name} is up`, () => launched.output.includes(sign) || child.exitCode !== null);
  if (child.exitCode !== null) throw new Error(`${name} did not start: ${launched.output}`);
  return launched;
}

export async function startRedis() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const conf = `port 0\ntls-port ${port}\nbind 127.0.0.1\nsave ""\nappendonly yes\nappendfsync always
tls-cert-file redis.crt\ntls-key-file redis.key\ntls-ca-cert-file redis.crt
user default off\nuser arnes on >${PASSWORD} ${RIGHTS}\n`;
  const { path, env } = await obtainServer(process.env, () => {});
  const cwd = folderWith('redis', { 'redis.conf': conf });
  await launch('Redis', spawn(path, ['redis.conf'], { cwd, env }), 'Ready to accept');
  const redis = await connect(`rediss://arnes:${PASSWORD}@127.0.0.1:${port}`, { ...pem, ca: pem.cert });
  return { port, redis };
}

export async function startMachine(name, command, { port, concurrency, modelUrl, files }) {
  const home = folderWith(name, {
    ...files,
    '.env': `REDIS_PASSWORD=${PASSWORD}\nMACHINE=${name}\n`,
    'arnes.yaml': `redis: rediss://arnes:\${REDIS_PASSWORD}@127.0.0.1:${port}
redisTls: { ca: redis.crt, cert: redis.crt, key: redis.key }
concurrency: ${concurrency}
http: { port: 0 }
models: { local: { api: openai, baseUrl: "${modelUrl}", apiKey: none, model: m, window: 32000, price: free } }\n`,
  });
  const child = spawn(process.execPath, [MAIN, command, '--json', '--home', home], {
    env: { PATH: process.env.PATH },
  });
  return Object.assign(await launch(name, child, '"ready":true'), { home });
}
