// Installs the dependencies if need be, then compiles to dist/. It runs on a fresh clone, so until then it imports only Node.
// All of its output goes to stderr, which leaves stdout to the program that `npm start` runs next.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

// This is TypeScript 7. The package `typescript` is version 6, which dependency-cruiser needs as a parser.
const TSC = 'node_modules/typescript-native/bin/tsc';
const STAMP = 'dist/.sources';
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

function run(message, program, args) {
  console.error(message);
  const { status, error } = spawnSync(program, args, { stdio: ['ignore', 2, 2] });
  if (error) console.error(error.message);
  if (status !== 0) process.exit(status ?? 1);
}

function installed() {
  const { dependencies, devDependencies } = readJson('package.json');
  const locked = readJson('package-lock.json').packages;
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const folder = `node_modules/${name}`;
    return existsSync(folder) && readJson(`${folder}/package.json`).version === locked[folder].version;
  });
}

function fingerprint() {
  const sources = readJson('tsconfig.json').include.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((file) => /\.(tsx?|css|svg|json)$/.test(file))
      .map((file) => `${folder}/${file}`),
  );
  const scripts = ['scripts/pack.mjs', 'scripts/page.mjs'];
  const hash = createHash('sha256');
  for (const file of ['tsconfig.json', 'package-lock.json', ...scripts, ...sources.toSorted()])
    hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}

// For `npm install --global GIT_URL`, npm runs a second install inside its temporary clone and forgets to turn
// --global off. That one replaces the half-installed package, dependencies and all, with a link to the clone, which is
// about to vanish. This undoes the link, and has the clone pack its dependencies. npm then runs this script again.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true') {
  const place = `${process.env.npm_config_global_prefix}/lib/node_modules/arnes`;
  if (
    lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink() &&
    realpathSync(place) === process.cwd()
  ) {
    unlinkSync(place);
    mkdirSync(place);
    writeFileSync(
      'package.json',
      JSON.stringify({ ...readJson('package.json'), bundleDependencies: true }, null, 2),
    );
  }
  process.exit(0);
}

if (!installed()) {
  // The flags undo what an enclosing `npm install --global` or `--omit=dev` passes down in the environment.
  const flags = ['--ignore-scripts', '--include=dev', '--global=false', '--no-audit', '--no-fund'];
  run('Installing dependencies…', 'npm', ['ci', ...flags]);
}

const sources = fingerprint();
const fresh = existsSync(STAMP) && readFileSync(STAMP, 'utf8') === sources;
if (!fresh || !process.argv.includes('--if-stale')) {
  rmSync('dist', { recursive: true, force: true });
  // Checking types is `npm run check:types`; here it would only make a small machine wait.
  run('Building…', process.execPath, [TSC, '--noCheck']);
  await Promise.all([import('./pack.mjs'), import('./page.mjs')]);
  chmodSync(readJson('package.json').bin.arnes, 0o755);
  writeFileSync(STAMP, sources);
}
