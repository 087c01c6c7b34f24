/** What `arnes login calendar` leaves under data/. Access tokens last an hour, and are kept in memory alone. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Home } from '../../config/home.ts';
import { openDataFolder } from '../../store/data-folder.ts';
import { FORMAT, refuseNewer } from '../../store/format.ts';
import { ifExists, propertyOf } from '../../system/errors.ts';
import { replaceFile, syncFolder } from '../../system/files.ts';
import { parseJson } from '../../system/text.ts';

const signIn = z.object({ clientId: z.string(), tokenUrl: z.string(), refreshToken: z.string() });

export type SignIn = z.output<typeof signIn>;

export const tokenFile = (home: Home): string => join(home.data, 'calendar-token.json');

/** @throws Obstacle if a newer Arnés wrote it. */
export function readSignIn(home: Home): SignIn | undefined {
  const stored = parseJson(ifExists(() => readFileSync(tokenFile(home), 'utf8')) ?? '');
  refuseNewer(propertyOf(stored, 'v'), tokenFile(home));
  return signIn.safeParse(stored).data;
}

export async function saveSignIn(home: Home, given: SignIn): Promise<void> {
  openDataFolder(home);
  replaceFile(tokenFile(home), `${JSON.stringify({ v: FORMAT, ...given })}\n`, { mode: 0o600, flush: true });
  await syncFolder(home.data);
}
