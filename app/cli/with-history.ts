import { readStoreSettings } from '../../src/config/settings.ts';
import { Archive } from '../../src/journal/archive.ts';
import { History } from '../../src/journal/history.ts';
import { attach } from '../runtime/attach.ts';
import { type Place, requireHome } from '../runtime/setup.ts';

/** Reading past runs loads no model, tool or agent, so it works however broken those are. */
export async function withHistory(
  place: Place,
  use: (history: History, timezone: string) => Promise<void>,
): Promise<void> {
  requireHome(place.home);
  const settings = readStoreSettings(place.home, place.env);
  const attachment = await attach({ ...place, settings });
  try {
    await use(new History(attachment.redis, new Archive(place.home.runs)), settings.timezone);
  } finally {
    await attachment.stop();
  }
}
