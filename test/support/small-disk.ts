/** A real disk that can be filled: a tmpfs in a namespace of its own, which this process reaches through /proc. */
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync, statfsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { launch } from './cli.ts';
import { scratchFolder } from './home.ts';

const mounting = (folder, options, then) => [
  ...'unshare --map-root-user --mount sh -c'.split(' '),
  `mount -t tmpfs -o ${options} small "$0" && ${then}`,
  folder,
];

const [program, ...args] = mounting('/tmp', 'size=1m', 'true');
export const hasSmallDisks = spawnSync(program, args).status === 0;

export async function smallDisk(options = 'size=32m') {
  const folder = scratchFolder();
  const holder = launch(mounting(folder, options, 'echo mounted && exec cat'), { input: null });
  await expect.poll(() => holder.seen.stdout).toBe('mounted\n');
  const root = `/proc/${holder.child.pid}/root${folder}`;
  const filler = join(root, 'filler');
  const free = () => statfsSync(root).bavail * statfsSync(root).bsize;
  return {
    root,
    /** Puts the home's `data/` here. */
    hold(home) {
      mkdirSync(join(root, 'data'));
      symlinkSync(join(root, 'data'), home.data);
    },
    /** Takes all but that many bytes, as another program would. */
    fill(leaving = 0) {
      try {
        appendFileSync(filler, Buffer.alloc(Math.max(0, free() - leaving)));
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    empty: () => rmSync(filler),
  };
}
