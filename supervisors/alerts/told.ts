/** What the owner has been told, and what waits for the digest. Each part is stored apart, and only when it changes. */
import { z } from 'zod';
import { FORMAT } from '../../src/store/format.ts';

const mapOf = <Value>(value: z.ZodType<Value>) =>
  z
    .array(z.tuple([z.string(), value]))
    .transform((entries) => new Map(entries))
    .prefault([]);

const incident = z.object({
  since: z.number(),
  alertedAt: z.number(),
  /** What must recover for it to be over, such as `model:cheap` or `agent:briefer`. */
  subjects: z.array(z.string()),
  /** The agents that have had a bad run because of it. */
  agents: z.array(z.string()),
  /** The text of its alert. */
  alert: z.string(),
  /** How often it has come back soon after it was over. */
  relapses: z.number(),
  overAt: z.number().optional(),
});

const toldSchema = z.object({
  /** By cause. */
  incidents: mapOf(incident),
  /** The agents whose latest unattended runs were bad. */
  badRuns: mapOf(z.object({ inARow: z.number(), detail: z.string() })),
  /** For each agent, its queued runs in the hour that began at `since`, counted until it is clear that they are frequent. */
  paces: mapOf(z.object({ since: z.number(), runs: z.number() })),
  /** The runs whose unknown writes the start-up summary has listed. */
  summarised: z.array(z.string()).default([]),
  /** The days of the latest digest, and of the latest warning about the budget. */
  digestDay: z.string().optional(),
  warnedDay: z.string().optional(),
  /** Since the latest digest: the spend, the writes that no report listed, and the missed due times. */
  spentUsd: z.number().default(0),
  silentWrites: mapOf(z.number()),
  missed: mapOf(z.number()),
});

export type Told = z.infer<typeof toldSchema>;
export type Incident = z.infer<typeof incident>;

export const parseTold = (stored: Record<string, string>): Told =>
  toldSchema.parse(
    Object.fromEntries(Object.entries(stored).map(([field, json]) => [field, JSON.parse(json)])),
  );

export const storeTold = (told: Told): Record<string, string> =>
  Object.fromEntries(
    Object.entries({ v: FORMAT, ...told }).map(([field, value]) => [
      field,
      JSON.stringify(value instanceof Map ? [...value] : value),
    ]),
  );
