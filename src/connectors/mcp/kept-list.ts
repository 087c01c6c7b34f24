/** A server's last list of tools, under data/. With it a process knows the tools without starting the server. */
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { McpServerSettings } from '../../config/mcp.ts';
import { stampOf } from '../../config/text-file.ts';
import { openDataFolder } from '../../store/data-folder.ts';
import { FORMAT, refuseNewer } from '../../store/format.ts';
import { sha256 } from '../../system/digest.ts';
import { ifExists, propertyOf } from '../../system/errors.ts';
import { replaceFile } from '../../system/files.ts';
import { parseJson } from '../../system/text.ts';
import type { ConnectorPlace } from '../connector.ts';

const stored = z.object({ key: z.string(), tools: z.array(z.unknown()) });

export class KeptList {
  readonly #place: ConnectorPlace;
  readonly #path: string;
  readonly #key: string;
  #stamp?: string;

  constructor(
    name: string,
    { command, args, env, cwd, url, headers }: McpServerSettings,
    place: ConnectorPlace,
  ) {
    this.#place = place;
    this.#path = join(place.home.data, 'mcp', `${name}.json`);
    // A digest of a password would let someone try guesses at it. A new password also leaves the tools as they were.
    this.#key = sha256(place.redact(JSON.stringify([command, args, env, cwd, url, headers])));
  }

  /** Undefined unless the file has changed since the last look, and holds a list for these settings. */
  news(): unknown[] | undefined {
    const stamp = stampOf(this.#path);
    if (stamp === this.#stamp) return undefined;
    const kept = stored.safeParse(this.#read()).data;
    this.#stamp = stamp;
    return kept?.key === this.#key ? kept.tools : undefined;
  }

  keep(tools: unknown[]): void {
    const data = { v: FORMAT, key: this.#key, tools };
    // An SD card is spared the same list at each start.
    if (JSON.stringify(this.#read()) === JSON.stringify(data)) return;
    openDataFolder(this.#place.home);
    mkdirSync(dirname(this.#path), { recursive: true });
    replaceFile(this.#path, JSON.stringify(data));
    this.#stamp = stampOf(this.#path);
  }

  /** A file that a power cut has torn reads as no list. */
  #read(): unknown {
    const data = parseJson(ifExists(() => readFileSync(this.#path, 'utf8')) ?? '');
    refuseNewer(propertyOf(data, 'v'), this.#path);
    return data;
  }
}
