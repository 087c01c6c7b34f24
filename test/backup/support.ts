import { join } from 'node:path';
import { backUp } from '../../app/backup/backup.ts';
import { restore } from '../../app/backup/restore.ts';
import { makeHome, placeOf, scratchFolder } from '../support/home.ts';

/** A backup of a running fleet, taken on its own connection. */
export const backupOf = ({ setup, redis }, options) =>
  backUp(setup, redis, join(scratchFolder(), 'home.tar.gz'), options);

/** A home in a folder that did not exist. */
export const nowhere = () => makeHome({}, join(scratchFolder(), 'new'));

export async function restoredFrom({ file }, { home = nowhere(), clock, ...options } = {}) {
  return { ...(await restore(placeOf(home, { clock }), file, options)), home };
}
