import { type News, sendNews } from '../../src/journal/news.ts';
import type { Redis } from '../../src/store/connection.ts';
import { messageOf } from '../../src/system/errors.ts';
import { oneLine } from '../../src/system/text.ts';
import { type Logger, logFailure } from '../../src/telemetry/log.ts';
import type { SupervisorSpec } from '../../supervisors/supervisor.ts';

/** A restart or two is the supervisor's business. More is the owner's. */
const CRASHES_BEFORE_ALERT = 3;

/** Has a supervisor say which children keep crashing, and which are well. News of Redis itself waits until it is back. */
export function crashNews(
  connection: () => Redis | undefined,
  log: Logger,
): Pick<SupervisorSpec, 'onCrash' | 'onSteady'> {
  const tell = (news: News): void => {
    const redis = connection();
    if (redis) sendNews(redis, news).catch(logFailure(log, 'recording news'));
  };
  return {
    onCrash(name, error, inARow) {
      if (inARow === CRASHES_BEFORE_ALERT)
        tell({ type: 'service', name, detail: oneLine(messageOf(error), 300) });
    },
    onSteady: (name) => tell({ type: 'service', name }),
  };
}
