import { z } from 'zod';
import { propertyOf } from '../system/errors.ts';
import { agentFields } from './agent-fields.ts';
import { DAY } from './duration.ts';
import {
  duration,
  fields,
  httpUrl,
  numeric,
  text,
  timeout,
  timezone,
  toolFields,
  usd,
  validate,
} from './fields.ts';
import type { Environment, Home } from './home.ts';
import { ConfigError, type Locate, orThrow, type Problem } from './problems.ts';
import { RESERVED_SETTINGS, reservedKeysIn } from './reserved.ts';
import { fillSecrets, notSet, readSecrets, type Secrets } from './secrets.ts';
import { readTextFile } from './text-file.ts';
import { parseYaml } from './yaml.ts';

const FILE = 'arnes.yaml';

const tokens = numeric(z.int().min(1).max(100_000_000));
const price = fields({ input: usd, output: usd, cacheRead: usd.optional(), cacheWrite: usd.optional() });

const model = fields({
  provider: text.optional(),
  api: z.enum(['openai', 'openai-responses', 'anthropic']).optional(),
  baseUrl: httpUrl.optional(),
  apiKey: text.optional(),
  model: text.optional(),
  window: tokens.optional(),
  maxOutput: tokens.optional(),
  timeout: timeout.optional(),
  price: z.preprocess((value) => (value === 'free' ? { input: 0, output: 0 } : value), price).optional(),
  stream: z.boolean().default(false),
  maxTokensField: z.enum(['max_tokens', 'max_completion_tokens']).optional(),
  extraBody: z.record(z.string(), z.unknown()).default({}),
});

const command = fields({
  ...toolFields,
  run: z
    .array(z.string(), {
      error: 'expected the program and its arguments as a list, such as [df, -h]; there is no shell',
    })
    .min(1, 'name a program'),
  input: z.record(z.string(), z.record(z.string(), z.unknown())).default({}),
  env: z.record(z.string(), z.string()).default({}),
  cwd: text.optional(),
  okExit: z.array(z.int().min(0).max(255)).default([0]),
});

const redis = text.regex(
  /^(rediss?:\/\/|\/)/,
  'expected redis://HOST:PORT, rediss://HOST:PORT or the path of a socket',
);
const unread = z.record(z.string(), z.unknown()).optional();

const settingsSchema = fields({
  timezone: timezone.default(machineZone),
  redis: redis.optional(),
  concurrency: numeric(z.int().min(1).max(10_000)).default(64),
  retention: fields({
    runs: duration.refine((ms) => ms >= DAY, 'must be at least 1d').default(90 * DAY),
  }).prefault({}),
  defaults: agentFields.prefault({}),
  models: z.record(z.string(), model).default({}),
  commands: z.record(z.string(), command).default({}),
  http: fields({ host: text.optional(), port: numeric(z.int().min(0).max(65_535)).optional() }).optional(),
  language: z.enum(['en', 'es']).optional(),
  budget: fields({ dailyUsd: usd.optional() }).optional(),
  approvals: fields({ timeout: duration.optional() }).optional(),
  heartbeatUrl: httpUrl.optional(),
  mcpServers: unread,
  web: unread,
  telegram: unread,
});

export type Settings = z.output<typeof settingsSchema>;
export type ModelSettings = z.output<typeof model>;
export type CommandSettings = z.output<typeof command>;

export interface SettingsFile {
  settings: Settings;
  secrets: Secrets;
  locate: Locate;
  warnings: Problem[];
  /** Each `${NAME}` that has no value. These stop a worker, but not a command that only reads or enqueues. */
  unset: Problem[];
}

/** @throws ConfigError */
export function readSettings(home: Home, env: Environment): SettingsFile {
  const { settings, ...rest } = read(home, env, settingsSchema, (data) => data);
  const warnings = reservedKeysIn(settings, RESERVED_SETTINGS, rest.locate);
  return { ...rest, warnings, settings: { ...settings, redis: redisFromEnv(env) ?? settings.redis } };
}

export type StoreSettings = Pick<Settings, 'redis' | 'timezone'>;

/** Only what it takes to read past runs, so that a mistake elsewhere in the settings does not hide them. */
export function readStoreSettings(home: Home, env: Environment): StoreSettings {
  const schema = fields({ redis: redis.optional(), timezone: timezone.catch(machineZone) });
  const { settings } = read(home, env, schema, (data) => ({
    redis: propertyOf(data, 'redis'),
    timezone: propertyOf(data, 'timezone'),
  }));
  return { ...settings, redis: redisFromEnv(env) ?? settings.redis };
}

function read<Schema extends z.ZodType>(
  home: Home,
  env: Environment,
  schema: Schema,
  pick: (data: unknown) => unknown,
) {
  const secrets = orThrow(readSecrets(home, env));
  const { data, locate } = orThrow(parseYaml(orThrow(readTextFile(home.settings, FILE)), FILE));
  const unset: Problem[] = [];
  const filled = fillSecrets(pick(data), (name, path) => {
    const value = secrets.get(name);
    if (value === undefined) unset.push(locate(path, notSet(name)));
    return value ?? `\${${name}}`;
  });
  const parsed = validate(schema, filled, locate);
  const unreachable = unset.some(({ field }) => field === 'redis');
  if (parsed.ok && !unreachable) return { settings: parsed.value, secrets, locate, unset };
  const others = parsed.ok
    ? []
    : parsed.problems.filter(({ field }) => !unset.some((name) => name.field === field));
  throw new ConfigError([...unset, ...others]);
}

function redisFromEnv({ ARNES_REDIS_URL: url }: Environment): string | undefined {
  return url
    ? orThrow(validate(redis, url, (_, message) => ({ file: 'ARNES_REDIS_URL', message })))
    : undefined;
}

function machineZone(): string {
  const zone = timezone.safeParse(Intl.DateTimeFormat().resolvedOptions().timeZone);
  return zone.success ? zone.data : 'UTC';
}
