/** A mask covers one name of a file. This finds the other names that the home's files have in an agent's folders. */
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { toolError } from '../../tools/tool.ts';
import { follow, statsOf } from '../files/paths.ts';
import { areaOf, type Territory } from '../files/territory.ts';

const MOST_ENTRIES = 100_000;

export async function withHardLinksHidden(territory: Territory): Promise<Territory> {
  const { harness, areas } = territory;
  const linked = harness.files.flatMap((file) => statsOf(file) ?? []).filter(({ nlink }) => nlink > 1);
  if (linked.length === 0) return territory;

  const twins: string[] = [];
  const ahead = new Set(areas.flatMap(({ path, diverted }) => (diverted ? [] : [path])));
  for (const path of ahead) {
    if (ahead.size > MOST_ENTRIES)
      throw toolError(
        'failed',
        "a file of the home has a hard link, and this agent's folders are too large to be searched for it",
      );
    const stats = areaOf(territory, path) && statsOf(path);
    if (linked.some(({ dev, ino }) => dev === stats?.dev && ino === stats.ino)) twins.push(path);
    if (stats?.isDirectory())
      for (const name of await readdir(path).catch(() => [])) ahead.add(join(path, name));
  }
  const steps = [...harness.steps, ...twins.flatMap((twin) => follow(twin).steps)];
  return { ...territory, harness: { ...harness, hidden: [...harness.hidden, ...twins], steps } };
}
