/** A temporary home with a Redis of its own. */
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findHome, type Home } from '../../src/config/home.ts';
import { connect, type Redis } from '../../src/store/connection.ts';
import { openDataFolder } from '../../src/store/data-folder.ts';
import { privateSocket, startPrivateRedis } from '../../src/store/private-redis/server.ts';
import { type Service, Services } from '../../src/system/service.ts';
import type { Place } from '../operations/fleet.ts';

export const openStore = ({
  env,
  log,
}: Place): Promise<Service & { home: Home; redis: Redis; address: string }> =>
  Services.start(async (services) => {
    const home = findHome(services.add(temporaryFolder()).path, {});
    openDataFolder(home);
    services.add(await startPrivateRedis(home, env, (message) => log.warn(message)));
    const address = privateSocket(home);
    const redis = await connect(address);
    services.add({ stop: async () => redis.disconnect() });
    await redis.config('SET', 'appendonly', 'no');
    return { home, redis, address };
  });

/** However this process ends, the kernel closes its pipes. A shell waits for that, and removes the folder. */
function temporaryFolder(): Service & { path: string } {
  const path = mkdtempSync(join(tmpdir(), 'arnes-scratch-'));
  const sweeper = spawn('/bin/sh', ['-c', 'read _; rm -rf -- "$0"', path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { PATH: '/usr/bin:/bin' },
  });
  for (const emitter of [sweeper, sweeper.stdin]) emitter.on('error', () => {});
  return {
    path,
    async stop() {
      rmSync(path, { recursive: true, force: true, maxRetries: 3 });
      sweeper.kill('SIGKILL');
    },
  };
}
