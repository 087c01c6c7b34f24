import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './cli.ts';
import { scratchFolder } from './home.ts';

/** A scratch copy of the built product, with a piece of its code replaced wherever it stands. */
export function mutantOf(pattern, replacement) {
  const product = scratchFolder();
  for (const name of ['dist', 'package.json'])
    cpSync(join(ROOT, name), join(product, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(product, 'node_modules'));

  let found = false;
  for (const name of readdirSync(join(product, 'dist'), { recursive: true }).filter((name) =>
    name.endsWith('.js'),
  )) {
    const file = join(product, 'dist', name);
    const code = readFileSync(file, 'utf8');
    const mutated = code.replaceAll(pattern, replacement);
    if (mutated === code) continue;
    writeFileSync(file, mutated);
    found = true;
  }
  if (!found) throw new Error(`Nothing in dist/ matches ${pattern}`);
  return product;
}
