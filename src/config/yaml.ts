import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { messageOf } from '../system/errors.ts';
import { failure, type Locate, type Parsed, type Path } from './problems.ts';
import { type Fault, firstFault } from './yaml-faults.ts';
import { explained, mendLine, withoutTabs } from './yaml-mends.ts';
import { isKeptAsTyped } from './yaml-text.ts';

export interface YamlFile {
  data: unknown;
  locate: Locate;
}

/** Each mend parses the text again, so one over 10 KB gets fewer. A fault beyond these limits is reported. */
const MOST_MENDS = 25;
const MOST_CHARS_REREAD = 250_000;

const TAB = 'is indented with a tab, and its width would change the meaning; indent with spaces';

/** The text after its mends, which move no line. */
interface Reading {
  source: string;
  lines: LineCounter;
  document: Document;
  fault?: Fault;
}

/** Parses YAML as people type it, and remembers where each field stands. `linesBefore` is how far into the file it begins. */
export function parseYaml(typed: string, file: string, linesBefore = 0): Parsed<YamlFile> {
  try {
    const { lines, document, fault } = read(typed);
    const lineAt = (offset: number): number => lines.linePos(offset).line + linesBefore;
    if (fault) return failure({ file, line: lineAt(fault.offset), message: fault.message });

    keepAsTyped(document.contents, []);
    const locate: Locate = (path, message) => ({
      file,
      line: lineAt(offsetOf(document.contents, path, 0)),
      ...(path.length > 0 && { field: path.join('.') }),
      message,
    });
    return { ok: true, value: { data: document.toJS() ?? {}, locate } };
  } catch (thrown) {
    return failure({ file, message: `not valid YAML: ${messageOf(thrown)}` });
  }
}

/** Tabs are read as spaces if the widths at which the text is YAML all give it one meaning. */
function read(source: string): Reading {
  const plain = parsed(source);
  const isToMend = plain.fault && source.length <= MOST_CHARS_REREAD;
  const tabbed = isToMend ? source.split('\n').findIndex((line) => /^\t+[^\s#]/.test(line)) : -1;
  if (tabbed < 0) return mended(plain);

  const readings = withoutTabs(source).map(parsed).map(mended);
  const [first, ...others] = readings.filter(({ fault }) => !fault);
  // The reading that gets furthest is at the width that was meant, and stops at some other mistake.
  if (!first) return readings.reduce((best, one) => (faultLine(one) > faultLine(best) ? one : best));
  const isAgreed = others.every(({ document }) => isDeepStrictEqual(document.toJS(), first.document.toJS()));
  return isAgreed
    ? first
    : { ...plain, fault: { offset: plain.lines.lineStarts[tabbed] ?? 0, message: TAB } };
}

function parsed(source: string): Reading {
  const lines = new LineCounter();
  const document = parseDocument(source, { lineCounter: lines, prettyErrors: false, merge: true });
  return { source, lines, document, fault: firstFault(document, source) };
}

const faultLine = ({ lines, fault }: Reading): number => lines.linePos(fault?.offset ?? 0).line;

function mended(typed: Reading): Reading {
  let reading = typed;
  for (let left = Math.min(MOST_MENDS, MOST_CHARS_REREAD / typed.source.length); reading.fault; left--) {
    const [lines, index] = [reading.source.split('\n'), faultLine(reading) - 1];
    const line = lines[index] ?? '';
    const better = left >= 1 ? mendLine(line) : line;
    if (better === line)
      return { ...reading, fault: { ...reading.fault, message: explained(reading.fault.message, line) } };
    reading = parsed(lines.with(index, better).join('\n'));
  }
  return reading;
}

function keepAsTyped(node: unknown, path: Path): void {
  if (isMap(node))
    for (const { key, value } of node.items)
      keepAsTyped(value, [...path, isScalar(key) ? String(key.value) : '']);
  if (isSeq(node)) for (const [index, item] of node.items.entries()) keepAsTyped(item, [...path, index]);
  if (!isScalar(node) || !['number', 'boolean'].includes(typeof node.value)) return;
  if (isKeptAsTyped(path, node.source ?? '')) node.value = node.source;
}

/** Where the field at `path` is written; for one that is missing, where its parent is. */
function offsetOf(node: unknown, [step, ...rest]: Path, parentOffset: number): number {
  if (isMap(node)) {
    const pair = node.items.find(
      ({ key }) => isScalar(key) && String(key.value).normalize() === String(step).normalize(),
    );
    if (pair && isNode(pair.key)) return offsetOf(pair.value, rest, pair.key.range?.[0] ?? parentOffset);
  }
  const item = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined;
  return isNode(item) ? offsetOf(item, rest, item.range?.[0] ?? parentOffset) : parentOffset;
}
