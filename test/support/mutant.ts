import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from './cli.ts';
import { scratchFolder } from './home.ts';

const RELATIVE_PATH = /(?<=['"])\.\.?\/[^'"\n]+\.js(?=['"])/g;

let modules;

/** The compiler's output, with the files that each names. The command is put back as it was before it was packed. */
const readModules = () =>
  readdirSync(join(ROOT, 'dist'), { recursive: true })
    .filter((name) => name.endsWith('.js') && !name.startsWith('packed/'))
    .map((name) => {
      const built = readFileSync(join(ROOT, 'dist', name), 'utf8');
      const code = built.replace('../../packed/program.mjs', './program.js');
      return {
        name,
        code,
        needs: (code.match(RELATIVE_PATH) ?? []).map((path) => join(dirname(name), path)),
      };
    });

/**
 * A scratch copy of the built product, with a piece of its code replaced wherever it stands. A module that cannot reach
 * the change is a link to the original, which Node loads once for all mutants.
 */
export function mutantOf(pattern, replacement) {
  modules ??= readModules();
  const copied = new Map(
    modules.flatMap(({ name, code }) => {
      const mutated = code.replaceAll(pattern, replacement);
      return mutated === code ? [] : [[name, mutated]];
    }),
  );
  if (copied.size === 0) throw new Error(`Nothing in dist/ matches ${pattern}`);
  // The loop also visits what it adds.
  for (const changed of copied.keys())
    for (const { name, code, needs } of modules)
      if (!copied.has(name) && needs.includes(changed)) copied.set(name, code);

  const product = scratchFolder();
  const link = (path) => symlinkSync(join(ROOT, path), join(product, path));
  const fill = (folder) => {
    mkdirSync(join(product, 'dist', folder));
    for (const entry of readdirSync(join(ROOT, 'dist', folder))) {
      const name = join(folder, entry);
      if (copied.has(name)) writeFileSync(join(product, 'dist', name), copied.get(name));
      else if ([...copied.keys()].some((file) => file.startsWith(`${name}/`))) fill(name);
      else if (!name.endsWith('.d.ts') && name !== 'packed') link(join('dist', name));
    }
  };
  fill('');
  link('node_modules');
  writeFileSync(join(product, 'package.json'), readFileSync(join(ROOT, 'package.json')));
  return product;
}
