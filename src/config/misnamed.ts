/** Files that were meant to be read, and that their names hide. Notepad adds `.txt`, and Windows does not show it. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from './home.ts';
import type { Problem } from './problems.ts';

/** For each folder, the names that are likely slips, and what each should be. */
const SLIPS: [folder: string, slip: RegExp, meant: string][] = [
  ['', /^(?!\.env$)\.?env(\.txt)?$/i, '.env'],
  ['agents', /^([^.].*?)(\.md\.txt|\.txt|\.markdown|\.ya?ml)$/i, '$1.md'],
  ['personas', /^([^.].*?)(\.md\.txt|\.txt|\.markdown)$/i, '$1.md'],
  ['evals', /^([^.].*)\.ya?ml\.txt$/i, '$1.yaml'],
  ['tools', /^([^._].*\.m?[jt]s)\.txt$/, '$1'],
  ['tools', /^([^._].*)\.TS$/, '$1.ts'],
  ['tools', /^([^._].*)\.JS$/, '$1.js'],
];

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .flatMap((entry) => (entry.isDirectory() ? [] : entry.name))
      .toSorted();
  } catch {
    // Whatever reads the folder says why it cannot.
    return [];
  }
}

/** For a home that has no `arnes.yaml`. */
export function misnamedSettings({ root }: Home): Problem | undefined {
  const file = filesIn(root).find((name) => /^arnes\.ya?ml(\.txt)?$/i.test(name));
  return file === undefined ? undefined : { file, message: 'rename it to arnes.yaml' };
}

export const misnamedFiles = ({ root }: Home): Problem[] => [
  ...SLIPS.flatMap(([folder, slip, meant]) =>
    filesIn(join(root, folder))
      .filter((name) => slip.test(name))
      .map((name) => ({
        file: join(folder, name),
        message: `is not read; rename it to ${name.replace(slip, meant)}`,
      })),
  ),
  ...['agents', 'personas'].flatMap((folder) => twinsIn(root, folder)),
];

/** A copy from a Mac can leave a second `mañana.md` beside the first, with its accent stored apart. */
function twinsIn(root: string, folder: string): Problem[] {
  const files = filesIn(join(root, folder)).filter((name) => /^[^.].*\.md$/i.test(name));
  const names = files.map((file) => file.slice(0, -3).normalize());
  const message =
    'has the name of another file here, but for how its accents or its ending are stored; keep one of them';
  return files
    .filter((_, index) => names.indexOf(names[index] ?? '') < index)
    .map((file) => ({ file: join(folder, file), message }));
}
