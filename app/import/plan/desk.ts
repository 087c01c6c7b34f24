import { Document, isScalar, isSeq, visit } from 'yaml';
import type { Home } from '../../../src/config/home.ts';
import type { Settings } from '../../../src/config/settings.ts';
import type { Files } from '../read/files.ts';
import type { Draft } from './draft.ts';
import type { Ledger } from './ledger.ts';
import type { Vault } from './vault.ts';

/** What each part of the plan works with. */
export interface Desk {
  /** As it is typed, and as it is written. */
  product: { name: string; title: string };
  files: Files;
  home: Home;
  /** The home's, before the import. */
  settings: Settings;
  /** Whether they name a zone. */
  hasTimezone: boolean;
  now: number;
  /** The PATH along which programs will be found. */
  searchPath?: string;
  ledger: Ledger;
  draft: Draft;
  vault: Vault;
}

/** Something that is not as it was, with the lines that would make it so, if there are any. */
export interface Note {
  why: string;
  add: Addition[];
}

/** `lines` are merged into the file: a key that is there already gains what stands under it. */
export interface Addition {
  file: string;
  lines: string;
}

/** As a person would write it: a list of words on one line. */
export function asYaml(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, (_key, node) => {
    if (isSeq(node) && node.items.every(isScalar)) node.flow = true;
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

export const note = (why: string, ...additions: [file: string, keys: object][]): Note => ({
  why,
  add: additions.map(([file, keys]) => ({ file, lines: asYaml(keys).trimEnd() })),
});

export const SETTINGS = 'arnes.yaml';

/** Of an agent. It leaves room for a number. */
export const MOST_NAME = 56;

/** A name for a file or a setting: up to `most` letters, digits, dots, dashes and underscores. */
export const slug = (text: string, most: number): string =>
  Array.from(
    text
      .normalize()
      .replace(/[^\p{L}\p{M}\p{N}_.-]+/gu, '-')
      .replace(/[.-]{2,}/g, '-')
      .replace(/^[^\p{L}\p{N}]+/u, ''),
  )
    .slice(0, most)
    .join('')
    .replace(/[._-]+$/, '');

/** Exactly, in its largest whole unit. */
export function asDuration(ms: number): string {
  const units = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };
  const [unit = 'ms', size = 1] = Object.entries(units).find(([, one]) => ms % one === 0) ?? [];
  return ms / size < 1e9 ? `${Math.round(ms / size)}${unit}` : `${ms / 1000}s`;
}
