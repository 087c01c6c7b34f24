/** The text of a day's index. It has a version of its own, since it says only where lines are, whatever their format. */

export interface Entry {
  /** Empty for a line that cannot be read. */
  runId: string;
  agent: string;
  admittedAt: number;
  offset: number;
  /** With its newline. */
  length: number;
  /** The text of its run's summary. Absent until the line has been read for one. */
  summary?: string;
}

export const INDEX_HEADER = 'v1\n';

const LINE = /^([^\t\0]*)\t([^\t\0]*)\t(\d+)\t(\d+)\t(\d+)(?:\t([^\t\0]*))?$/;

export const endOf = (entry: Entry | undefined): number => (entry ? entry.offset + entry.length : 0);

export const indexText = (entries: Entry[]): string =>
  entries
    .map(({ runId, agent, admittedAt, offset, length, summary }) => {
      const columns = [runId, agent, admittedAt, offset, length, ...(summary === undefined ? [] : [summary])];
      return `${columns.join('\t')}\n`;
    })
    .join('');

export function parseIndexLine(line: string): Entry | undefined {
  const found = LINE.exec(line);
  if (!found) return undefined;
  return {
    runId: found[1] ?? '',
    agent: found[2] ?? '',
    admittedAt: Number(found[3]),
    offset: Number(found[4]),
    length: Number(found[5]),
    summary: found[6],
  };
}

/** The entries on the lines that hold `text`, which is found far faster than the other lines are parsed. */
export function entriesHolding(index: string, text: string): Entry[] {
  const entries: Entry[] = [];
  for (let at = index.indexOf(text); at >= 0; ) {
    const end = index.indexOf('\n', at + 1);
    if (end < 0) break;
    const entry = parseIndexLine(index.slice(index.lastIndexOf('\n', at) + 1, end));
    if (entry) entries.push(entry);
    at = index.indexOf(text, end);
  }
  return entries;
}

/** Whether the index is undamaged, and ends where its day does. */
export const covers = (index: string, size: number): boolean =>
  index.endsWith('\n') &&
  !index.includes('\0') &&
  endOf(parseIndexLine(index.slice(index.lastIndexOf('\n', index.length - 2) + 1, -1))) === size;
