import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import { messageOf } from '../system/errors.ts';
import { failure, type Locate, type Parsed, type Path } from './problems.ts';
import { type Fault, firstFault } from './yaml-faults.ts';
import { explained, mendLine, withoutTabs } from './yaml-mends.ts';
import { isKeptAsTyped } from './yaml-text.ts';

export interface YamlFile {
  data: unknown;
  locate: Locate;
}

/** Each mend parses the text again, so a file of 10 KB gets 100 of them. A fault beyond that is reported. */
const MOST_CHARS_REREAD = 1_000_000;

const TAB = 'is indented with a tab, and its width would change the meaning; indent with spaces';

/** The text after its mends, which move no line. */
interface Reading {
  source: string;
  document: Document;
  fault?: Fault;
}

/** Parses YAML as people type it, and remembers where each field stands. `linesBefore` is how far into the file it begins. */
export function parseYaml(typed: string, file: string, linesBefore = 0): Parsed<YamlFile> {
  try {
    const { source, document, fault } = read(typed);
    const lineAt = (offset: number): number => source.slice(0, offset).split('\n').length + linesBefore;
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
  const plain = mended(source);
  const tab = plain.source.search(/^\t+[^\s#]/m);
  if (!plain.fault || tab < 0) return plain;

  const readings = withoutTabs(source).map(mended);
  const [first, ...others] = readings.filter(({ fault }) => !fault);
  // The reading that gets furthest is at the width that was meant, and stops at some other mistake.
  if (!first) return readings.reduce((best, one) => (linesRead(one) > linesRead(best) ? one : best));
  const isAgreed = others.every(({ document }) => isDeepStrictEqual(document.toJS(), first.document.toJS()));
  return isAgreed ? first : { ...plain, fault: { offset: tab, message: TAB } };
}

const linesRead = ({ source, fault }: Reading): number => source.slice(0, fault?.offset).split('\n').length;

function mended(typed: string): Reading {
  for (let source = typed, reread = 0; ; reread += source.length) {
    const document = parseDocument(source, { prettyErrors: false, merge: true });
    const fault = firstFault(document, source);
    if (!fault) return { source, document };

    const lines = source.split('\n');
    const index = linesRead({ source, document, fault }) - 1;
    const line = lines[index] ?? '';
    const better = mendLine(line);
    if (better === line || reread > MOST_CHARS_REREAD)
      return { source, document, fault: { ...fault, message: explained(fault.message, line) } };
    source = lines.with(index, better).join('\n');
  }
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
