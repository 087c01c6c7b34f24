// Packs the compiled `arnes` command into a few files. Unpacked, Node takes longer to find, read and link its modules
// than most commands take to do their work. The package's exports stay as the compiler wrote them.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, relative, resolve } from 'node:path';
import { build } from 'rolldown';
import { parseSync, transformSync, Visitor } from 'rolldown/utils';

const PACKED = 'dist/packed';

/** What nearly every hub loads. The connectors' libraries stay in node_modules. Either kind is loaded when it was before. */
const LIBRARIES = [
  '@anthropic-ai/sdk',
  '@cfworker/json-schema',
  '@opentelemetry/api',
  '@oxc-project/runtime',
  'bullmq',
  'commander',
  'croner',
  'ioredis',
  'openai',
  'picocolors',
  'pino',
  'xstate',
  'yaml',
  'zod',
];

const isOwn = (file) => file.startsWith(`${resolve('dist')}/`);
const isWanted = (name) => name.startsWith('.') || LIBRARIES.some((one) => `${name}/`.startsWith(`${one}/`));

/** A module that finds files by its own address is given the one that it had before it was packed. */
function keepAddress(code, file) {
  if (!isOwn(file) || !code.includes('import.meta.url')) return null;
  const address = `__addressOf(${JSON.stringify(relative(PACKED, file))})`;
  const packed = transformSync(file, code, { define: { 'import.meta.url': address } }).code;
  return `function __addressOf(path) { return new URL(path, import.meta.url).href; }\n${packed}`;
}

/**
 * ioredis adds some 600 methods to a prototype, and V8 copies the earlier ones for each, which takes a tenth of a quick
 * command's time. An object that has lost a property is kept as a hash table, where nothing is copied.
 */
function hastenIoredis(code, file) {
  if (!file.endsWith('/ioredis/built/utils/Commander.js')) return null;
  const asTable =
    'const all = Object.assign(Commander.prototype, { a: 0, b: 0 }); delete all.a; delete all.b;';
  return code.replace('commands.forEach(', `{ ${asTable} }\n$&`);
}

/** BullMQ's other backend is a quarter of its code, and does not say that it can be left out. */
const withoutPostgres = (code, file) =>
  file.endsWith('/bullmq/dist/esm/index.js') ? code.replace("export * from './postgres';", '') : null;

/**
 * Rolldown takes a package's default export to be the whole of it, if the importer's package is of ES modules. The
 * loader hands a chunk the package's real exports, so own modules are said to belong to the packed folder.
 */
function ownModule(name, importer = '') {
  if (!isOwn(importer) || !name.startsWith('.')) return null;
  return { id: resolve(dirname(importer), name), packageJsonPath: resolve(PACKED, 'package.json') };
}

/**
 * To an object that begins with a spread and then gains a property, Node 20 gives a new hidden class each time. That is
 * garbage which only a full collection frees, and it slows all code that meets the object. An empty first spread avoids it.
 */
function withSteadyShapes(fileName, code) {
  const starts = [];
  new Visitor({
    ObjectExpression({ start, properties }) {
      if (properties.length > 1 && properties[0].type === 'SpreadElement') starts.push(start + 1);
    },
  }).visit(parseSync(fileName, code).program);
  return cutAt(code, starts).join('...null,');
}

const cutAt = (code, places) => [0, ...places].map((start, index) => code.slice(start, places[index]));

/** The function that app/cli/launch/chunks.ts calls. A cached script cannot `import()` by itself, so it is given a way to. */
function asFunction({ fileName, code: built }) {
  const code = withSteadyShapes(fileName, built);
  if (code.includes('__toESM(require("./'))
    throw new Error(
      `${fileName} has an import() of a packed CommonJS library. Import a module of your own that names it.`,
    );
  const starts = parseSync(fileName, code).module.dynamicImports.map(({ start }) => start);
  return `(function (exports, require, __filename, __dirname, __import) { 'use strict'; ${cutAt(code, starts).join('__')}\n})`;
}

/** The loader waits for a chunk's imports, and in a circle it would wait for ever. */
function refuseCircles(imports, path) {
  for (const next of imports[path.at(-1)] ?? []) {
    if (path.includes(next)) throw new Error(`These chunks import one another: ${path.join(', ')}`);
    refuseCircles(imports, [...path, next]);
  }
}

mkdirSync(PACKED);
writeFileSync(`${PACKED}/package.json`, '{ "type": "commonjs" }\n');
// A code cache fits only the Node that made it, so a published package has none.
writeFileSync(`${PACKED}/.npmignore`, '*.cache\n*.cache.*\n');

const { output: chunks } = await build({
  input: 'dist/app/cli/program.js',
  platform: 'node',
  external: (name, importer, isResolved) => !isResolved && isOwn(importer ?? '') && !isWanted(name),
  // A library's ES modules let the parts that are not used be left out.
  resolve: { mainFields: ['module', 'main'] },
  plugins: [
    { name: 'own modules', resolveId: ownModule, transform: keepAddress },
    { name: 'ioredis', transform: hastenIoredis },
    { name: 'bullmq', transform: withoutPostgres },
  ],
  write: false,
  // One character beyond Latin-1 would double the memory that a chunk's text takes.
  output: { format: 'cjs', charset: 'ascii', comments: { jsdoc: false, annotation: false } },
});

const asRequired = (name) => (chunks.some(({ fileName }) => fileName === name) ? `./${name}` : name);
const imports = {};
for (const chunk of chunks) {
  writeFileSync(`${PACKED}/${chunk.fileName}`, asFunction(chunk));
  imports[`./${chunk.fileName}`] = chunk.imports.filter((name) => !isBuiltin(name)).map(asRequired);
}
for (const chunk of Object.keys(imports)) refuseCircles(imports, [chunk]);
writeFileSync(
  `${PACKED}/program.mjs`,
  `import { loadPacked } from '../app/cli/launch/chunks.js';
const imports = ${JSON.stringify(imports)};
export const { runCli } = await loadPacked(import.meta.dirname, imports, './program.js');
`,
);

for (const entry of ['dist/app/cli/main.js', 'dist/app/cli/first-run.js'])
  writeFileSync(entry, readFileSync(entry, 'utf8').replace('./program.js', '../../packed/program.mjs'));

// This loads every command, and so leaves a code cache for a user who may not write to the installation.
// The long-lived commands run under other flags, and so have a cache of their own.
for (const args of [['--help'], ['start', '--help']])
  execFileSync(process.execPath, ['dist/app/cli/main.js', ...args], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
