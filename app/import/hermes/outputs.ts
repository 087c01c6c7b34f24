import { join } from 'node:path';
import { saysNothing } from '../../../src/journal/run-state.ts';
import { type Files, statOf } from '../read/files.ts';
import type { Work } from '../read/source.ts';
import { stampIn } from '../read/timing.ts';

/** A job that runs each minute leaves thousands of files, most of them silent. */
const MOST_LOOKED_AT = 2000;

/** What the job last had to say. Its files are named for their time. */
export function lastOutput(files: Files, folder: string, zone: string): Work['lastOutput'] {
  const names = files.names(folder).filter((name) => name.endsWith('.md'));
  for (const name of names.slice(-MOST_LOOKED_AT).toReversed()) {
    const text = answerIn(files.text(join(folder, name)) ?? '').trim();
    if (text === '' || saysNothing(text)) continue;
    const named = name.replace(/^(.{10})[_T](\d\d)-?(\d\d)-?(\d\d).*/, '$1T$2:$3:$4');
    return { text, at: stampIn(zone)(named)?.at ?? Math.floor(statOf(join(folder, name))?.mtimeMs ?? 0) };
  }
  return undefined;
}

/** The answer stands under a header and the prompt, which may quote an earlier answer. A run that failed has none. */
function answerIn(document: string): string {
  if (!/^(<!--.*-->\s*)?# Cron Job/.test(document)) return document;
  if (/^# Cron Job.*\(FAILED\)/.test(document)) return '';
  const [header = '', ...output] = document.split(/^---$/m);
  if (output.length > 0 && !/^## (Prompt|Response)$/m.test(header)) return output.join('---');
  const [, ...responses] = document.split(/^## Response$/m);
  return responses.at(-1)?.replace(/^\s*\(No response generated\)\s*$/, '') ?? '';
}
