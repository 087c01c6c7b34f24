import { type FSWatcher, watch } from 'node:fs';
import { sharedBell } from '../system/chore.ts';
import { codeOf } from '../system/errors.ts';
import { remembered } from '../system/remembered.ts';
import { SECOND } from './duration.ts';
import type { Home } from './home.ts';

/**
 * Rings when something changes in the home's top folder, `agents/` or `tools/`. It is only a hint: it misses the target
 * of a link, and another machine's write to a shared folder. Where the system will not watch, it rings each second.
 */
export const homeBell = remembered((home: Home) =>
  sharedBell((ring) => {
    const watchers = new Map<string, FSWatcher>();
    let ticking: NodeJS.Timeout | undefined;
    const tick = (): void => {
      ticking ??= setInterval(ring, SECOND);
    };
    const watchAnew = (folder: string, onChange: () => void): void => {
      const before = watchers.get(folder);
      try {
        watchers.set(folder, watch(folder, onChange).on('error', tick));
        before?.close();
      } catch (error) {
        if (codeOf(error) !== 'ENOENT') tick();
      }
    };
    // Either may have just been made, or replaced.
    const watchFolders = (): void => [home.agents, home.tools].forEach((folder) => watchAnew(folder, ring));
    watchFolders();
    watchAnew(home.root, () => {
      watchFolders();
      ring();
    });
    return () => {
      clearInterval(ticking);
      for (const watcher of watchers.values()) watcher.close();
    };
  }),
);
