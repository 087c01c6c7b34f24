import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from './usage.mjs';

/** The bytes of all the files under a folder. */
export const bytesIn = (...path) =>
  sum(
    readdirSync(join(...path), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => statSync(join(entry.parentPath, entry.name)).size),
  );
