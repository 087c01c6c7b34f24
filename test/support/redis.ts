import { expect, onTestFinished } from 'vitest';
import { connect } from '../../src/store/connection.ts';
import { obtainServer } from '../../src/store/private-redis/binary.ts';
import { spawnGroup } from '../../src/system/process-group.ts';
import { selfSigned } from './certificate.ts';
import { freePort } from './free-port.ts';
import { makeHome, scratchFolder } from './home.ts';

/** A real Redis of the kind that an owner runs apart from Arnés. */
export async function outsideRedis(...flags) {
  const [binary, port] = [await obtainServer(process.env, () => {}), await freePort()];
  const argv = [binary.path, '--port', String(port), '--bind', '127.0.0.1', '--save', '', ...flags];
  const group = spawnGroup(argv, { cwd: scratchFolder(), env: binary.env });
  onTestFinished(() => group.end());
  let [output, closed] = ['', false];
  for (const stream of [group.child.stdout, group.child.stderr])
    stream.on('data', (more) => (output += more));
  group.child.once('close', () => (closed = true));
  const ready = () => output.includes('Ready to accept connections');
  await expect.poll(() => ready() || closed).toBe(true);
  if (!ready()) throw new Error(`Redis did not start: ${output}`);
  return { url: `redis://127.0.0.1:${port}`, port };
}

/** One that speaks only TLS, and wants a client certificate. Its own certificate, `pem`, will do for that. */
export async function tlsRedis(...flags) {
  const [pem, port] = [selfSigned(), await freePort()];
  const { root } = makeHome(pem);
  const files = [
    '--tls-cert-file',
    `${root}/cert`,
    '--tls-key-file',
    `${root}/key`,
    '--tls-ca-cert-file',
    `${root}/cert`,
  ];
  await outsideRedis('--port', '0', '--tls-port', String(port), ...files, ...flags);
  return { port, pem };
}

export async function clientOf(address, tls) {
  const redis = await connect(address, tls);
  onTestFinished(() => redis.disconnect());
  return redis;
}

export const freshRedis = async () => clientOf((await outsideRedis()).url);

export const serverPid = async (redis) => Number(/process_id:(\d+)/.exec(await redis.info('server'))[1]);

/** Each write still reaches the file before it is acknowledged, so only a power cut could tell the difference. */
export const skipSyncing = (redis) => redis.config('SET', 'appendfsync', 'no');
