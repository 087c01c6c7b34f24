/** Copies of the source's files. A secret is never among them. */
import { lstatSync, realpathSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { isWithin, statOf, textOf } from '../read/files.ts';
import type { Desk } from './desk.ts';
import type { Content } from './draft.ts';

const MOST = { files: 10_000, depth: 12 };

const CLUTTER = /^(\.git|\.DS_Store|__pycache__|\.\w+_cache)$/;
const INSTALLED = /^(node_modules|\.?venv|site-packages)$/;
const CREDENTIALS =
  /^\.env|\.env$|^\.(netrc|npmrc|pgpass)$|\.(pem|key|p12)$|^id_(rsa|ed25519)$|(credentials?|token|secrets?)(\.json|\.txt)?$/i;

/** A shell stumbles over a byte order mark or a carriage return. */
const SCRIPT = /\.(sh|bash|py)$/i;
const PROSE = /\.(md|markdown)$/i;

export interface Tree {
  /** By their paths within it. */
  files: Map<string, Content>;
  leftBehind: Map<string, string>;
}

/** A string says why it stays behind. */
export function copyOf(path: string, owner: string, { files, vault }: Desk): Content | string {
  const bytes = files.bytes(path);
  if (!bytes) return 'it cannot be read';
  const text = textOf(bytes);
  const mode = 0o600 | ((statOf(path)?.mode ?? 0) & 0o755);
  if (text !== undefined && PROSE.test(path)) return { text: vault.hide(text, owner), mode };
  const isCredentials = CREDENTIALS.test(basename(path)) && !/\.(example|sample|template)$/.test(path);
  if (isCredentials || vault.holdsSecret(text ?? bytes.toString('latin1'))) return 'it holds a secret';
  return text !== undefined && (SCRIPT.test(path) || text.startsWith('#!'))
    ? { text, mode }
    : { from: path, mode };
}

/** A link is followed only to a file in the same tree. */
export function treeOf(root: string, owner: string, desk: Desk): Tree {
  const tree: Tree = { files: new Map(), leftBehind: new Map() };
  const look = (path: string, depth: number): Content | string | undefined => {
    const stats = statOf(path);
    if (!stats) return 'it cannot be read';
    const isLink = lstatSync(path).isSymbolicLink();
    if (isLink && !(stats.isFile() && isWithin(realpathSync(root), realpathSync(path))))
      return 'it is a link';
    if (tree.files.size >= MOST.files) return `there are over ${MOST.files} files`;
    if (!stats.isDirectory()) return copyOf(path, owner, desk);
    if (INSTALLED.test(basename(path))) return 'it holds installed packages';
    if (depth >= MOST.depth) return `it lies over ${MOST.depth} folders deep`;
    walk(path, depth + 1);
    return undefined;
  };
  const walk = (folder: string, depth: number): void => {
    for (const name of desk.files.names(folder).filter((one) => !CLUTTER.test(one))) {
      const [path, inside] = [join(folder, name), relative(root, join(folder, name))];
      const found = look(path, depth);
      if (typeof found === 'string') tree.leftBehind.set(inside, found);
      else if (found) tree.files.set(inside, found);
    }
  };
  walk(root, 0);
  for (const [path, why] of tree.leftBehind) desk.files.note(join(root, path), `is not copied: ${why}`);
  return tree;
}
