/** The Redis that a hub runs under `data/`. The caller must hold the home's lock. */
import { mkdirSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { SECOND } from '../../config/duration.ts';
import type { Environment, Home } from '../../config/home.ts';
import { stopwatch } from '../../system/clock.ts';
import { Obstacle } from '../../system/errors.ts';
import { type ProcessGroup, spawnGroup } from '../../system/process-group.ts';
import type { Service } from '../../system/service.ts';
import { pause, within } from '../../system/timing.ts';
import { socketFolder } from '../data-folder.ts';
import { makeRoom, noRoomForRedis, releaseReserve, takesWrites } from '../reserve.ts';
import { currentFile, cutTornTail, endsCleanly } from './append-only-file.ts';
import { obtainServer, type ServerBinary } from './binary.ts';

const POLL_MS = 10;
const MAX_POLLS = 6000;

/** What Redis says as it exits, when a write that it has not acknowledged does not fit. */
const NO_ROOM = /No space left on device|quota exceeded|Short write while writing/i;

/** That write is sent again, and may still not fit. So the waits before a start grow, until the server stays up. */
const WAIT_MS = { first: 100, most: 30 * SECOND, look: SECOND };

interface Server extends ProcessGroup {
  lastWords(): Promise<string>;
}

const SETTINGS = {
  port: '0',
  // Relative to Redis's own folder, so that the home's path may have any length.
  unixsocket: '../redis.sock',
  unixsocketperm: '700',
  appendonly: 'yes',
  appendfsync: 'always',
  // Plain commands, unlike snapshots, load in any version of Redis or Valkey.
  'aof-use-rdb-preamble': 'no',
  save: '',
  'maxmemory-policy': 'noeviction',
  // At the usual 10 its own upkeep wakes an idle machine more often. A delayed job is late by up to one such tick.
  hz: '4',
};

export const privateSocket = (home: Home): string => join(socketFolder(home), 'redis.sock');

export const isServing = async (socket: string): Promise<boolean> => (await send(socket, 'PING')) === '+PONG';

/** Starts the server. If a full disk stops it, it waits for room, however long. Any other death is a crash for its supervisor. */
export async function startPrivateRedis(
  home: Home,
  env: Environment,
  warn: (message: string) => void,
): Promise<Service> {
  const binary = await obtainServer(env, warn);
  if (!makeRoom(home)) throw noRoomForRedis(home);
  let server = await boot(home, binary, warn);
  let restarting: Promise<void> | undefined;
  const stopping = new AbortController();
  const { signal } = stopping;

  const restartWithRoom = async (waitMs: number): Promise<void> => {
    warn('The disk is full, so the private Redis has stopped. It starts again when there is room.');
    releaseReserve(home);
    for (await pause(waitMs, signal); !signal.aborted; await pause(WAIT_MS.look, signal)) {
      if (!takesWrites(home)) continue;
      try {
        server = await boot(home, binary, warn);
        return;
      } catch (error) {
        if (takesWrites(home)) throw error;
      }
    }
  };
  const serve = async (): Promise<never> => {
    for (let waitMs = 0; ; await restarting) {
      const uptime = stopwatch();
      const said = await server.lastWords();
      if (signal.aborted || (!NO_ROOM.test(said) && takesWrites(home)))
        throw new Error('the private Redis has stopped');
      waitMs = uptime() > WAIT_MS.most ? WAIT_MS.first : Math.min(WAIT_MS.most, 2 * waitMs || WAIT_MS.first);
      restarting = restartWithRoom(waitMs);
    }
  };
  return {
    ended: serve(),
    async stop() {
      stopping.abort();
      await restarting?.catch(() => {});
      await server.end();
    },
  };
}

async function boot(home: Home, binary: ServerBinary, warn: (message: string) => void): Promise<Server> {
  const folder = join(home.data, 'redis');
  const socket = privateSocket(home);
  mkdirSync(folder, { recursive: true });
  await stopPredecessor(socket);

  const repair = (): boolean => {
    const cut = cutTornTail(currentFile(folder));
    if (cut > 0)
      warn(`Repaired the private Redis after a power cut: ${cut} bytes of an unfinished write were cut off.`);
    return cut > 0;
  };
  if (!endsCleanly(currentFile(folder))) repair();
  let started = await launch(folder, socket, binary);
  if (typeof started === 'string' && repair()) started = await launch(folder, socket, binary);
  if (typeof started === 'string')
    throw new Obstacle(`The private Redis did not start. It said:\n${started}`);
  return started;
}

/** The running server, or its last words. */
async function launch(folder: string, socket: string, binary: ServerBinary): Promise<Server | string> {
  const flags = Object.entries(SETTINGS).flatMap(([name, value]) => [`--${name}`, value]);
  const group = spawnGroup([binary.path, ...flags], { cwd: folder, env: binary.env });
  let output = '';
  let exited = false;
  for (const stream of [group.child.stdout, group.child.stderr]) {
    stream.on('data', (chunk: Buffer) => {
      output = (output + chunk.toString()).slice(-2000);
    });
  }
  void group.exited.then((exit) => {
    exited = true;
    if ('error' in exit) output = exit.error.message;
  });
  const lastWords = async (): Promise<string> => {
    await group.exited;
    await within(
      SECOND,
      finished(group.child.stdout).catch(() => {}),
    );
    return output;
  };
  for (let polls = 0; polls < MAX_POLLS && !exited; polls++) {
    if (await isServing(socket)) return { ...group, lastWords };
    await pause(POLL_MS);
  }
  await group.end();
  return output.trim().split('\n').slice(-3).join('\n');
}

/** A killed hub's Redis may still be there, and a second one would share its files without complaint. */
async function stopPredecessor(socket: string): Promise<void> {
  for (let polls = 0; (await send(socket, 'SHUTDOWN')) !== undefined; polls++) {
    if (polls >= 30) throw new Obstacle(`A Redis that does not stop is still listening on ${socket}.`);
    await pause(POLL_MS * polls);
  }
}

/** The first line of the server's answer; undefined if no server is listening. */
function send(path: string, command: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    let answer: string | undefined;
    const socket = createConnection(path, () => {
      answer = '';
      socket.write(`${command}\r\n`);
    });
    socket.setTimeout(1000, () => socket.destroy());
    socket.on('data', (data) => {
      answer = data.toString().trim();
      socket.destroy();
    });
    socket.on('error', () => {}).on('close', () => resolve(answer));
  });
}
