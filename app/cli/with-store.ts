import { requireHome } from '../../src/config/home.ts';
import { ConfigError } from '../../src/config/problems.ts';
import { readStoreSettings } from '../../src/config/store-settings.ts';
import type { Language } from '../../src/config/words.ts';
import { Archive } from '../../src/journal/archive.ts';
import { History } from '../../src/journal/history.ts';
import type { Redis } from '../../src/store/connection.ts';
import { adoptZone } from '../../src/system/clock.ts';
import { Obstacle } from '../../src/system/errors.ts';
import type { Place } from '../operations/fleet.ts';
import { attach } from '../runtime/attach.ts';

const ON_THE_HUB =
  "This home is a copy, and the archive and the audit log are in the hub's. If the hub has moved here, run `arnes start` first.";

export interface Store {
  redis: Redis;
  history: History;
  timezone: string;
  language?: Language;
}

/** For what must not wait until the settings and the tools can be loaded again, though it does better with them. */
export const despiteBadSettings =
  (place: Place, use: (store: Store) => Promise<unknown>) =>
  async (error: unknown): Promise<void> => {
    if (!(error instanceof ConfigError)) throw error;
    place.log.warn(`Going on despite an error in the home. ${error.message}`);
    await withStore(place, use);
  };

/** For the commands that load no model, tool or agent, and so work however broken those are. */
export async function withStore<Result>(
  place: Place,
  use: (store: Store) => Promise<Result>,
  options?: { archives: boolean },
): Promise<Result> {
  requireHome(place.home);
  const settings = readStoreSettings(place.home, place.env);
  adoptZone(settings.timezone);
  const attachment = await attach({ ...place, settings }, options);
  const { redis, isCopy } = attachment;
  try {
    if (isCopy && options?.archives) throw new Obstacle(ON_THE_HUB);
    return await use({
      redis,
      get history() {
        if (isCopy) place.log.warn(`Ended runs are not here. ${ON_THE_HUB}`);
        return new History(redis, new Archive(place.home.runs));
      },
      timezone: settings.timezone,
      language: settings.language,
    });
  } finally {
    await attachment.stop();
  }
}
