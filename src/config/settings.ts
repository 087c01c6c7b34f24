import { z } from 'zod';
import { machineZone } from '../system/zones.ts';
import { agentFields } from './agent-fields.ts';
import { calendarSettings } from './calendar.ts';
import {
  fields,
  headers,
  httpUrl,
  listed,
  name,
  numeric,
  secretUrl,
  text,
  timeout,
  timezone,
  toolFields,
  usd,
} from './fields.ts';
import type { Environment, Home } from './home.ts';
import { httpSettings, webhooksSettings } from './http.ts';
import { linkedinSettings } from './linkedin.ts';
import { mailSettings } from './mail.ts';
import { mcpSettings } from './mcp.ts';
import { notionSettings } from './notion.ts';
import { denyRules, role } from './powers.ts';
import { type Locate, orThrow, type Problem } from './problems.ts';
import { redisTlsSettings } from './redis-tls.ts';
import { retentionSettings } from './retention.ts';
import { readSecrets, type Secrets } from './secrets.ts';
import { readSettingsFile } from './settings-file.ts';
import { redisFromEnv, redisUrl } from './store-settings.ts';
import { telegramSettings } from './telegram.ts';
import { webSettings } from './web.ts';
import { LANGUAGES, ROUTES } from './words.ts';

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
    .meta({ anyOf: [{ type: 'string', enum: ['free'] }] })
    .optional(),
  stream: z.boolean().optional(),
  cacheMarks: z.boolean().default(true),
  maxTokensField: z.enum(['max_tokens', 'max_completion_tokens']).optional(),
  extraBody: z.record(z.string(), z.unknown()).default({}),
});

// An object lists its all-digit keys first, which would change which model is the first, and so the default.
const modelName = z.string().normalize().regex(/\D/, "a model's name cannot be all digits; add a letter");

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
  okExit: z.array(numeric(z.int().min(0).max(255))).default([0]),
});

const notify = fields({
  webhook: secretUrl.optional(),
  headers: headers.default({}),
  public: z.boolean().default(false),
  digest: z
    .string()
    .regex(/^(([01]?\d|2[0-3]):[0-5]\d|off)$/, 'expected a time of day such as "08:00", or off')
    .default('08:00'),
});

const builtIn = fields({ routes: listed(z.enum(ROUTES)).optional(), timeout: timeout.optional() });

export const settingsSchema = fields({
  timezone: timezone.default(machineZone),
  redis: redisUrl.optional(),
  redisTls: redisTlsSettings.optional(),
  concurrency: numeric(z.int().min(1).max(10_000)).default(64),
  retention: retentionSettings.prefault({}),
  defaults: agentFields.prefault({}),
  models: z.record(modelName, model).default({}),
  commands: z.record(z.string(), command).default({}),
  http: httpSettings.prefault({}),
  webhooks: webhooksSettings.default({}),
  language: z.enum(LANGUAGES).optional(),
  budget: fields({ dailyUsd: usd.default(5) }).prefault({}),
  notify: notify.prefault({}),
  approvals: fields({ timeout: timeout.optional() }).prefault({}),
  roles: z.record(name, role).default({}),
  deny: denyRules.default([]),
  builtIns: z.record(z.string(), builtIn).default({}),
  owner: fields({
    addresses: listed(text.regex(/^[^\s@]+@[^\s@]+$/, 'expected a mail address')).default([]),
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

export { readStoreSettings, type StoreSettings } from './store-settings.ts';

export type Settings = z.output<typeof settingsSchema>;
export type ModelSettings = z.output<typeof model>;
export type CommandSettings = z.output<typeof command>;

export interface SettingsFile {
  settings: Settings;
  secrets: Secrets;
  locate: Locate;
  /** Each `${NAME}` that has no value. These stop a worker, but not a command that only reads or enqueues. */
  unset: Problem[];
}

/** @throws ConfigError */
export function readSettings(home: Home, env: Environment): SettingsFile {
  const { settings, ...rest } = readSettingsFile(
    home,
    orThrow(readSecrets(home, env)),
    settingsSchema,
    (data) => data,
  );
  return { ...rest, settings: { ...settings, redis: redisFromEnv(env) ?? settings.redis } };
}
