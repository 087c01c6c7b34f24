/** Where some agent, not only the one that calls, could have left a link. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../../config/agent.ts';
import { splitFrontMatter } from '../../config/front-matter.ts';
import { absolutePath, type Folder, folders } from '../../config/powers.ts';
import { readTextFile } from '../../config/text-file.ts';
import { parseYaml } from '../../config/yaml.ts';
import { ifExists, propertyOf } from '../../system/errors.ts';
import type { HarnessPlace } from './harness.ts';
import { follow } from './paths.ts';

/** The real paths of all writable folders. The caller's count even while a bad edit hides them in its file. */
export function writableByAny({ home, settings }: HarnessPlace, caller: Agent): string[] {
  const writable = (agent: string, listed: Folder[]): string[] =>
    listed
      .filter(({ write }) => write)
      .map((folder) => follow(absolutePath(folder, join(home.workspace, agent))).real);
  const files = (ifExists(() => readdirSync(home.agents)) ?? []).filter((file) => /\.md$/i.test(file));
  return [
    ...writable(caller.name, [...caller.folders, ...(settings.defaults.folders ?? [])]),
    ...files.flatMap((file) => writable(file.slice(0, -3), foldersIn(join(home.agents, file)))),
  ];
}

function foldersIn(path: string): Folder[] {
  const source = readTextFile(path, path);
  const parts = splitFrontMatter(source.ok ? source.value : '');
  const yaml = typeof parts === 'string' ? undefined : parseYaml(parts.frontMatter, path);
  return yaml?.ok ? (folders.safeParse(propertyOf(yaml.value.data, 'folders') ?? []).data ?? []) : [];
}
