/**
 * Loads the chunks that scripts/pack.mjs writes. Each is a CommonJS module, because Node 20 can cache no other kind,
 * but the packages in node_modules are imported for it, so that it gets the same ones as the source would.
 */
import { createRequire } from 'node:module';
import { type Compiled, runCached } from './code-cache.ts';

/** For each chunk, the chunks and packages that must be loaded before it. */
export type Imports = Readonly<Record<string, string[]>>;

type Chunk = (
  exports: object,
  require: (name: string) => unknown,
  filename: string,
  dirname: string,
  importPackage: (name: string) => Promise<object>,
) => void;

/** By then a hub has called what it needs to start, and V8 has not yet dropped the code that it called only once. */
const SETTLED_MS = 5000;

export function loadPacked(folder: string, imports: Imports, entry: string): Promise<object> {
  const nodeRequire = createRequire(`${folder}/`);
  const loading = new Map<string, Promise<object>>();
  const compiled: Compiled[] = [];
  /** The first chunk that is asked for on demand. It is the command's. */
  let use: string | undefined;

  const keep = (): void => {
    for (const one of compiled.splice(0)) one.keep(use ?? entry);
  };
  // A command that failed may not have come as far as its work.
  process.on('exit', (code) => code === 0 && keep());
  const settled = setTimeout(keep, SETTLED_MS).unref();

  const importPackage = (name: string) => import(name) as Promise<object>;

  function load(name: string): Promise<object> {
    const loaded =
      loading.get(name) ??
      (name in imports ? run(name) : importPackage(name).then((all) => ({ ...all, __esModule: true })));
    loading.set(name, loaded);
    return loaded;
  }

  async function run(name: string): Promise<object> {
    const needed = new Map<string, object>();
    for (const one of imports[name] ?? []) needed.set(one, await load(one));

    // What was an `import()` of a chunk has become a `require` inside a promise's callback, so a promise will do for it.
    const require = (one: string): unknown => {
      if (needed.has(one)) return needed.get(one);
      if (!(one in imports)) return nodeRequire(one);
      use ??= one;
      return load(one);
    };
    const file = `${folder}/${name.slice('./'.length)}`;
    const chunk = runCached(file);
    compiled.push(chunk);
    settled.refresh();
    const exports = {};
    (chunk.value as Chunk)(exports, Object.assign(require, nodeRequire), file, folder, importPackage);
    return exports;
  }

  return load(entry);
}
