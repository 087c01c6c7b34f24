/**
 * The home's lock. Each contender listens on a socket of its own in `data/lock/`, and then looks at the others: it
 * holds the lock if nobody else is listening. Of two contenders at least one sees the other, and since the kernel
 * closes a dead process's sockets, neither `kill -9`, a reused pid nor a wrong clock can leave the home locked.
 */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { z } from 'zod';
import type { Home } from '../config/home.ts';
import { codeOf } from '../system/errors.ts';
import { parseJson } from '../system/text.ts';
import { socketFolder } from './data-folder.ts';

const ANSWER_MS = 3000;

const holderSchema = z.object({
  /** `contender` does not hold the lock yet; `silent` is alive but did not answer. */
  kind: z.enum(['contender', 'temporary', 'hub', 'silent']),
  pid: z.number().optional(),
});

export type Holder = z.infer<typeof holderSchema>;

export interface Lock {
  release(): void;
}

export type Attempt = { lock: Lock; holder?: undefined } | { lock?: undefined; holder: Holder };

/** A temporary holder is told through `onYield` when a hub wants the home. */
export type Claimant = { kind: 'hub' } | { kind: 'temporary'; onYield(): void };

export async function tryLock(home: Home, claimant: Claimant): Promise<Attempt> {
  const folder = join(socketFolder(home), 'lock');
  mkdirSync(folder, { recursive: true });
  // A command mostly finds the home held, and to ask is much quicker than to listen.
  const found = claimant.kind === 'temporary' ? await askOthers(folder, claimant.kind) : undefined;
  if (found && found.kind !== 'contender') return { holder: found };

  const name = randomBytes(4).toString('hex');
  let held = false;

  const server = createServer((socket) => {
    socket.on('error', () => {}).unref();
    socket.once('data', (asker) => {
      socket.end(JSON.stringify({ kind: held ? claimant.kind : 'contender', pid: process.pid }));
      if (held && claimant.kind === 'temporary' && asker.toString() === 'hub') claimant.onYield();
    });
  });
  // It gets its real name only once it listens, so a socket that refuses a connection is always a dead one.
  await once(server.listen(join(folder, `${name}.new`)), 'listening');
  renameSync(join(folder, `${name}.new`), join(folder, name));
  const release = (): void => {
    rmSync(join(folder, name), { force: true });
    server.close();
  };

  const holder = await askOthers(folder, claimant.kind, name);
  if (holder) {
    release();
    return { holder };
  }
  held = true;
  return { lock: { release } };
}

/** The holder, or else a contender, if anybody else is listening. */
async function askOthers(folder: string, asker: Claimant['kind'], own?: string): Promise<Holder | undefined> {
  const others = readdirSync(folder).filter((other) => other !== own && !other.endsWith('.new'));
  const answers = await Promise.all(others.map((other) => ask(join(folder, other), asker)));
  const alive = answers.filter((answer) => answer !== undefined);
  return alive.find(({ kind }) => kind !== 'contender') ?? alive[0];
}

function ask(path: string, asker: Claimant['kind']): Promise<Holder | undefined> {
  return new Promise((resolve) => {
    const socket = createConnection(path).setTimeout(ANSWER_MS);
    const answer = (holder: Holder | undefined): void => {
      socket.destroy();
      resolve(holder);
    };
    socket.write(asker);
    socket.on('data', (data) =>
      answer(holderSchema.safeParse(parseJson(data.toString())).data ?? { kind: 'silent' }),
    );
    socket.on('timeout', () => answer({ kind: 'silent' }));
    socket.on('end', () => answer({ kind: 'contender' }));
    socket.on('error', (error) => {
      const gone = codeOf(error) === 'ECONNREFUSED' || codeOf(error) === 'ENOENT';
      if (gone) rmSync(path, { force: true });
      answer(gone ? undefined : { kind: 'contender' });
    });
  });
}
