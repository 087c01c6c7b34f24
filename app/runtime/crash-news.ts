import { sendNews } from '../../src/journal/news.ts';
import type { Redis } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { messageOf } from '../../src/system/errors.ts';
import { oneLine } from '../../src/system/text.ts';
import { type Logger, logFailure } from '../../src/telemetry/log.ts';
import { parseTold } from '../../supervisors/alerts/told.ts';
import type { SupervisorSpec } from '../../supervisors/supervisor.ts';

/** A restart or two is the supervisor's business. More is the owner's. */
const CRASHES_BEFORE_ALERT = 3;

/** Has a supervisor say which children keep crashing, and which are well. News of Redis itself waits until it is back. */
export function crashNews(
  connection: () => Redis | undefined,
  log: Logger,
): Pick<SupervisorSpec, 'onCrash' | 'onSteady'> {
  const crashed = new Set<string>();
  const tell = async (name: string, detail?: string): Promise<void> => {
    const redis = connection();
    // That a service is well is no news, and worth no write, unless this process or an earlier one said otherwise.
    if (
      redis &&
      (crashed.has(name) || parseTold(await redis.hgetall(keys.told)).incidents.has(`service:${name}`))
    )
      await sendNews(redis, { type: 'service', name, detail });
  };
  const onError = logFailure(log, 'recording news');
  return {
    onCrash(name, error, inARow) {
      if (inARow !== CRASHES_BEFORE_ALERT) return;
      crashed.add(name);
      tell(name, oneLine(messageOf(error), 300)).catch(onError);
    },
    onSteady: (name) => void tell(name).catch(onError),
  };
}
