import { z } from 'zod';
import { judgeField, verifyField } from './checks.ts';
import { duration, fields, listed, name, names, numeric, text, timeout, timezone, usd } from './fields.ts';
import { jobFields } from './job-fields.ts';
import { denyRules, folders, hosts } from './powers.ts';

export const MAX_TASK_BYTES = 256 * 1024;

const tokens = (most: number) =>
  numeric(
    z.int().min(100, 'must be at least 100 tokens').max(most, `must be at most ${most} tokens`),
  ).optional();

/** An agent's front matter, which is also what `defaults` takes in the settings. */
export const agentFields = fields({
  description: text.max(1024).optional(),
  model: names.refine(({ length }) => length > 0, 'name at least one model').optional(),
  tools: names.optional(),
  role: names.optional(),
  deny: denyRules.optional(),
  router: z.union([name, z.literal(false)], "expected a model's name, or false for none").optional(),
  skills: z.preprocess((value) => (value === false ? [] : value), names).optional(),
  context: fields({
    instructions: tokens(1_000_000),
    skills: tokens(1_000_000),
    tools: tokens(1_000_000),
    memory: tokens(200_000),
    thread: tokens(200_000),
    data: tokens(1_000_000),
    result: tokens(1_000_000),
    steps: tokens(100_000_000),
    digest: tokens(1_000_000),
  }).optional(),
  schedule: text.max(200).optional(),
  timezone: timezone.optional(),
  task: text
    .refine((task) => Buffer.byteLength(task) <= MAX_TASK_BYTES, 'is over the limit of 256 KiB')
    .optional(),
  late: duration.optional(),
  overlap: z.enum(['skip', 'queue']).optional(),
  concurrency: numeric(z.int().min(1).max(1000)).optional(),
  runsOn: z.enum(['hub', 'any']).optional(),
  limits: fields({
    usd: usd.optional(),
    dailyUsd: usd.optional(),
    steps: numeric(z.int().min(1).max(10_000)).optional(),
    timeout: timeout.optional(),
  }).optional(),
  deliver: listed(
    z.unknown().transform((one) => (typeof one === 'string' ? one.normalize() : one)),
  ).optional(),
  goAhead: z.boolean().optional(),
  ...jobFields,
  hosts: hosts.optional(),
  followLinks: names.optional(),
  folders: folders.optional(),
  network: z.boolean().optional(),
  memory: z.boolean().optional(),
  verify: verifyField.optional(),
  judge: judgeField.optional(),
});

export type AgentFields = z.output<typeof agentFields>;
