/** A real bubblewrap for the tests: the machine's own, or else one from its apt sources. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { unpackFromApt } from '../../src/system/apt.ts';
import { messageOf } from '../../src/system/errors.ts';
import { findProgram } from '../../src/system/programs.ts';

const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'arnes', 'bubblewrap');

/** To be spread into an environment. */
export const bubblewrapEnv = { PATH: [process.env.PATH, join(folder, 'usr/bin')].join(delimiter) };

const find = () => findProgram(['bwrap'], bubblewrapEnv.PATH);

/** Asks bubblewrap itself, so that a fault in the product's own probe fails tests and does not skip them. */
export function whyNoBubblewrap() {
  const program = find();
  if (!program) return 'bubblewrap is not installed';
  const flags = '--unshare-all --unshare-user --disable-userns --ro-bind / / --proc /proc true';
  const { status, stderr, error } = spawnSync(program, flags.split(' '), { encoding: 'utf8' });
  return status === 0 ? undefined : `bubblewrap cannot run: ${error?.message ?? stderr.trim()}`;
}

export async function obtainBubblewrap(say) {
  if (!find())
    await fetchBubblewrap().catch((error) => say(`Fetching bubblewrap failed: ${messageOf(error)}`));
  const why = whyNoBubblewrap();
  if (why && process.env.CI === 'true') throw new Error(`The sandbox cannot be tested, since ${why}`);
  if (why) say(`The tests of the sandbox are skipped, since ${why}`);
}

async function fetchBubblewrap() {
  mkdirSync(dirname(folder), { recursive: true });
  const work = mkdtempSync(`${folder}-`);
  try {
    const { root } = await unpackFromApt(['bubblewrap'], work, process.env);
    // Another process may have finished the same job meanwhile.
    if (!find()) renameSync(root, folder);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
