/** The source's scripts, and the `command`, `before` or `watch` that runs one. */
import { basename, dirname, join, parse, relative, resolve } from 'node:path';
import { MAX_TIMER_MS } from '../../../src/config/duration.ts';
import { findProgram } from '../../../src/system/programs.ts';
import { literally } from '../../../src/system/text.ts';
import { isFile, isFolder, isWithin, textOf } from '../read/files.ts';
import type { Profile, Script } from '../read/source.ts';
import { variableName } from '../read/variables.ts';
import { type Tree, treeOf } from './copies.ts';
import { asDuration, type Desk, slug } from './desk.ts';
import type { Piece } from './vault.ts';

/** A program gets these from Arnés. */
const INHERITED = /^(PATH|HOME|USER|LANG|LC_ALL|TMPDIR)$/;

export interface Scripts extends Tree {
  from: string;
  /** In the home. */
  to: string;
}

export function planScripts(profile: Profile, desk: Desk): Scripts {
  const { product, ledger, draft } = desk;
  const from = profile.scripts;
  const tree = treeOf(from, 'script', desk);
  if (tree.files.size === 0) return { ...tree, from, to: '' };
  const wanted = join('scripts', slug(`${product.name}-${profile.name}`, 48));
  const to = ledger.name('folder', from, wanted, (one) => draft.has(one));
  for (const [path, content] of tree.files) draft.add(join(to, path), content);
  return { ...tree, from, to };
}

export interface Planned {
  fields: object;
  differences: string[];
  remarks: string[];
}

interface Around {
  agent: string;
  /** What it prints is the message. */
  isCommand: boolean;
  profile: Profile;
  scripts: Scripts;
  desk: Desk;
}

const mentions = (text: string, word: string): boolean =>
  new RegExp(`(?<![\\w-])${literally(word)}(?![\\w-])`).test(text);

/** The files among the scripts that these name, by their stems, and those that they name in turn. */
function reachOf(first: string[], { scripts, desk }: Around): Map<string, string> {
  const all = [...scripts.files.keys(), ...scripts.leftBehind.keys()].map((path) => join(scripts.from, path));
  const reached = new Map<string, string>();
  const visit = (path: string): void => {
    if (reached.has(path)) return;
    const bytes = isFile(path) ? desk.files.bytes(path) : undefined;
    const text = (bytes && textOf(bytes)) ?? '';
    reached.set(path, text);
    if (!/\.(py|sh|bash|[cm]?js)$|\/[^./]+$/.test(path)) return;
    const isNamed = (other: string): boolean => {
      const { name, base, ext } = parse(other);
      if (base === 'node_modules') return /\.[cm]?js$/.test(path);
      if (base === '.env' && text.includes('dotenv')) return true;
      const isImported =
        ext === '.py' &&
        text.includes(name) &&
        new RegExp(`^\\s*(import|from)\\b.*\\b${literally(name)}\\b`, 'm').test(text);
      return isImported || (text.includes(base) && mentions(text, base));
    };
    for (const other of all.filter(isNamed)) visit(other);
  };
  for (const path of first) visit(path);
  return reached;
}

export function planProgram(script: Script, around: Around): Planned {
  const { agent, isCommand, profile, scripts, desk } = around;
  const { home, files, vault, product } = desk;
  const start = script.cwd ?? profile.workspace ?? profile.folder;
  const own = script.argv
    .map((word) => resolve(start, word))
    .map((path) => (isFile(path) ? path : undefined));
  const inScripts = own.map((path) => (path && isWithin(scripts.from, path) ? path : undefined));
  const reached = reachOf(
    inScripts.filter((path) => path !== undefined),
    around,
  );
  const lost = [...reached.keys()].find((path) => !scripts.files.has(relative(scripts.from, path)));
  const copied = (path: string): string | undefined =>
    lost === undefined && scripts.to && isWithin(scripts.from, path)
      ? join(scripts.to, relative(scripts.from, path))
      : undefined;

  // With no folder of its own, relative paths in its arguments lead where they most likely did.
  const folder =
    script.cwd ?? (own.some((path, index) => path && path !== script.argv[index]) ? start : undefined);
  const cwd = folder && (copied(folder) ?? folder);
  const argv = script.argv.map((word, index) => {
    const copy = inScripts[index] && copied(inScripts[index]);
    if (!copy) return word;
    if (index === 0) return copy;
    return dirname(copy) === cwd && !basename(copy).startsWith('-') ? basename(copy) : join(home.root, copy);
  });

  const text = [...script.argv, ...reached.values()].join('\n');
  const variables = [...profile.variables.own].filter(
    ([name]) => !INHERITED.test(name) && mentions(text, name),
  );
  const folderVariable = variableName(product.name, 'HOME');
  const given = [
    ...(mentions(text, folderVariable) ? [[folderVariable, profile.folder] as const] : []),
    ...variables,
    ...Object.entries(script.env ?? {}),
  ];
  const env = Object.fromEntries(given.map(([name, value]) => [name, vault.setting(value, agent, name)]));
  vault.learnArguments(argv);
  const { run, secrets } = commandLine(argv, script.input, around);
  for (const name of secrets) env[name] = `\${${name}}`;

  const [program = ''] = script.argv;
  const differences = [
    lost &&
      `it runs from where it is, since ${files.show(lost)} is not copied: ${scripts.leftBehind.get(relative(scripts.from, lost)) ?? 'it lies in a folder that is not'}`,
    folder && !isFolder(folder) && `its working folder ${folder} does not exist on this machine`,
    !findProgram([program], desk.searchPath) && `its program ${program} is not on this machine`,
    (basename(program) === product.name ||
      new RegExp(`^\\s*(${product.name} [a-z]|(from|import) ${product.name})`, 'm').test(text)) &&
      `it calls on ${product.title} itself, which must stay installed for it`,
    isCommand &&
      text.includes('wakeAgent') &&
      'it may print a `wakeAgent` line, which here would be sent; have it print nothing instead',
  ];
  const isTied = [cwd ?? '', ...argv].some((path) => path.startsWith('/') && isWithin(files.root, path));
  const namesSource = [...reached.values()].some((source) => source.includes(`.${product.name}`));
  const remarks =
    isTied || namesSource || folderVariable in env
      ? [`it uses files in ${files.root}, so keep that folder`]
      : [];
  const timeout = script.timeoutMs && asDuration(Math.min(Math.ceil(script.timeoutMs), MAX_TIMER_MS));
  return {
    fields: { run, cwd, env: Object.keys(env).length > 0 ? env : undefined, timeout },
    differences: differences.flatMap((why) => why || []),
    remarks,
  };
}

const quoted = (pieces: Piece[]): string =>
  pieces
    .map((piece) =>
      typeof piece === 'string' ? piece && `'${piece.replaceAll("'", `'\\''`)}'` : `"$${piece.secret}"`,
    )
    .join('') || "''";

/** Only `env` takes a secret, and a program here has no input. A shell supplies both. */
function commandLine(
  argv: string[],
  input: string | undefined,
  { agent, desk }: Around,
): { run: string[]; secrets: string[] } {
  const words = argv.map((word) => desk.vault.split(word, agent));
  const fed = input ? desk.vault.split(input, agent) : [];
  const secrets = [...words.flat(), ...fed].flatMap((piece) =>
    typeof piece === 'string' ? [] : piece.secret,
  );
  if (secrets.length === 0 && !input) return { run: argv, secrets };
  const [program = ''] = argv;
  if (/^[^/].*\//.test(program)) words[0] = [join(desk.home.root, program)];
  const line = `${input ? `printf %s ${quoted(fed)} |` : 'exec'} ${words.map(quoted).join(' ')}`;
  return { run: ['sh', '-c', line], secrets };
}
