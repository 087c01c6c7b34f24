import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Environment, Home } from '../../src/config/home.ts';
import { PROVIDERS } from '../../src/models/providers.ts';
import { type Found, starterFiles } from './starter-files.ts';

export interface Initialised {
  home: string;
  /** Empty if there was a home already. */
  created: string[];
  /** The keys that were copied from the environment into `.env`. */
  keys: string[];
}

export const hasHome = (home: Home): boolean => existsSync(home.settings) || existsSync(home.agents);

export const providersWithKeys = (env: Environment): Found =>
  Object.entries(PROVIDERS).flatMap(([name, { keyName }]) => {
    const key = keyName && env[keyName]?.trim();
    return key ? [{ name, keyName, key }] : [];
  });

/** Writes a starter home, in which nothing is scheduled. It never changes a file that exists. */
export function initHome(home: Home, env: Environment): Initialised {
  if (hasHome(home)) return { home: home.root, created: [], keys: [] };
  const found = providersWithKeys(env);
  mkdirSync(home.root, { recursive: true, mode: 0o700 });
  const files = Object.entries(starterFiles(found)).filter(([file]) => !existsSync(join(home.root, file)));
  for (const [file, text] of files) {
    mkdirSync(dirname(join(home.root, file)), { recursive: true });
    writeFileSync(join(home.root, file), text, { flag: 'wx', mode: file === '.env' ? 0o600 : 0o644 });
  }
  const created = files.map(([file]) => file);
  return {
    home: home.root,
    created,
    keys: created.includes('.env') ? found.map(({ keyName }) => keyName) : [],
  };
}
