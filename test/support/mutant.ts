import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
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

  return productWith(copied);
}

/** As `mutantOf`, for a test that only starts the command. It stays packed, and so starts sooner. */
export function commandMutantOf(pattern, replacement) {
  const read = (name) => readFileSync(join(ROOT, 'dist', name), 'utf8');
  const chunks = readdirSync(join(ROOT, 'dist/packed'))
    .filter((name) => name.endsWith('.js'))
    .map((name) => `packed/${name}`);
  const changed = chunks.flatMap((name) => {
    const code = read(name);
    const mutated = code.replaceAll(pattern, replacement);
    return mutated === code ? [] : [[name, mutated]];
  });
  if (changed.length === 0) throw new Error(`Nothing in dist/packed/ matches ${pattern}`);
  // These find the chunks by their own real path.
  const entries = ['app/cli/main.js', 'packed/program.mjs'].map((name) => [name, read(name)]);
  return productWith(new Map([...changed, ...entries]));
}

/** The command reads no code cache through a link. A name that goes on after `.cache` is another process's draft. */
function copyCache(name, product) {
  if (name.endsWith('.cache')) copyFileSync(join(ROOT, 'dist', name), join(product, 'dist', name));
}

/** A product with these files in its dist/, and links to all the others. */
function productWith(copied) {
  const product = scratchFolder();
  const link = (path) => symlinkSync(join(ROOT, path), join(product, path));
  const fill = (folder) => {
    mkdirSync(join(product, 'dist', folder));
    for (const entry of readdirSync(join(ROOT, 'dist', folder))) {
      const name = join(folder, entry);
      if (copied.has(name)) writeFileSync(join(product, 'dist', name), copied.get(name));
      else if ([...copied.keys()].some((file) => file.startsWith(`${name}/`))) fill(name);
      else if (name.includes('.cache')) copyCache(name, product);
      else if (!name.endsWith('.d.ts') && name !== 'packed') link(join('dist', name));
    }
  };
  fill('');
  link('node_modules');
  writeFileSync(join(product, 'package.json'), readFileSync(join(ROOT, 'package.json')));
  return product;
}
