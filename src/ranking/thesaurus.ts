import { ACTIONS, TOPICS } from './concepts.ts';
import { stem } from './english.ts';
import { keyOf, readings } from './spanish.ts';

/** Two words mean much the same if they have the very same object among their concepts. */
export interface Concept {
  readonly isAction: boolean;
}

type Entries = Map<string, Concept[]>;

const english: Entries = new Map();
const spanish: Entries = new Map();

function enter(entries: Entries, key: string, concept: Concept): void {
  const concepts = entries.get(key);
  if (!concepts) entries.set(key, [concept]);
  else if (!concepts.includes(concept)) concepts.push(concept);
}

function read(lines: string, kind: Concept): void {
  for (const line of lines.trim().split(/\n(?! )/)) {
    const concept = { ...kind };
    const [inEnglish, inSpanish] = line.split('|').map((words) => words.match(/\w+/g));
    for (const word of inEnglish ?? []) enter(english, stem(word), concept);
    for (const word of inSpanish ?? []) enter(spanish, keyOf(word), concept);
  }
}

/** English is tried first, since many an English word would pass for a Spanish verb: `page` for a form of `pagar`. */
export function conceptsOf(word: string, itsStem = stem(word)): readonly Concept[] {
  if (english.size === 0) {
    read(ACTIONS, { isAction: true });
    read(TOPICS, { isAction: false });
  }
  return english.get(itsStem) ?? [...new Set(readings(word).flatMap((key) => spanish.get(key) ?? []))];
}
