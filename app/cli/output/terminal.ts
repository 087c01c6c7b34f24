import { stripVTControlCharacters } from 'node:util';
import pc from 'picocolors';
import type { Mode, Outcome, Risk } from '../../../src/config/words.ts';
import { oneLine } from '../../../src/system/text.ts';

/** The real stdout. `process.stdout.write` is diverted once the owner's tools are loaded. */
export const writeOut = process.stdout.write.bind(process.stdout);

export type Colours = ReturnType<typeof pc.createColors>;

export const colours = (stream: NodeJS.WriteStream): Colours =>
  pc.createColors(Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== 'dumb');

/** Text from a model or a tool stays text: it cannot move the cursor, recolour the screen or reverse a line. */
export const printable = (text: string): string =>
  text
    .replaceAll('\r\n', '\n')
    .replace(
      /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,
      (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );

export const cell = (text: string, limit: number): string => oneLine(printable(oneLine(text, limit)), limit);

export const widthOf = (stream: NodeJS.WriteStream): number =>
  stream.isTTY && stream.columns > 0 ? stream.columns : 160;

const TONES = {
  done: 'green',
  normal: 'green',
  green: 'green',
  partial: 'yellow',
  degraded: 'yellow',
  yellow: 'yellow',
  missed: 'yellow',
  failed: 'red',
  dead: 'red',
  red: 'red',
  cancelled: 'dim',
  skipped: 'dim',
  queued: 'cyan',
  running: 'cyan',
  waiting: 'cyan',
  ended: 'dim',
} as const satisfies Record<Outcome | Mode | Risk, string> & Record<string, keyof Colours>;

/** Each word of the vocabulary has one colour, everywhere. */
export const toned = (c: Colours, word: keyof typeof TONES, text: string = word): string =>
  c[TONES[word]](text);

const visibleLength = (text: string): number => stripVTControlCharacters(text).length;

/** Aligned columns. The last is free text, and is cut to what room is left. */
export function table(
  c: Colours,
  header: string[],
  rows: string[][],
  width = widthOf(process.stdout),
): string {
  const widths = header
    .slice(0, -1)
    .map((title, column) =>
      rows.reduce((widest, row) => Math.max(widest, visibleLength(row[column] ?? '')), title.length),
    );
  const room = Math.max(24, width - widths.reduce((sum, columnWidth) => sum + columnWidth + 2, 0));
  const line = (row: string[]): string =>
    row
      .map((text, column) => {
        const columnWidth = widths[column];
        return columnWidth === undefined
          ? cell(text, room)
          : text + ' '.repeat(columnWidth - visibleLength(text));
      })
      .join('  ')
      .trimEnd();
  return [c.dim(line(header)), ...rows.map(line)].join('\n');
}

/** Groups of lines, with a blank line between them. An empty group is left out. */
export const paragraphs = (groups: string[][]): string =>
  groups.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
