/** Removes the audit log's oldest files. The log says so first, which is how a check tells this from tampering. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { audited, storedEntry } from '../../journal/audit-entry.ts';
import { type Redis, script } from '../../store/connection.ts';
import { keys } from '../../store/keys.ts';
import { Obstacle } from '../../system/errors.ts';
import { pause } from '../../system/timing.ts';
import { auditFiles, FILE_SPAN_MS, firstSeqOf, linesOf, prunedThrough } from './records.ts';
import { verifyChain } from './verify.ts';

/** How long the auditor gets to chain that record. After that the files are left to the next round. */
const CHAINING = { looks: 100, everyMs: 100 };

const recordScript = script(['audit'], ['entry'], `return ${audited('arg.entry')}`);

export async function pruneAudit(redis: Redis, folder: string, now: number, keepMs: number): Promise<void> {
  if (keepMs === Infinity) return;
  const old = await oldFiles(folder, now, keepMs);
  const next = auditFiles(folder)[old.length];
  if (old.length === 0 || next === undefined) return;
  const { flaw } = await verifyChain(redis, folder);
  if (flaw) throw new Obstacle(`The audit log is kept whole, as its chain is broken: ${flaw.detail}.`);

  const through = firstSeqOf(next) - 1;
  if ((await prunedThrough(folder)) < through) {
    const detail = `records up to ${through} are older than \`retention.audit\`, and are removed`;
    const entry = storedEntry({ at: now, type: 'pruned', detail, args: { through } });
    const id = String(await recordScript(redis, keys, { entry }));
    for (let looks = 0; (await redis.xrange(keys.audit, id, id)).length > 0; await pause(CHAINING.everyMs))
      if (++looks > CHAINING.looks) return;
  }
  for (const file of old) rmSync(join(folder, file), { force: true });
}

/** As many files as `keepMs` spans are kept whatever their dates, so a clock that jumps years ahead cannot empty the log. */
async function oldFiles(folder: string, now: number, keepMs: number): Promise<string[]> {
  const old: string[] = [];
  for (const file of auditFiles(folder).slice(0, -Math.ceil(keepMs / FILE_SPAN_MS) - 1)) {
    for await (const { record } of linesOf(folder, file)) if (record && record.at > now - keepMs) return old;
    old.push(file);
  }
  return old;
}
