/** Where YAML refuses what a person typed, or would quietly read something else. */
import { type Document, isAlias, isMap, isPair, isScalar, type Scalar, visit, type YAMLMap } from 'yaml';

export interface Fault {
  offset: number;
  message: string;
}

/** The first in the text. Those after it may only be its echoes. */
export function firstFault(document: Document, source: string): Fault | undefined {
  const faults = document.errors.map(({ pos: [offset], message }) => ({
    offset,
    message: `not valid YAML: ${message}`,
  }));
  const anchors = new Set<string>();
  visit(document, {
    Node(place, node, ancestors) {
      const add = (message: string | undefined): void => {
        if (message) faults.push({ offset: node.range?.[0] ?? 0, message });
      };
      if (isAlias(node)) add(anchors.has(node.source) ? undefined : STAR);
      else if (node.anchor) anchors.add(node.anchor);
      if (isMap(node) && node.flow) faults.push(...loneKeysIn(node));
      if (!isPlain(node)) return;
      const couldBeKey = place === 'key' || beginsLine(source, node.range?.[0] ?? 0);
      const key = ancestors.findLast(isPair)?.key;
      if (/^(\u00a0|-\u00a0|[\w-]+:\u00a0)/.test(node.source ?? '') && couldBeKey) add(NO_BREAK);
      // Saved cases are a list, and hold what tools and models wrote.
      if (isMap(document.contents))
        add(curlyQuotes(isScalar(key) ? String(key.value) : '', node.source ?? ''));
    },
  });
  return faults.toSorted((a, b) => a.offset - b.offset)[0];
}

const STAR =
  'YAML reads a word that begins with * as an alias, and there is no such &anchor; put it in quotes';
const NO_BREAK = 'has a no-break space where a space belongs';

function beginsLine(source: string, offset: number): boolean {
  let before = offset - 1;
  while (source[before] === ' ') before--;
  return (source[before] ?? '\n') === '\n';
}

const isPlain = (node: unknown): node is Scalar => isScalar(node) && node.type === 'PLAIN';

/** In `{ usd: 0,50 }`, `{ deny: a, b }` and `{ usd:1 }`, YAML sees a key with no value, and that counts as absent. */
const loneKeysIn = ({ items }: YAMLMap): Fault[] =>
  items.flatMap(({ key, value }, index) => {
    if (value !== null || !isPlain(key)) return [];
    const offset = key.range?.[0] ?? 0;
    if (key.source?.includes(':')) return [{ offset, message: 'put a space after the colon' }];
    const message = 'inside { }, a comma ends the value; put the value in quotes, or a list in [ ]';
    return items[index - 1]?.value ? [{ offset, message }] : [];
  });

/** Prose may well stand in them. In these values they would be sent along, and fail far from here. */
function curlyQuotes(key: string, value: string): string | undefined {
  const isExact = /^(schedule|apiKey|password|secret|token)$/.test(key) || /^.\$(\{|$)/.test(value);
  return isExact && /^[“”‘’]/.test(value)
    ? 'has curly quotes, which YAML takes as text; use " instead'
    : undefined;
}
