import { isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { messageOf } from '../system/errors.ts';
import { failure, type Locate, type Parsed, type Path } from './problems.ts';

export interface YamlFile {
  data: unknown;
  locate: Locate;
}

/** In these fields `0755` and `1.10` are text, and must reach a program as they were written. */
const VERBATIM = /^(commands\n.*\n(run|env)|models\n.*\napiKey)(\n|$)/;

/** Parses YAML and remembers where each field stands. `linesBefore` is how far into the file the YAML begins. */
export function parseYaml(source: string, file: string, linesBefore = 0): Parsed<YamlFile> {
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, prettyErrors: false, merge: true });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line + linesBefore;

  const star = /^ *schedule: *(?=[*@])/m.exec(source);
  if (star) {
    const message = 'put this cron line in quotes, since YAML gives its first character a meaning';
    return failure({ file, line: lineAt(star.index), field: 'schedule', message });
  }
  const [error] = document.errors;
  if (error) {
    const line = lineAt(error.pos[0]);
    const needsQuotes = /[[{,].*[^"']\$\{|[[,] *\*/.test(source.split('\n')[line - linesBefore - 1] ?? '');
    const hint = needsQuotes
      ? '; inside [ ] or { }, put quotes around a value that has ${NAME} or begins with *'
      : '';
    return failure({ file, line, message: `not valid YAML: ${error.message}${hint}` });
  }

  visit(document, {
    Scalar(_key, node, ancestors) {
      const keys = ancestors.filter(isPair).map(({ key }) => (isScalar(key) ? key.value : undefined));
      const verbatim = VERBATIM.test(keys.map(String).join('\n'));
      if (verbatim && ['number', 'boolean'].includes(typeof node.value)) node.value = node.source;
    },
  });

  const locate: Locate = (path, message) => ({
    file,
    line: lineAt(offsetOf(document.contents, path, 0)),
    ...(path.length > 0 && { field: path.join('.') }),
    message,
  });
  try {
    return { ok: true, value: { data: document.toJS() ?? {}, locate } };
  } catch (thrown) {
    return failure({ file, message: `not valid YAML: ${messageOf(thrown)}` });
  }
}

/** Where the field at `path` is written; for one that is missing, where its parent is. */
function offsetOf(node: unknown, [step, ...rest]: Path, parentOffset: number): number {
  if (isMap(node)) {
    const pair = node.items.find(({ key }) => isScalar(key) && String(key.value) === step);
    if (pair && isNode(pair.key)) return offsetOf(pair.value, rest, pair.key.range?.[0] ?? parentOffset);
  }
  const item = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined;
  return isNode(item) ? offsetOf(item, rest, item.range?.[0] ?? parentOffset) : parentOffset;
}
