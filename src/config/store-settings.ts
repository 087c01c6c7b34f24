/** The settings that it takes to read past runs. They stand apart, so that a quick command builds no other schema. */
import { z } from 'zod';
import { propertyOf } from '../system/errors.ts';
import { machineZone } from '../system/zones.ts';
import { fields, text, timezone, validate } from './fields.ts';
import type { Environment, Home } from './home.ts';
import { orThrow } from './problems.ts';
import { type RedisTls, redisTlsSettings } from './redis-tls.ts';
import { readSecrets, Secrets } from './secrets.ts';
import { readSettingsFile } from './settings-file.ts';
import { LANGUAGES, type Language } from './words.ts';

export const redisUrl = text.regex(
  /^(rediss?:\/\/|\/)/,
  'expected redis://HOST:PORT, rediss://HOST:PORT or the path of a socket',
);

export interface StoreSettings {
  redis?: string;
  redisTls?: RedisTls;
  timezone: string;
  language?: Language;
}

/** A mistake elsewhere in the settings does not hide these. */
export function readStoreSettings(home: Home, env: Environment): StoreSettings {
  const schema = fields({
    redis: redisUrl.optional(),
    redisTls: redisTlsSettings.optional(),
    timezone: timezone.catch(machineZone),
    language: z.enum(LANGUAGES).optional().catch(undefined),
  });
  const secrets = readSecrets(home, env);
  const { settings } = readSettingsFile(
    home,
    secrets.ok ? secrets.value : new Secrets(new Map(), env),
    schema,
    (data) => ({
      redis: propertyOf(data, 'redis'),
      redisTls: propertyOf(data, 'redisTls'),
      timezone: propertyOf(data, 'timezone'),
      language: propertyOf(data, 'language'),
    }),
  );
  return { ...settings, redis: redisFromEnv(env) ?? settings.redis };
}

export function redisFromEnv({ ARNES_REDIS_URL: url }: Environment): string | undefined {
  return url
    ? orThrow(validate(redisUrl, url, (_, message) => ({ file: 'ARNES_REDIS_URL', message })))
    : undefined;
}
