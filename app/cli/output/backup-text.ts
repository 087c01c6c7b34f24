import { formatSize } from '../../../src/config/size.ts';
import { iso } from '../../../src/system/clock.ts';
import { count, shortId } from '../../../src/system/text.ts';
import type { Backup } from '../../backup/backup.ts';
import type { Restored } from '../../backup/restore.ts';
import type { Contents } from '../../backup/unpack.ts';
import type { Waiting } from '../../backup/waiting.ts';
import { type Colours, cell, paragraphs, printable, table } from './terminal.ts';

/** After a restore. `--waiting` lists all. */
const MOST_LISTED = 20;

const holding = ({ files, keys }: Pick<Contents, 'files' | 'keys'>): string =>
  `${count(files, 'file')} and ${count(keys, 'Redis key')}`;

export function backupText(backup: Backup, removed: string[]): string {
  const { file, bytes, mode, secrets, missing } = backup;
  const held =
    secrets.length > 0
      ? `It holds your secrets (${secrets.join(', ')}) and all that your agents have read`
      : 'It holds no file of secrets, but all that your agents have read';
  const access =
    mode === '600' ? 'Only you may read it (mode 600).' : `This disk gave it mode ${mode}, not 600.`;
  return printable(
    paragraphs([
      [
        `Wrote ${file} (${formatSize(bytes)}): ${holding(backup)}.`,
        `${held}, and is not encrypted. ${access}`,
        ...(removed.length > 0 ? [`Removed ${count(removed.length, 'older backup')}.`] : []),
      ],
      missing.length > 0 ? ['It is not whole:', ...missing.map((one) => `  ${cell(one, 400)}`)] : [],
    ]),
  );
}

export const contentsText = (file: string, contents: Contents): string =>
  printable(
    `${file} is whole. It was taken at ${iso(contents.takenAt)}, of ${contents.home} on ${contents.host}, ` +
      `and holds ${holding(contents)}. The files need ${formatSize(contents.bytes)}.`,
  );

export function restoredText(restored: Restored, c: Colours): string {
  const { home, takenAt, hasSecrets, audit, before, waiting } = restored;
  return paragraphs([
    [
      `Restored ${home} as it was at ${takenAt}: ${holding(restored)}.`,
      audit.flaw
        ? `The audit log was already broken when the backup was taken: ${audit.flaw.detail}.`
        : `The audit chain holds, with ${count(audit.records, 'record')}.`,
      ...(before ? [`What was there before is in ${before}.`] : []),
      ...(hasSecrets ? [] : ['The backup had no .env. If the settings need one, put it in the home.']),
    ].map(printable),
    waiting.length > 0 ? [waitingText(waiting, c, MOST_LISTED)] : [],
    [
      'The fleet is halted. Make sure that the home which the backup was taken from is not running. Then:',
      '  arnes check',
      '  arnes start',
      '  arnes unhalt',
    ],
  ]);
}

export function waitingText(waiting: Waiting[], c: Colours, most = waiting.length): string {
  if (waiting.length === 0) return 'Nothing from a restore waits for your decision.';
  const rows = waiting
    .slice(0, most)
    .map(({ id, kind, agent, about }) => [shortId(id), kind, cell(agent ?? '', 40), about]);
  return paragraphs([
    [
      'These were under way when the backup was taken, and may have been done since. `unhalt` starts none of them.',
    ],
    [
      table(c, ['ID', 'KIND', 'AGENT', 'WHAT'], rows),
      ...(waiting.length > most ? [`… and ${waiting.length - most} more: \`arnes restore --waiting\``] : []),
    ],
    [
      '  arnes restore --resume ID   let it go on; in place of ID: all, runs, tasks or messages',
      '  arnes restore --drop ID     cancel it',
      ...(waiting.some(({ kind }) => kind === 'approval')
        ? ['  arnes approvals             see the calls that need your approval again']
        : []),
    ],
  ]);
}
