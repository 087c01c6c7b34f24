/** Writes what was planned, in an order that is safe to be cut short at any point, and under a running hub. */
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { agentFile } from '../../src/config/agent.ts';
import type { Home } from '../../src/config/home.ts';
import { orThrow } from '../../src/config/problems.ts';
import { readTextFile } from '../../src/config/text-file.ts';
import { save } from '../../src/connectors/files/disk.ts';
import { setPaused } from '../../src/governance/brakes.ts';
import { seedOutput } from '../../src/journal/outputs.ts';
import { factsAmong, MOST } from '../../src/memory/fact.ts';
import { memoryIn } from '../../src/memory/store.ts';
import { wordingOf, wordingOfEntry } from '../../src/memory/topic.ts';
import type { Redis } from '../../src/store/connection.ts';
import { runningHub } from '../../src/store/presence.ts';
import { ifExists } from '../../src/system/errors.ts';
import type { Desk } from './plan/desk.ts';
import { LEDGER } from './plan/ledger.ts';
import type { Plan } from './plan/plan.ts';
import { assignment } from './plan/vault.ts';

const BY = 'import';

/** Lends the home's Redis. */
export type WithRedis = <Result>(use: (redis: Redis) => Promise<Result>) => Promise<Result>;

export interface Applied {
  facts: number;
  hubIsRunning: boolean;
}

/** Whole or not at all. A file that is a link stays one, and keeps its permissions unless it is given a `mode`. */
function write(home: Home, file: string, content: string | Buffer, mode?: number): void {
  const [path, bytes] = [join(home.root, file), Buffer.from(content)];
  const there = ifExists(() => statSync(path));
  if (there && (mode === undefined || mode === (there.mode & 0o777)) && readFileSync(path).equals(bytes))
    return;
  mkdirSync(dirname(path), { recursive: true });
  const real = there ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));
  const { uid, gid } = there ?? statSync(dirname(real));
  const wanted = mode ?? (there && there.mode & 0o777);
  save(real, { bytes, access: wanted === undefined ? undefined : { mode: wanted, uid, gid } });
}

function writeSecrets({ home, draft, product }: Desk): void {
  const lines = [...draft.secrets].flatMap(([name, value]) => assignment(name, value) ?? []);
  if (lines.length === 0) return;
  const before = orThrow(readTextFile(home.secrets, '.env')).trimEnd();
  write(home, '.env', `${before && `${before}\n\n`}# From ${product.title}\n${lines.join('\n')}\n`, 0o600);
}

/** `settings` is the new text of `arnes.yaml`, if it changes. */
export async function applyPlan(
  plan: Plan,
  settings: string | undefined,
  desk: Desk,
  withRedis: WithRedis,
): Promise<Applied> {
  const { home, ledger, draft, now } = desk;
  mkdirSync(home.root, { recursive: true, mode: 0o700 });
  return withRedis(async (redis) => {
    if (!draft.has('.gitignore') && !draft.has('arnes.yaml'))
      write(home, '.gitignore', '.env\ndata/\nworkspace/\n');
    write(home, LEDGER, ledger.text('before'));
    writeSecrets(desk);
    if (settings !== undefined) write(home, 'arnes.yaml', settings);
    for (const [file, content] of draft.files)
      write(home, file, 'text' in content ? content.text : readFileSync(content.from), content.mode);
    const facts = await remember(redis, plan.facts, now);
    for (const { name, text, lastOutput } of plan.agents) {
      // A hub schedules an agent as soon as its file is there.
      await setPaused(redis, name, true, now, BY);
      if (lastOutput) await seedOutput(redis, name, lastOutput);
      write(home, agentFile(name), text);
    }
    write(home, LEDGER, ledger.text('after'));
    return { facts, hubIsRunning: (await runningHub(redis)) !== undefined };
  });
}

/** Unlike `arnes memory add`, this replaces no fact: an old note must not push out what the owner has said since. */
async function remember(redis: Redis, facts: string[], now: number): Promise<number> {
  const memory = memoryIn(redis);
  const held = factsAmong(await memory.read(), now);
  const known = new Set(held.map(wordingOfEntry));
  let added = 0;
  for (const text of facts) {
    if (known.has(wordingOf(text)) || held.length + added >= MOST.facts) continue;
    known.add(wordingOf(text));
    const origin = { by: 'owner', how: 'added' } as const;
    await memory.change({ callId: randomUUID(), now, by: BY }, ({ newId: id }) => ({
      change: {
        put: { id, text, origin, createdAt: now, expiresAt: null },
        removed: [],
        swept: [],
        detail: `added ${id}`,
      },
    }));
    added++;
  }
  return added;
}
