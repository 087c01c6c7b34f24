import { basename } from 'node:path';
import { z } from 'zod';
import { allCalls } from '../../journal/run-state.ts';
import { keepAttached } from '../../store/attached.ts';
import { sha256 } from '../../system/digest.ts';
import type { BuiltIn } from '../../tools/built-in.ts';
import { Attachment, Forbidden } from '../../tools/caller.ts';
import { toolError } from '../../tools/tool.ts';
import type { ConnectorPlace } from '../connector.ts';
import { noSuchFile } from './changes.ts';
import { load } from './disk.ts';
import { fileTool, pathArgument } from './file-tool.ts';
import { admit } from './territory.ts';
import { holdsSecret } from './text.ts';

/** Telegram takes 50 MB from a bot, the request's own lines included. */
const MOST_MIB = 47;
const MOST_IN_A_RUN = 20;

/** It is green, since a file goes only where the run's own words go, and never to an audience. */
export function attachTool(place: ConnectorPlace): BuiltIn {
  const tool = fileTool(place, {
    name: 'attach_file',
    description:
      'Send the owner a file from your workspace, such as a PDF, a photo or a spreadsheet, here in the chat with your answer. Does NOT mail it to anyone.',
    risk: 'green',
    input: z.strictObject({ path: pathArgument }),
    async run({ path }, territory, { runId, callId }, { run }) {
      if (!run.admitted.chat && run.admitted.route !== 'scheduled')
        throw toolError(
          'not_found',
          'This run answers in no Telegram chat, so say where the file is instead.',
        );
      if (allCalls(run).filter(({ result }) => result?.file).length >= MOST_IN_A_RUN)
        throw toolError('invalid', `A run attaches up to ${MOST_IN_A_RUN} files.`);
      const real = admit(territory, path, 'read');
      const file = load(real, MOST_MIB);
      if (!file) throw noSuchFile();
      if (file.bytes.length === 0)
        throw toolError('invalid', 'The file is empty, and Telegram takes no empty file.');
      if (holdsSecret(file.bytes, place.redact))
        throw new Forbidden('the file holds a secret, as every value in .env is');
      const id = sha256(`${runId} ${callId}`).slice(0, 32);
      await keepAttached(place.home, id, file.bytes);
      return new Attachment({ id, name: basename(real) });
    },
  });
  return {
    ...tool,
    labelsFor: () => [],
    whyUnavailable: () =>
      place.settings.telegram
        ? tool.whyUnavailable?.()
        : 'files are sent on Telegram; add `telegram` to arnes.yaml',
  };
}
