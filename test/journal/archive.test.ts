import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Archive } from '../../src/journal/archive.ts';
import { stamp } from '../../src/journal/events.ts';
import { keys } from '../../src/store/keys.ts';
import { startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, scratchFolder } from '../support/home.ts';

const DAY = 86_400_000;
const NOON = Date.UTC(2027, 0, 4, 12);

const journalOf = (runId, at = NOON, agent = 'año') => ({
  runId,
  events: [
    stamp({ type: 'admitted', agent, route: 'queued', task: 'línea\nnueva 🌞' }, at),
    stamp({ type: 'ended', outcome: 'done', reason: 'answered', detail: '', output: runId }, at),
  ],
});

function emptyArchive() {
  const folder = scratchFolder();
  const archive = new Archive(folder);
  const ids = (agent) => [...archive.newestFirst(agent)].map(({ runId }) => runId);
  return {
    folder,
    archive,
    ids,
    lines: join(folder, '2027-01-04.jsonl'),
    index: join(folder, '2027-01-04.index'),
  };
}

test('runs come back whole, newest first, by agent or by the start of their id', async () => {
  const { archive, ids } = emptyArchive();
  await archive.add([journalOf('ab1', NOON + 5), journalOf('cd', NOON + DAY, 'other'), journalOf('ab2')]);

  expect(ids()).toEqual(['cd', 'ab1', 'ab2']);
  expect(ids('año')).toEqual(['ab1', 'ab2']);
  expect([...archive.startingWith('ab')].map((found) => found.read())).toEqual([
    journalOf('ab1', NOON + 5),
    journalOf('ab2'),
  ]);
});

test('archiving a run twice is harmless', async () => {
  const { archive, lines } = emptyArchive();
  await archive.add([journalOf('a')]);
  await archive.add([journalOf('a'), journalOf('b')]);
  expect(readFileSync(lines, 'utf8').match(/"runId":"\w"/g)).toEqual(['"runId":"a"', '"runId":"b"']);
});

test('wherever a power cut tears the day and its index, archiving again makes both whole', async () => {
  const { archive, folder, ids, lines, index } = emptyArchive();
  const journals = ['a', 'b', 'c'].map((runId, place) => journalOf(runId, NOON + place));
  await archive.add(journals);
  const [wholeLines, wholeIndex] = [readFileSync(lines), readFileSync(index)];

  await fc.assert(
    fc.asyncProperty(
      fc.nat(wholeLines.length),
      fc.nat(wholeIndex.length),
      fc.nat(40),
      async (keptLines, keptIndex, zeros) => {
        writeFileSync(lines, Buffer.concat([wholeLines.subarray(0, keptLines), Buffer.alloc(zeros)]));
        writeFileSync(index, Buffer.concat([wholeIndex.subarray(0, keptIndex), Buffer.alloc(zeros)]));
        const survivors = wholeLines.subarray(0, keptLines).filter((byte) => byte === 10).length;
        expect(ids()).toEqual(['a', 'b', 'c'].slice(0, survivors).toReversed());

        await new Archive(folder).add(journals);
        expect(readFileSync(lines)).toEqual(wholeLines);
        expect(readFileSync(index)).toEqual(wholeIndex);
      },
    ),
    { seed: 58, numRuns: 150 },
  );
});

test('a lost index and a ruined line hide no other run', async () => {
  const { archive, ids, lines, index } = emptyArchive();
  await archive.add([journalOf('a')]);
  appendFileSync(lines, '\0\0\0 not json\n');
  await archive.add([journalOf('b', NOON + 1)]);
  rmSync(index);

  expect(ids()).toEqual(['b', 'a']);
  expect([...archive.startingWith('b')]).toHaveLength(1);
});

test('damage inside an indexed line hides no other run, and is named to whoever asks for that one', async () => {
  const { archive, ids, lines } = emptyArchive();
  await archive.add([journalOf('a'), journalOf('b')]);
  writeFileSync(lines, readFileSync(lines).fill(0, 30, 50));

  expect(ids()).toEqual(['b']);
  expect(() => [...archive.startingWith('a')][0].read()).toThrow(
    '2027-01-04.jsonl is damaged in the line at byte 0',
  );
});

test('a day written by a newer version is refused, untouched', async () => {
  const { archive, lines } = emptyArchive();
  writeFileSync(lines, '{"v":99,"other":"shape"}\n{"v":99,"to');
  await expect(archive.add([journalOf('a')])).rejects.toThrow(/format 99/);
  expect(readFileSync(lines, 'utf8')).toBe('{"v":99,"other":"shape"}\n{"v":99,"to');
});

test('old days are pruned, but a clock five years ahead does not empty the archive', async () => {
  const { archive, ids, folder } = emptyArchive();
  await archive.add([0, 1, 2, 3, 4].map((age) => journalOf(`day${age}`, NOON - age * DAY)));

  archive.prune(NOON, 3 * DAY);
  expect(ids()).toEqual(['day0', 'day1', 'day2', 'day3']);
  archive.prune(NOON + 5 * 365 * DAY, 3 * DAY);
  expect(readdirSync(folder)).toHaveLength(8);
});

test('the hub moves ended runs out of Redis, and readers see no difference', async () => {
  const fleet = await startFleet(makeHome({ 'agents/a.md': agentFile() }), { script: ['Hi.'] });
  const settled = async () => {
    await expect.poll(() => fleet.redis.exists(keys.held, 'arnes:runs:active')).toBe(0);
    await fleet.allTold();
    return (await fleet.redis.keys('*')).filter((key) => !key.endsWith(':marker')).toSorted();
  };
  const first = await fleet.run('a');
  const keysAfterOne = await settled();
  for (let more = 0; more < 40; more++) await fleet.run('a');

  expect(await settled()).toEqual(keysAfterOne);
  expect(await fleet.traceWhenEnded(first.run.runId)).toEqual(first);
  expect(await fleet.history.newest(100)).toHaveLength(41);
});

test('Redis keeps a run for as long as the archive cannot be written', async () => {
  const home = makeHome({ 'agents/a.md': agentFile(), 'data/runs': 'a file where the folder should be' });
  const fleet = await startFleet(home, { script: ['Hi.'] });
  const runId = await fleet.begin('a');
  await expect.poll(() => fleet.logged.map(({ msg }) => msg)).toContain('archiving failed');
  expect(await fleet.history.run(runId)).toMatchObject({ output: 'Hi.' });

  rmSync(home.runs);
  await expect.poll(() => fleet.redis.exists(keys.journal(runId))).toBe(0);
  expect(await fleet.history.run(runId)).toMatchObject({ output: 'Hi.' });
});
