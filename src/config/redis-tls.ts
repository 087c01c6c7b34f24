/** The certificates for a Redis behind `rediss://`. Nothing here can turn verification off. */
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { z } from 'zod';
import { messageOf } from '../system/errors.ts';
import { fields, text } from './fields.ts';
import { expandTilde, type Home } from './home.ts';
import { ConfigError } from './problems.ts';

export const redisTlsSettings = fields({
  ca: text.optional(),
  cert: text.optional(),
  key: text.optional(),
  servername: text.optional(),
}).refine(
  ({ cert, key }) => (cert === undefined) === (key === undefined),
  'give both `cert` and `key`, or neither',
);

/** In the settings the first three are paths, and once read they are the files' text. */
export type RedisTls = z.output<typeof redisTlsSettings>;

const pathOf = (home: Home, given: string): string => resolve(home.root, expandTilde(given));

export const tlsFilesOf = (home: Home, { ca, cert, key }: RedisTls = {}): string[] =>
  [ca, cert, key].flatMap((given) => (given === undefined ? [] : pathOf(home, given)));

/** @throws ConfigError */
export function readRedisTls(
  home: Home,
  { redis = '', redisTls }: { redis?: string; redisTls?: RedisTls },
): RedisTls | undefined {
  const mistake = (field: string, message: string) =>
    new ConfigError([{ file: 'arnes.yaml', field, message }]);
  if (redisTls && redis.startsWith('redis:'))
    throw mistake('redisTls', 'redis:// is not encrypted; write rediss://, or remove this');
  if (!redisTls || !redis.startsWith('rediss:')) return undefined;

  const read = (name: 'ca' | 'cert' | 'key'): string | undefined => {
    const given = redisTls[name];
    if (given === undefined) return undefined;
    if (given.includes('-----BEGIN')) throw mistake(`redisTls.${name}`, 'expected the path of a file');
    let pem: string;
    try {
      pem = readFileSync(pathOf(home, given), 'utf8');
    } catch (error) {
      throw mistake(`redisTls.${name}`, `cannot be read: ${messageOf(error)}`);
    }
    const kind = name === 'key' ? 'PRIVATE KEY' : 'CERTIFICATE';
    if (!pem.includes(`${kind}-----`))
      throw mistake(`redisTls.${name}`, `${given} holds no ${kind.toLowerCase()} in PEM form`);
    return pem;
  };
  return { ca: read('ca'), cert: read('cert'), key: read('key'), servername: redisTls.servername };
}
