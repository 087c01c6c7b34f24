import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, type WriteFileOptions, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';

/** A new file is not durable until its folder is. */
export async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}

/** A reader finds the old file or the new one. A write that fails, as on a full disk, leaves nothing behind. */
export function replaceFile(path: string, text: string, options?: WriteFileOptions): void {
  const draft = `${path}.${randomUUID()}`;
  try {
    writeFileSync(draft, text, options);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
