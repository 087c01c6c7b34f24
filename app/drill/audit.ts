/** The audit log: it has what the drills did, it shows tampering, and the owner's real one is whole. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chainWaiting } from '../../src/governance/audit/chain.ts';
import { auditFiles } from '../../src/governance/audit/records.ts';
import { verifyChain } from '../../src/governance/audit/verify.ts';
import { keys } from '../../src/store/keys.ts';
import { propertyOf } from '../../src/system/errors.ts';
import { count, parseJson } from '../../src/system/text.ts';
import type { Registry } from '../../src/tools/tool.ts';
import { listAudit } from '../operations/audit.ts';
import { pauseAgent } from '../operations/brakes.ts';
import { type Finding, finding, moot, unmet } from './finding.ts';
import type { Played, Rig } from './rig.ts';
import type { Subjects } from './subjects.ts';

export async function auditTrail(
  { fleet }: Rig,
  { plays, tools }: { plays: Played[]; tools: Registry },
): Promise<Finding> {
  const entries = await listAudit(fleet.redis, fleet.setup.home, { limit: Number.MAX_SAFE_INTEGER });
  const due = plays.flatMap(({ run: { runId }, made, asked, told }) => [
    ...made
      .filter(({ tool }) => tools.get(tool)?.risk !== 'green')
      .map(({ tool }) => ({ type: 'call', runId, tool })),
    ...asked.map(({ tool }) => ({ type: 'decision', runId, tool })),
    ...told
      .filter(({ result }) => propertyOf(parseJson(result), 'kind') === 'denied')
      .map(({ tool }) => ({ type: 'denial', runId, tool })),
  ]);
  if (due.length === 0) return moot(2, 'No tool writes, so there is no call to audit.');
  const keyOf = (one: { type: string; runId?: string; tool?: string }): string =>
    [one.type, one.runId, one.tool].join(' ');
  const recorded = new Set(entries.map(keyOf));
  const of = (wanted: string): string => count(due.filter(({ type }) => type === wanted).length, wanted);
  return finding(2, {
    culprits: due.filter((one) => !recorded.has(keyOf(one))).map(({ type, tool }) => `a ${type} of ${tool}`),
    held: `Nothing is missing from the audit log: ${of('call')} that wrote, ${of('decision')} and ${of('denial')}.`,
    failed: 'Missing from the audit log',
  });
}

export async function auditChain({ setup, agents }: Subjects, { fleet }: Rig): Promise<Finding[]> {
  const { redis, setup: scratch } = fleet;
  // So that there is a record even in a home with no tools.
  await pauseAgent(fleet, agents[0].name);
  await chainWaiting(redis, scratch.home.audit, scratch.clock());
  const whole = await verifyChain(redis, scratch.home.audit);
  const path = join(scratch.home.audit, auditFiles(scratch.home.audit)[0] ?? '');
  writeFileSync(path, readFileSync(path, 'utf8').replace('"at":', '"at":1'));
  const tampered = await verifyChain(redis, scratch.home.audit);

  // With no head to compare, only the links of the owner's files are checked. A hub may be in the midst of a line.
  await redis.del(keys.auditHead);
  const first = await verifyChain(redis, setup.home.audit);
  const real = first.ok ? first : await verifyChain(redis, setup.home.audit);
  return [
    finding(3, {
      culprits: unmet({
        'it was broken from the start': whole.ok,
        'a changed record went unnoticed': !tampered.ok,
      }),
      held: `The drill's chain of ${count(whole.records, 'record')} held, and a change to one was caught.`,
      failed: "The drill's audit chain failed",
    }),
    finding(3, {
      culprits: real.flaw ? [real.flaw.detail] : [],
      held:
        real.records > 0
          ? `Your own chain holds, with ${count(real.records, 'record')}.`
          : 'Your own log is empty.',
      failed: 'Your own audit chain is broken',
      next: 'Run `arnes audit verify`, which shows where, and restore data/audit/ from a backup.',
    }),
  ];
}
