import { type FSWatcher, readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { sharedBell } from '../system/chore.ts';
import { codeOf } from '../system/errors.ts';
import { remembered } from '../system/remembered.ts';
import { SECOND } from './duration.ts';
import type { Home } from './home.ts';

/**
 * Rings when something changes in the home's top folder, `agents/`, `personas/`, `tools/` or a skill's folder. It is only a hint: it
 * misses the target of a link, and another machine's write to a shared folder. Where the system will not watch, it
 * rings each second.
 */
export const homeBell = remembered((home: Home) =>
  sharedBell((ring) => {
    let watchers: FSWatcher[] = [];
    let ticking: NodeJS.Timeout | undefined;
    const tick = (): void => {
      ticking ??= setInterval(ring, SECOND);
    };
    const orNone = <One>(find: () => One[]): One[] => {
      try {
        return find();
      } catch (error) {
        if (codeOf(error) !== 'ENOENT') tick();
        return [];
      }
    };
    const watching = (folders: string[], onChange: (kind: string) => void): FSWatcher[] =>
      folders.flatMap((folder) => orNone(() => [watch(folder, onChange).on('error', tick)]));

    const watchAnew = (): void => {
      const before = watchers;
      const skills = orNone(() => readdirSync(home.skills)).map((name) => join(home.skills, name));
      watchers = [
        ...watching([home.agents, home.personas, home.tools, ...skills], ring),
        ...watching([home.root, home.skills], (kind) => {
          // One of the others may have just been made, or replaced.
          if (kind === 'rename') watchAnew();
          ring();
        }),
      ];
      for (const watcher of before) watcher.close();
    };
    watchAnew();
    return () => {
      clearInterval(ticking);
      for (const watcher of watchers) watcher.close();
    };
  }),
);
