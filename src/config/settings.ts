import { existsSync } from 'node:fs';
import { z } from 'zod';
import { propertyOf } from '../system/errors.ts';
import { agentFields } from './agent-fields.ts';
import { calendarSettings } from './calendar.ts';
import { DAY } from './duration.ts';
import {
  duration,
  fields,
  headers,
  httpUrl,
  numeric,
  oneOrMany,
  secretUrl,
  text,
  timeout,
  timezone,
  toolFields,
  usd,
  validate,
} from './fields.ts';
import type { Environment, Home } from './home.ts';
import { httpSettings, webhooksSettings } from './http.ts';
import { linkedinSettings } from './linkedin.ts';
import { mailSettings } from './mail.ts';
import { mcpSettings } from './mcp.ts';
import { notionSettings } from './notion.ts';
import { denyRules, role } from './powers.ts';
import { ConfigError, type Locate, orThrow, type Problem } from './problems.ts';
import { RESERVED_SETTINGS, reservedKeysIn } from './reserved.ts';
import { fillSecrets, notSet, readSecrets, Secrets } from './secrets.ts';
import { telegramSettings } from './telegram.ts';
import { readTextFile } from './text-file.ts';
import { webSettings } from './web.ts';
import { LANGUAGES, ROUTES } from './words.ts';
import { parseYaml } from './yaml.ts';

const FILE = 'arnes.yaml';

/** These fields say who the owner is. What fills them stands in every mail, so it cannot be a secret, even if `.env` holds it. */
const IDENTITY =
  /^((owner\.addresses|linkedin\.author|notion\.(shared|private|trusted|publishable)|mail\.aliases)(\.\d+)?|mail\.name|(mail|calendar)(\.\w+)*\.(address|user)|telegram\.owner)$/;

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
  price: z
    .preprocess(
      (value) =>
        typeof value === 'string' && value.toLowerCase() === 'free' ? { input: 0, output: 0 } : value,
      price,
    )
    .optional(),
  stream: z.boolean().optional(),
  cacheMarks: z.boolean().default(true),
  maxTokensField: z.enum(['max_tokens', 'max_completion_tokens']).optional(),
  extraBody: z.record(z.string(), z.unknown()).default({}),
});

// An object lists its all-digit keys first, which would change which model is the first, and so the default.
const modelName = z.string().regex(/\D/, "a model's name cannot be all digits; add a letter");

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

const notify = fields({
  webhook: secretUrl.optional(),
  headers: headers.default({}),
  public: z.boolean().default(false),
  digest: z
    .string()
    .regex(/^(([01]?\d|2[0-3]):[0-5]\d|off)$/, 'expected a time of day such as "08:00", or off')
    .default('08:00'),
});

const builtIn = fields({ routes: oneOrMany(z.enum(ROUTES)).optional(), timeout: timeout.optional() });

const settingsSchema = fields({
  timezone: timezone.default(machineZone),
  redis: redis.optional(),
  concurrency: numeric(z.int().min(1).max(10_000)).default(64),
  retention: fields({
    runs: duration.refine((ms) => ms >= DAY, 'must be at least 1d').default(90 * DAY),
  }).prefault({}),
  defaults: agentFields.prefault({}),
  models: z.record(modelName, model).default({}),
  commands: z.record(z.string(), command).default({}),
  http: httpSettings.prefault({}),
  webhooks: webhooksSettings.default({}),
  language: z.enum(LANGUAGES).optional(),
  budget: fields({ dailyUsd: usd.default(5) }).prefault({}),
  notify: notify.prefault({}),
  approvals: fields({ timeout: timeout.optional() }).prefault({}),
  roles: z.record(z.string(), role).default({}),
  deny: denyRules.default([]),
  builtIns: z.record(z.string(), builtIn).default({}),
  owner: fields({
    addresses: oneOrMany(text.regex(/^[^\s@]+@[^\s@]+$/, 'expected a mail address')).default([]),
  }).prefault({}),
  heartbeatUrl: secretUrl.optional(),
  mcpServers: mcpSettings.default({}),
  mail: mailSettings.optional(),
  calendar: calendarSettings.optional(),
  notion: notionSettings.optional(),
  linkedin: linkedinSettings.optional(),
  web: webSettings.prefault({}),
  telegram: telegramSettings.optional(),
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
  const { settings, ...rest } = read(home, orThrow(readSecrets(home, env)), settingsSchema, (data) => data);
  const warnings = reservedKeysIn(settings, RESERVED_SETTINGS, rest.locate);
  return { ...rest, warnings, settings: { ...settings, redis: redisFromEnv(env) ?? settings.redis } };
}

export type StoreSettings = Pick<Settings, 'redis' | 'timezone' | 'language'>;

/** Only what it takes to read past runs, so that a mistake elsewhere in the settings does not hide them. */
export function readStoreSettings(home: Home, env: Environment): StoreSettings {
  const schema = fields({
    redis: redis.optional(),
    timezone: timezone.catch(machineZone),
    language: z.enum(LANGUAGES).optional().catch(undefined),
  });
  const secrets = readSecrets(home, env);
  const { settings } = read(
    home,
    secrets.ok ? secrets.value : new Secrets(new Map(), env),
    schema,
    (data) => ({
      redis: propertyOf(data, 'redis'),
      timezone: propertyOf(data, 'timezone'),
      language: propertyOf(data, 'language'),
    }),
  );
  return { ...settings, redis: redisFromEnv(env) ?? settings.redis };
}

function read<Schema extends z.ZodType>(
  home: Home,
  secrets: Secrets,
  schema: Schema,
  pick: (data: unknown) => unknown,
) {
  if (!existsSync(home.settings) && existsSync(home.settings.replace(/yaml$/, 'yml'))) {
    throw new ConfigError([{ file: 'arnes.yml', message: `rename it to ${FILE}` }]);
  }
  const { data, locate } = orThrow(parseYaml(orThrow(readTextFile(home.settings, FILE)), FILE));
  const unset: Problem[] = [];
  const filledFields = new Set<string>();
  const [identities, hidden]: [string[], string[]] = [[], []];
  const filled = fillSecrets(pick(data), (name, path) => {
    const value = secrets.get(name);
    filledFields.add(path.join('.'));
    (IDENTITY.test(path.join('.')) ? identities : hidden).push(name);
    if (value === undefined) unset.push(locate(path, notSet(name)));
    return value ?? `\${${name}}`;
  });
  secrets.disclose(
    identities.filter((name) => !hidden.includes(name)),
    hidden,
  );
  const parsed = validate(schema, filled, (path, message) =>
    // The first quotation in a message is the value, and this one has a secret in it.
    locate(
      path,
      filledFields.has(path.join('.')) ? message.replace(/"(?:[^"\\]|\\.)*"/, 'the value given') : message,
    ),
  );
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
