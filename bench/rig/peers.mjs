import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startChild } from './children.mjs';

const FOLDER = new URL('../peers/', import.meta.url);

/** LangGraph's SQLite driver is downloaded or compiled, which can take minutes. */
export function installPeers() {
  if (existsSync(new URL('node_modules/.package-lock.json', FOLDER))) return;
  execFileSync('npm', ['ci', '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd: FOLDER,
    stdio: 'inherit',
  });
}

/** Gives `use` a peer in a new process, and leaves nothing behind. */
export async function withPeer(name, { model, streams, execArgv }, use) {
  const scratch = mkdtempSync(join(tmpdir(), 'arnes-bench-'));
  try {
    const args = [model.url, streams ? 'streamed' : 'whole', scratch];
    const { pid, ask, stop } = await startChild(new URL(`${name}.mjs`, FOLDER), { args, execArgv });
    return await use({ pid, work: ask }).finally(stop);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
