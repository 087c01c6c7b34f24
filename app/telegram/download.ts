/** A file that the owner sends goes into the agent's workspace. */
import { dirname } from 'node:path';
import { MINUTE } from '../../src/config/duration.ts';
import { makeFolders, save } from '../../src/connectors/files/disk.ts';
import { admit, enter, labelsOf, mayWrite } from '../../src/connectors/files/territory.ts';
import { codeOf, messageOf, Obstacle } from '../../src/system/errors.ts';
import { httpFetch } from '../../src/system/http-fetch.ts';
import { requireAgent } from '../operations/agents.ts';
import type { Listener } from './bot.ts';
import type { HeardOf } from './updates.ts';

/** Telegram gives a bot no larger one. */
const MAX_BYTES = 20 * 1024 * 1024;

type File = NonNullable<HeardOf<'message'>['file']>;

/** Gives its path within the workspace. The message's number keeps it from replacing another. */
export async function download(
  file: File,
  to: { agent: string; messageId: number },
  listener: Listener,
): Promise<string> {
  const {
    fleet: { setup },
    say,
  } = listener;
  if ((file.bytes ?? 0) > MAX_BYTES) throw new Obstacle(say.fileTooLarge(file.name));
  const agent = requireAgent(setup.roster, to.agent);
  const name = Array.from(file.name.normalize().replace(/[^\p{L}\p{N}._-]+/gu, '_'))
    .slice(-60)
    .join('');
  const path = `received/${to.messageId}-${name}`;
  try {
    const bytes = await bytesOf(file, listener);
    const territory = enter(setup, agent);
    const real = admit(territory, path, 'write');
    if (!labelsOf(territory, real).includes('untrusted')) throw new Error('its folder is marked `trusted`');
    makeFolders(dirname(real), (folder) => mayWrite(territory, folder));
    save(real, { bytes });
    return path;
  } catch (error) {
    throw new Obstacle(say.fileNotSaved(file.name, codeOf(error) ?? messageOf(error)));
  }
}

async function bytesOf(
  { id }: File,
  { ask, settings: { apiRoot, token }, signal }: Listener,
): Promise<Buffer> {
  const found = await ask((api, within) => api.getFile(id, within), { signal });
  if (!found.ok) throw new Error(found.why);
  const response = await httpFetch(`${apiRoot}/file/bot${token}/${found.value.file_path}`, {
    signal: AbortSignal.timeout(2 * MINUTE),
  });
  if (!response.ok) throw new Error(`Telegram answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}
