/** The credentials that run out, told before they do. */
import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { DAY, formatDuration, SECOND } from '../../src/config/duration.ts';
import type { Home } from '../../src/config/home.ts';
import { readRedisTls } from '../../src/config/redis-tls.ts';
import type { SettingsFile } from '../../src/config/settings.ts';
import { readTextFile } from '../../src/config/text-file.ts';
import { FORMAT } from '../../src/store/format.ts';
import { iso } from '../../src/system/clock.ts';
import { sha256 } from '../../src/system/digest.ts';
import { ifExists } from '../../src/system/errors.ts';
import { parseJson } from '../../src/system/text.ts';
import type { Place } from '../operations/fleet.ts';
import { ok, type Probe, problem, type Verdict, warning } from './finding.ts';
import { lacksSecret } from './reading.ts';

const NOTICE_MS = 14 * DAY;
const LINKEDIN_TOKEN_MS = 60 * DAY;

export const NEW_LINKEDIN_TOKEN =
  'Make a new one at https://www.linkedin.com/developers/tools/oauth, put it in .env, and restart the hub.';

const JWT = /\beyJ[\w-]+\.(eyJ[\w-]+)\./;
const claims = z.object({ exp: z.number().min(0).max(1e11) });
const sighting = z.object({ digest: z.string(), since: z.number() });

export function expiryProbes({ home, clock }: Place, file: SettingsFile): Probe[] {
  const { linkedin, redisTls } = file.settings;
  const now = clock();
  const probe = (subject: string, remedy: string, endsAt: () => number | undefined, bound = ''): Probe => ({
    area: 'keys',
    subject,
    remedy,
    ask() {
      const at = endsAt();
      return at === undefined ? [] : [verdictOn(at, now, remedy, bound)];
    },
  });

  const probes = namesIn(home).map((name) =>
    probe(name, 'Put a new token in .env, and restart the hub.', () =>
      jwtExpiry(file.secrets.get(name) ?? ''),
    ),
  );
  if (redisTls?.cert)
    probes.push(
      probe('redisTls.cert', 'Renew the certificate, and restart the hub and the workers.', () => {
        const pem = readRedisTls(home, file.settings)?.cert;
        return pem === undefined ? undefined : Date.parse(new X509Certificate(pem).validTo);
      }),
    );
  if (linkedin && !lacksSecret(file, 'linkedin')) {
    const [year, month] = [Number(linkedin.version.slice(0, 4)), Number(linkedin.version.slice(4))];
    probes.push(
      probe(
        'linkedin.token',
        NEW_LINKEDIN_TOKEN,
        () => heldSince(home, linkedin.token, now) + LINKEDIN_TOKEN_MS,
        ' or sooner',
      ),
      probe(
        'linkedin.version',
        'Set it to a recent month, as YYYYMM.',
        () => Date.UTC(year + 1, month - 1, 15),
        ' or thereabouts',
      ),
    );
  }
  return probes;
}

function verdictOn(at: number, now: number, remedy: string, bound: string): Verdict {
  const day = `${iso(at).slice(0, 10)}${bound}`;
  if (at <= now) return problem(`It ran out on ${day}.`, remedy);
  return at - now < NOTICE_MS
    ? warning(`It runs out in ${formatDuration(at - now)}, on ${day}.`, remedy)
    : ok(`It lasts until ${day}.`);
}

function textOf(path: string): string {
  const read = readTextFile(path, path);
  return read.ok ? read.value : '';
}

const namesIn = (home: Home): string[] => [
  ...new Set(textOf(home.secrets).match(/(?<=^[ \t]*(?:export[ \t]+)?)[A-Za-z_]\w*(?=[ \t]*=)/gm)),
];

/** Home Assistant's tokens, among others, say when they end. */
function jwtExpiry(value: string): number | undefined {
  const payload = Buffer.from(JWT.exec(value)?.[1] ?? '', 'base64url').toString();
  const exp = claims.safeParse(parseJson(payload)).data?.exp;
  return exp === undefined ? undefined : exp * SECOND;
}

/**
 * LinkedIn tells a token's age only to its app's secret. It is at least as old as the last change to the file that holds
 * it, and that date is kept, so that a later edit does not make it young again.
 */
function heldSince(home: Home, token: string, now: number): number {
  const [path, digest] = [join(home.data, 'linkedin-token-age.json'), sha256(token)];
  const known = sighting.safeParse(parseJson(ifExists(() => readFileSync(path, 'utf8')) ?? '')).data;
  if (known?.digest === digest) return known.since;
  const holders = [home.secrets, home.settings].filter((one) => textOf(one).includes(token));
  const since = Math.floor(Math.min(now, ...holders.map((one) => statSync(one).mtimeMs)));
  try {
    if (existsSync(home.data)) writeFileSync(path, `${JSON.stringify({ v: FORMAT, digest, since })}\n`);
  } catch {
    // A disk that takes no write has a finding of its own.
  }
  return since;
}
