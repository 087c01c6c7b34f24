/** Loads the owner's `tools/*.{ts,js,mjs}`. */
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Jiti } from 'jiti';
import type { Home } from '../config/home.ts';
import { failure, type Locate, type Parsed, type Problem } from '../config/problems.ts';
import { decodeText } from '../config/text-file.ts';
import { openDataFolder } from '../store/data-folder.ts';
import { ifExists, messageOf, propertyOf } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { within } from '../system/timing.ts';
import { defineTool } from './declaration.ts';
import { declareTool, type Tool } from './tool.ts';

const LOAD_MS = 60_000;

/** A tool, or what is wrong with it, and where it was declared. */
export interface Declared {
  tool: Parsed<Tool>;
  locate: Locate;
}

export async function loadToolFiles(home: Home): Promise<Declared[]> {
  const files = (ifExists(() => readdirSync(home.tools)) ?? [])
    .filter((file) => /^[^._].*\.m?[jt]s$/.test(file) && !/\.(d|test)\.\w+$/.test(file))
    .toSorted();
  if (files.length === 0) return [];

  openDataFolder(home);
  const load = loaderFor(home);
  const declared: Declared[] = [];
  for (const name of files) {
    const path = join(home.tools, name);
    const file = `tools/${name}`;
    try {
      const bytes = readFileSync(path);
      const source = decodeText(bytes, file);
      if (!source.ok) {
        declared.push(...source.problems.map(refused));
        continue;
      }
      // Only UTF-16 has empty bytes, and neither Node nor the compiler reads it from a file.
      const loading = load(path, bytes.includes(0) ? source.value : undefined);
      if (!(await within(LOAD_MS, loading))) throw new Error('it was still loading after a minute');
      declared.push(...declarationsOf(await loading, file, source.value));
    } catch (error) {
      declared.push(refused(loadProblem(error, file)));
    }
  }
  return declared;
}

const refused = (problem: Problem): Declared => ({ tool: failure(problem), locate: () => problem });

/** Most `.mjs` files load as they are, and then no compiler is loaded. */
function loaderFor(home: Home): (path: string, source?: string) => Promise<unknown> {
  let compiler: Promise<Jiti> | undefined;
  const compile = async (path: string, source?: string): Promise<unknown> => {
    const jiti = await (compiler ??= compilerFor(home));
    return source === undefined
      ? jiti.import(path)
      : jiti.evalModule(source, { filename: path, async: true, forceTranspile: true });
  };
  return (path, source) =>
    path.endsWith('.mjs') && source === undefined
      ? import(pathToFileURL(path).href).catch(() => compile(path))
      : compile(path, source);
}

async function compilerFor(home: Home): Promise<Jiti> {
  const [{ createJiti }, zod] = await Promise.all([import('jiti'), import('zod')]);
  return createJiti(import.meta.url, {
    fsCache: join(home.data, 'compiled-tools'),
    moduleCache: true,
    interopDefault: false,
    // A home has no node_modules unless its owner makes one, yet its tools may import these two.
    virtualModules: { arnes: { defineTool }, ...(!hasOwnZod(home) && { zod, 'zod/v4': zod }) },
  });
}

function declarationsOf(module: unknown, file: string, source: string): Declared[] {
  const commonJs = Array.isArray(module) || propertyOf(module, 'run') !== undefined;
  const exported = propertyOf(module, 'default') ?? (commonJs ? module : undefined);
  if (exported === undefined) {
    throw new Error(
      'it has no default export; export a tool or a list of tools, or begin its name with _ to skip it',
    );
  }
  return [exported].flat().map((declaration) => {
    const locate = locator(file, source, propertyOf(declaration, 'name'));
    return { tool: declareTool(declaration, locate, source), locate };
  });
}

/** Code has no positions for its values, so this finds the tool's name in the text, and the field from there on. */
function locator(file: string, source: string, name: unknown): Locate {
  const named =
    typeof name === 'string' ? [`'${name}'`, `"${name}"`].map((quoted) => source.indexOf(quoted)) : [];
  const start = named.find((index) => index >= 0) ?? Math.max(0, source.indexOf('export default'));
  return (path, message) => {
    const field =
      path[0] === undefined || path[0] === 'name' ? -1 : source.indexOf(`${String(path[0])}:`, start);
    const isMissing = message.startsWith('required');
    return {
      file,
      line: source.slice(0, field < 0 || isMissing ? start : field).split('\n').length,
      field: [...(typeof name === 'string' ? [name] : []), ...path].join('.') || undefined,
      message,
    };
  };
}

function loadProblem(error: unknown, file: string): Problem {
  const where = `${messageOf(error)}\n${String(propertyOf(error, 'stack'))}`;
  const line = /^:(\d+)/.exec(
    where.split(file).find((part, index) => index > 0 && /^:\d/.test(part)) ?? '',
  )?.[1];
  const [cause = ''] = messageOf(error).split('\n');
  return { file, line: line ? Number(line) : undefined, message: `cannot be loaded: ${oneLine(cause, 300)}` };
}

function hasOwnZod(home: Home): boolean {
  try {
    return Boolean(createRequire(join(home.tools, 'tool.js')).resolve('zod'));
  } catch {
    return false;
  }
}
