/** What an approval is bound to besides its call's arguments: the tool's declaration, and the files that those arguments name. */

import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Agent } from '../config/agent.ts';
import { expandTilde, type Home } from '../config/home.ts';
import { absolutePath } from '../config/powers.ts';
import type { EventOf } from '../journal/events.ts';
import { sha256 } from '../system/digest.ts';
import { textsWithin } from '../system/text.ts';
import type { Tool } from '../tools/tool.ts';

export type Binding = Pick<EventOf<'asked'>, 'declaration' | 'files'>;

/** A larger file is known by its size and its times, which cannot be set back. */
const MAX_HASHED_BYTES = 64 * 1024 * 1024;
const MOST_CANDIDATES = 5000;

export async function bindingOf(
  tool: Tool,
  args: Record<string, unknown>,
  { home, agent }: { home: Home; agent: Agent },
): Promise<Binding> {
  const { name, description, input, risk, routes, reach, only, essence } = tool;
  const files: Binding['files'] = [];
  for (const path of pathsIn(args, tool, { home, agent })) {
    const digest = await digestOf(path).catch(() => undefined);
    if (digest !== undefined) files.push({ path, digest });
  }
  const declared = [name, description, input.schema, risk, routes, reach, only, essence];
  return { declaration: sha256(JSON.stringify(declared)), files };
}

/** Any argument may be a path. A word inside one, as in a command line, counts where an agent could have changed the file. */
function pathsIn(
  args: Record<string, unknown>,
  tool: Tool,
  { home, agent }: { home: Home; agent: Agent },
): string[] {
  const workspace = join(home.workspace, agent.name);
  const from = (base: string) => (path: string) => resolve(base, expandTilde(path));
  const writable = [
    home.workspace,
    ...agent.folders.filter(({ write }) => write).map((folder) => absolutePath(folder, workspace)),
  ];
  const texts = textsWithin(args);
  const whole = texts.filter((text) => text.length < 4096);
  const words = texts
    .flatMap((text) => [
      ...text.split(/[\s"'`;|&<>()=@]+/),
      ...(text.match(/(?<=")[^"\n]+(?=")|(?<=')[^'\n]+(?=')/g) ?? []),
    ])
    .map(from(tool.folder ?? workspace))
    .filter((path) => writable.some((folder) => path.startsWith(join(folder, '/'))));
  const all = [...whole.map(from(tool.folder ?? workspace)), ...whole.map(from(home.root)), ...words];
  return [...new Set(all)].slice(0, MOST_CANDIDATES);
}

async function digestOf(path: string): Promise<string | undefined> {
  const stats = await stat(path);
  if (!stats.isFile()) return undefined;
  // The files of /proc have no size, and some have no end.
  if (stats.size === 0) return 'empty';
  if (stats.size > MAX_HASHED_BYTES) return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}

export function whatChanged(then: Binding, now: Binding): string | undefined {
  if (then.declaration !== now.declaration) return "the tool's declaration";
  const differs = (files: Binding['files'], others: Binding['files']) =>
    files.find(({ path, digest }) => !others.some((other) => other.path === path && other.digest === digest));
  const file = differs(then.files, now.files) ?? differs(now.files, then.files);
  return file && `the file ${file.path}`;
}
