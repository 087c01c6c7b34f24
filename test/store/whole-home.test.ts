/**
 * `format-8/home` is what a hub left when it was killed, with its private Redis. `backup.tar.gz` was taken just before,
 * and `shown.json` is what its commands printed then. Every later version must open both, so never write these anew.
 */
import { cpSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { listWaiting } from '../../app/backup/waiting.ts';
import { listAudit, verifyAudit } from '../../app/operations/audit.ts';
import { listMemory } from '../../app/operations/memory.ts';
import { listChanges, undoChange } from '../../app/operations/undo.ts';
import { turnsIn } from '../../src/journal/threads.ts';
import { restoredFrom } from '../backup/support.ts';
import { settableClock } from '../support/clock.ts';
import { calls, faults, startFleet } from '../support/fleet.ts';
import { makeHome } from '../support/home.ts';

const stored = (name) => fileURLToPath(new URL(`format-8/${name}`, import.meta.url));
const shown = JSON.parse(readFileSync(stored('shown.json'), 'utf8'));
const ended = shown.runs.filter(({ state }) => state === 'ended');
const [queued, midway, asking] = shown.runs.map(({ runId }) => runId);

const aMinuteLater = () =>
  settableClock(new Date(Date.parse(shown.runs[0].admittedAt) + 60_000).toISOString().slice(0, -1));

const script = ({ task, step, results }) => {
  if (step > 0) return results.map(({ result }) => result.length).join();
  return task.startsWith('Set.') ? calls(['set']) : task;
};

async function expectThePast(fleet, home) {
  const { redis, history, setup } = fleet;
  expect(await Promise.all(ended.map(({ runId }) => history.run(runId)))).toMatchObject(ended);
  expect((await listMemory({ ...setup, redis })).facts).toMatchObject(shown.memory);
  expect((await listAudit(redis, home, { limit: 100 })).slice(0, shown.audit.length)).toMatchObject(
    shown.audit,
  );
  expect(await verifyAudit(redis, home)).toMatchObject({ ok: true, warnings: [] });
  expect(listChanges(home, { limit: 9 })).toMatchObject([{ id: shown.undo[0].id, action: 'write' }]);
  expect(home.read('workspace/assistant/notes.md')).toBe('Rosas: blancas.');
  undoChange(home, { id: shown.undo[0].id }, setup.clock());
  expect(home.read('workspace/assistant/notes.md')).toBe('');
  expect(await turnsIn(redis, { agent: 'assistant', thread: 'home' })).toBe(2);
  expect((await fleet.traceWhenEnded(ended.at(-1).runId)).scores).toMatchObject([
    { score: 5, why: 'On time.' },
  ]);
  const status = await fleet.status();
  expect(status).toMatchObject({ revoked: [{ tool: 'set' }], breakers: [{ name: 'agent:broken' }] });
  expect(status.agents.filter(({ paused }) => paused)).toMatchObject([{ name: 'precio-cobre' }]);
  expect(status.spentTodayUsd).toBeGreaterThan(shown.runs.reduce((usd, { costUsd }) => usd + costUsd, 0));
}

test('a whole home in format 8 opens with all that it held, and its work goes on', async () => {
  const [home, clock] = [makeHome(), aMinuteLater()];
  cpSync(stored('home'), home.root, { recursive: true });
  const fleet = await startFleet(home, { standIn: 'm', script, clock });
  const fire = async (agent) => fleet.traceWhenEnded(await fleet.trigger(agent));

  expect((await fleet.traceWhenEnded(midway)).run).toMatchObject({ outcome: 'done', output: '8,3004' });
  expect((await fleet.traceWhenEnded(queued)).run.output).toContain('A letter.');
  await expectThePast(fleet, home);
  expect(await fleet.begin('assistant', 'Midway.', { route: 'queued', id: 'midway' })).toBe(midway);

  expect(await fleet.pending()).toMatchObject(shown.approvals);
  await fleet.answer(shown.approvals[0], 'approved');
  expect(faults(await fleet.traceWhenEnded(asking))).toEqual(['wipe ok']);
  expect(home.lines('ledger').map((line) => line.slice(0, 4))).toEqual(['send', 'look', 'wipe']);

  expect((await fire('door')).run.reason).toBe('unchanged');
  expect((await fire('digest')).data).toMatch(/The door is shut\..*lamp off.*El cobre subió/s);
  expect(faults(await fleet.run('assistant', 'Set.'))).toEqual(['set denied']);
  await fleet.stop();
  clock.advance(2 * 3600_000);
  const later = await startFleet(home, { standIn: 'm', script, clock });
  await expect.poll(() => later.told('reminder')).toEqual([expect.stringContaining('Regar las rosas.')]);
});

test('a backup in format 8 restores with all that it held, and its work waits', async () => {
  const clock = aMinuteLater();
  const { home } = await restoredFrom({ file: stored('backup.tar.gz') }, { clock });
  const fleet = await startFleet(home, { standIn: 'm', script, clock });

  await expectThePast(fleet, home);
  expect((await fleet.status()).halted).toBe(true);
  expect(new Set((await listWaiting(fleet.redis)).map(({ id }) => id))).toEqual(
    new Set([queued, midway, asking]),
  );
});
