/** Text that several agents share: `personas/NAME.md`, put before their own instructions. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { failure, type Locate, type Parsed } from './problems.ts';
import { unknown } from './suggest.ts';
import { readTextFile, stampOf } from './text-file.ts';

/** Each one's path, by its name. */
function personasIn(folder: string | undefined): Map<string, string> {
  if (folder === undefined) return new Map();
  try {
    const files = readdirSync(folder).filter((file) => /^[^.].*\.md$/i.test(file));
    return new Map(files.toSorted().map((file) => [file.slice(0, -3).normalize(), join(folder, file)]));
  } catch {
    // Only an agent that names one is the worse for it, and is told that there is none.
    return new Map();
  }
}

/** Differs whenever a persona is added, edited or removed. */
export const stampOfPersonas = (folder: string | undefined): string =>
  [...personasIn(folder)].map(([name, path]) => `${name} ${stampOf(path)}`).join();

export function readPersonas(names: string[], folder: string | undefined, locate: Locate): Parsed<string> {
  const paths = personasIn(names.length > 0 ? folder : undefined);
  const read = names.map((name) => {
    const [file, path] = [`personas/${name}.md`, paths.get(name)];
    if (path !== undefined) return readTextFile(path, file);
    return failure(locate(['persona'], `${unknown('persona', name, paths.keys())} (there is no ${file})`));
  });
  const problems = read.flatMap((one) => (one.ok ? [] : one.problems));
  if (problems.length > 0) return failure(...problems);
  return { ok: true, value: read.flatMap((one) => (one.ok && one.value.trim()) || []).join('\n\n') };
}
