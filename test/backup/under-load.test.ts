import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listWaiting } from '../../app/backup/waiting.ts';
import { listAudit, verifyAudit } from '../../app/operations/audit.ts';
import { unhalt } from '../../app/operations/halt.ts';
import { Archive } from '../../src/journal/archive.ts';
import { keys } from '../../src/store/keys.ts';
import { cliOf } from '../support/cli.ts';
import { calls, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, scratchFolder } from '../support/home.ts';
import { outsideRedis } from '../support/redis.ts';
import { nowhere } from './support.ts';

const TALKERS = ['ana', 'beto', 'cata', 'dani'];

const byId = (a, b) => a.localeCompare(b);

const script = ({ step, task }) => {
  const [what] = /[a-z]+-\d+/.exec(task);
  return step < 2 ? calls(['send', { what: `${what}.${step}` }]) : `Sent ${what}.`;
};

test.each(['private', 'outside'])(
  'a backup taken under load on the %s Redis is one instant of the fleet, and restores on an empty machine',
  async (kind) => {
    const first = makeHome({
      'arnes.yaml': kind === 'outside' ? `redis: ${(await outsideRedis()).url}` : '',
      'tools/ledger.mjs': LEDGER_TOOLS,
      ...Object.fromEntries(TALKERS.map((name) => [`agents/${name}.md`, agentFile('tools: [send]')])),
    });
    const fleet = await startFleet(first, { script });
    await cliOf(first).json('memory', 'add', 'Mi hija se llama Inés.');

    // Each talker has one run under way and one in line at all times, so the archive and the audit log never rest.
    const [ended, enough] = [[], new AbortController()];
    const talk = async (agent) => {
      for (let turn = 0; !enough.signal.aborted; turn += 2) {
        const runIds = [
          await fleet.begin(agent, `Send ${agent}-${turn}.`, { thread: 'talk' }),
          await fleet.begin(agent, `Send ${agent}-${turn + 1}.`, { route: 'queued' }),
        ];
        for (const runId of runIds) ended.push((await fleet.traceWhenEnded(runId)).run.runId);
      }
    };
    const known = await fleet.begin('dani', 'Send never-0.', { route: 'queued', id: 'kept' });
    await fleet.traceWhenEnded(known);
    const load = Promise.all(TALKERS.map(talk));
    await expect.poll(() => [...new Archive(first.runs).newestFirst()].length).toBeGreaterThan(8);
    const endedBefore = [...ended];
    const file = join(scratchFolder(), 'home.tar.gz');
    const backup = await cliOf(first).json('backup', file);
    enough.abort();
    await load;
    expect(backup).toMatchObject({ missing: [], mode: '600' });
    expect(ended.length).toBeGreaterThan(endedBefore.length);
    expect(await fleet.redis.keys(keys.snapshot('*'))).toEqual([]);
    await fleet.abort();

    const home = nowhere();
    const elsewhere = kind === 'outside' ? ['--redis', (await outsideRedis()).url] : [];
    const restored = await cliOf(home).json('restore', file, ...elsewhere);
    expect(restored).toMatchObject({ halted: true, audit: { ok: true, warnings: [] } });
    const archived = [...new Archive(home.runs).newestFirst()].map(({ runId }) => runId);
    const again = await startFleet(home, { script });
    expect((await again.status()).halted).toBe(true);

    // Each run is ended or waits, and never both; and the audit log knows of exactly the calls that the journals know of.
    const runs = await again.history.newest(100_000);
    const unended = runs.filter(({ state }) => state !== 'ended').map(({ runId }) => runId);
    expect(runs.map(({ runId }) => runId)).toEqual(expect.arrayContaining(endedBefore));
    expect(restored.waiting.flatMap((one) => (one.kind === 'run' ? one.id : [])).toSorted(byId)).toEqual(
      unended.toSorted(byId),
    );
    expect(archived.filter((runId) => unended.includes(runId))).toEqual([]);
    const intents = [];
    for (const { runId } of runs)
      for (const { type } of await again.history.journal(runId)) if (type === 'intent') intents.push(runId);
    const audited = await listAudit(again.redis, home, { limit: 100_000 });
    expect(audited.flatMap(({ type, runId }) => (type === 'call' ? runId : [])).toSorted(byId)).toEqual(
      intents.toSorted(byId),
    );

    const ledger = home.lines('ledger');
    await unhalt(again.redis, home, Date.now());
    for (const agent of TALKERS) {
      const last = runs.find((run) => run.agent === agent && run.thread && run.state === 'ended');
      const { run } = await again.run(agent, 'Send after-0.', { thread: 'talk' });
      const { thread } = (await again.history.journal(run.runId)).find(({ type }) => type === 'prepared');
      expect(thread.turns.at(-1).answer).toBe(last.output);
    }
    expect(home.lines('ledger').slice(ledger.length)).toEqual(
      TALKERS.flatMap(() => ['send after-0.0', 'send after-0.1']),
    );
    expect(await listWaiting(again.redis)).toHaveLength(restored.waiting.length);
    expect(await again.begin('dani', 'Send never-0.', { route: 'queued', id: 'kept' })).toBe(known);
    expect(await cliOf(home).json('memory')).toMatchObject([{ text: 'Mi hija se llama Inés.' }]);
    expect(await verifyAudit(again.redis, home)).toMatchObject({ ok: true, warnings: [] });
  },
);
