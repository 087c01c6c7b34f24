/** Removes, each hour, what is older than it is kept for. */
import { HOUR } from '../../src/config/duration.ts';
import { pruneAudit } from '../../src/governance/audit/retention.ts';
import { Archive } from '../../src/journal/archive.ts';
import { pruneRuns } from '../../src/journal/retention.ts';
import { pruneAttached } from '../../src/store/attached.ts';
import type { Redis } from '../../src/store/connection.ts';
import { repeat, type Service } from '../../src/system/service.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import { forgetIdleHosts } from '../../supervisors/breakers.ts';
import type { Setup } from '../operations/fleet.ts';

export function startPruning({ home, settings: { retention }, clock, log }: Setup, redis: Redis): Service {
  const prunings = {
    runs: () => pruneRuns(redis, new Archive(home.runs), clock(), retention.runs),
    'attached files': async () => pruneAttached(home, clock()),
    breakers: () => forgetIdleHosts(redis, clock()),
    'the audit log': () => pruneAudit(redis, home.audit, clock(), retention.audit),
  };
  const round = async (): Promise<void> => {
    for (const [what, prune] of Object.entries(prunings))
      await prune().catch(logFailure(log, `pruning ${what}`));
  };
  return repeat(HOUR, round, logFailure(log, 'pruning'));
}
