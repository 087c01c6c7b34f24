import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listAudit, verifyAudit } from '../../app/operations/audit.ts';
import { grantTool, revokeTool } from '../../app/operations/revocations.ts';
import { chainWaiting } from '../../src/governance/audit/chain.ts';
import { sealed } from '../../src/governance/audit/records.ts';
import { verifyChain } from '../../src/governance/audit/verify.ts';
import { storedEntry } from '../../src/journal/audit-entry.ts';
import { keys } from '../../src/store/keys.ts';
import { cliOf } from '../support/cli.ts';
import { calls, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, scratchFolder } from '../support/home.ts';
import { freshRedis } from '../support/redis.ts';

/** A chain of five records. */
async function chain() {
  const [redis, folder] = [await freshRedis(), scratchFolder()];
  const file = join(folder, '0000000001.jsonl');
  const add = async (...tools) => {
    for (const tool of tools)
      await redis.xadd(keys.audit, '*', 'e', storedEntry({ at: 1, type: 'call', tool }));
  };
  const flush = () => chainWaiting(redis, folder, 2);
  await add('uno', 'dos', 'trés', 'cua\u2028tro\u2029', 'cinco');
  await flush();
  const lines = () => readFileSync(file, 'utf8').match(/[^\n]*\n/g);
  return { redis, file, add, flush, lines, verify: () => verifyChain(redis, folder) };
}

/** As someone who knows the format would forge records, from the one at `index` up to `end`. */
function resealed(lines, index, end) {
  let before = JSON.parse(lines[index - 1]);
  return lines.map((line, at) => {
    if (at < index || at >= end) return line;
    const { seq: _seq, prev: _prev, hash: _hash, ...entry } = JSON.parse(line);
    before = sealed({ ...entry, tool: 'forged' }, before);
    return before.line;
  });
}

test.each([
  ['changed', 3, (lines) => lines.with(2, lines[2].replace('trés', 'tres'))],
  ['changed', 2, (lines) => lines.with(1, 'rubbish\n').with(3, 'rubbish\n')],
  ['changed', 3, (lines) => resealed(lines, 2, 3)],
  ['removed', 1, (lines) => lines.slice(1)],
  ['removed', 3, (lines) => lines.toSpliced(2, 2)],
  ['reordered', 2, ([a, b, c, ...rest]) => [a, c, b, ...rest]],
  ['added', 3, (lines) => lines.toSpliced(2, 0, lines[0])],
  ['added', 6, (lines) => [...lines, lines[4]]],
  ['cut', 4, (lines) => lines.slice(0, 3)],
  ['cut', 1, () => []],
  ['rewritten', 5, (lines) => resealed(lines, 2, 5)],
])('verify finds the log %s at record %i', async (kind, record, tamper) => {
  const log = await chain();
  expect(await log.verify()).toMatchObject({ ok: true, records: 5 });
  writeFileSync(log.file, tamper(log.lines()).join(''));
  expect(await log.verify()).toMatchObject({ ok: false, flaw: { kind, record } });
});

test('later entries do not heal a cut tail or a removed file', async () => {
  for (const cut of [
    (log) => writeFileSync(log.file, log.lines().slice(0, 3).join('')),
    (log) => rmSync(log.file),
  ]) {
    const log = await chain();
    cut(log);
    await log.add('seis');
    await log.flush();
    expect((await log.verify()).flaw.kind).toBe('removed');
  }
});

describe('after a crash', () => {
  test.each([
    ['half a batch', (batch) => batch.subarray(0, 40)],
    ['a whole batch that Redis had not let go of', (batch) => batch],
    ['zeros', (batch) => Buffer.alloc(batch.length)],
  ])('that left %s, each entry is chained once', async (_left, torn) => {
    const log = await chain();
    await log.add('seis');
    const { line } = sealed(
      JSON.parse(storedEntry({ at: 1, type: 'call', tool: 'seis' })),
      JSON.parse(log.lines()[4]),
    );
    appendFileSync(log.file, torn(Buffer.from(line)));
    await log.flush();
    expect(await log.verify()).toMatchObject({ ok: true, records: 6, warnings: [] });
  });

  test('that lost Redis, the chain goes on from the files, and says so', async () => {
    const log = await chain();
    await log.redis.flushall();
    expect((await log.verify()).warnings).toEqual([
      expect.stringContaining('a cut tail would not be noticed'),
    ]);
    await log.add('seis');
    await log.flush();
    expect(await log.verify()).toMatchObject({
      ok: true,
      records: 7,
      warnings: [expect.stringContaining('records 1 to 5')],
    });
  });
});

test('writes, denials, decisions, revocations, halts and edits are on record; reads and secrets are not', async () => {
  const home = makeHome({
    '.env': 'TOKEN=hunter2hunter2',
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: [look, send, wipe]'),
  });
  const script = [
    calls(['look'], ['send', { what: 'x' }], ['set'], ['send', { what: 'hunter2hunter2' }], ['wipe']),
    'Done.',
  ];
  const fleet = await startFleet(home, { script });
  const runId = await fleet.begin('a');
  await fleet.answer(await fleet.askedBy(runId), 'approved');
  await fleet.traceWhenEnded(runId);
  await revokeTool(fleet.hub.fleet, { tool: 'send' });
  await grantTool(fleet.hub.fleet, { tool: 'send' });
  const cli = cliOf(home);
  for (const command of ['halt', 'unhalt']) await cli.arnes(command);
  home.write('agents/a.md', agentFile('tools: [look]'));

  const entries = async () =>
    (await listAudit(fleet.redis, home, { limit: 50 })).map(({ type, tool, detail }) =>
      `${type} ${tool ?? detail ?? ''}`.trim(),
    );
  await expect.poll(entries).toEqual([
    expect.stringMatching(/^configuration added \.env .*agents\/a\.md.*tools\/ledger\.mjs/),

    'call send',
    'denial set',
    'denial send',
    'asked wipe',
    'decision wipe',
    'call wipe',
    'revoke send',
    'grant send',
    expect.stringMatching(/^halt/),
    expect.stringMatching(/^unhalt/),
    expect.stringMatching(/^configuration changed agents\/a\.md/),
  ]);
  await expect.poll(() => verifyAudit(fleet.redis, home)).toMatchObject({ ok: true, records: 12 });
  const file = 'data/audit/0000000001.jsonl';
  expect(home.read(file)).not.toContain('hunter2');

  home.write(file, home.read(file).replace('"what":"x"', '"what":"y"'));
  expect(await cli.arnes('audit', 'verify')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`record 2 was changed. See line 2 of ${file}`),
  });
});
