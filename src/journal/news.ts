/**
 * What has happened that the owner may have to hear of. Each item is stored in the same step as the change that it
 * reports, by whichever process made that change. One reader then decides what becomes a message.
 */
import { z } from 'zod';
import { OUTCOMES, ROUTES } from '../config/words.ts';
import type { Redis } from '../store/connection.ts';
import { FORMAT, refuseNewer } from '../store/format.ts';
import { keys } from '../store/keys.ts';
import { propertyOf } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { approvalSchema } from './approval.ts';
import { REASONS } from './codes.ts';
import type { Draft } from './events.ts';
import { attachedSchema, chatSchema } from './message.ts';
import {
  allCalls,
  errandsAndCalls,
  gotSomewhere,
  isSilent,
  isUnverified,
  isWriteMade,
  type RunState,
} from './run-state.ts';

const item = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

const ofRun = { runId: z.string(), agent: z.string() };

const newsSchema = z.discriminatedUnion('type', [
  item('ended', {
    ...ofRun,
    route: z.enum(ROUTES),
    outcome: z.enum(OUTCOMES),
    reason: z.enum(REASONS),
    detail: z.string(),
    cause: z.string().optional(),
    chat: chatSchema.optional(),
    /** Of a run in a chat, or a scheduled one that got somewhere. */
    output: z.string().optional(),
    files: z.array(attachedSchema).optional(),
    /** A red call was denied, which the owner could approve in a run of their own. */
    wantedRed: z.boolean().optional(),
    /** That output has passed the filter on public text. */
    publishable: z.boolean().optional(),
    unverified: z.boolean().optional(),
    /** There is nothing to report: the model's answer says so, or the start-up summary covers it. */
    silent: z.boolean(),
    costUsd: z.number(),
    /** The tool of each write that was made, and of each whose outcome is unknown. */
    writes: z.array(z.string()),
    unknown: z.array(z.string()),
  }),
  item('asked', { approval: approvalSchema, chat: chatSchema.optional() }),
  /** The harness's own reply to what the owner did in a chat. */
  item('notice', { chat: chatSchema, text: z.string() }),
  item('reminder', { ...ofRun, chat: chatSchema.optional(), text: z.string(), lateMs: z.number() }),
  /** Telegram does not pass on what the owner writes; or, with no `detail`, it does again. */
  item('deaf', { detail: z.string().optional() }),
  /** The disk has halted the fleet; or, with no `short`, has room again. */
  item('disk', {
    short: z.object({ path: z.string(), freeBytes: z.number(), resumeBytes: z.number() }).optional(),
  }),
  item('late_result', { ...ofRun, tool: z.string(), ok: z.boolean(), text: z.string() }),
  item('breaker', {
    name: z.string(),
    state: z.enum(['open', 'closed']),
    kind: z.string(),
    detail: z.string(),
    /** The breakers of what the caller would have turned to next. */
    fallbacks: z.array(z.string()),
  }),
  /** A supervised service keeps crashing; or, with no `detail`, has stayed up. */
  item('service', { name: z.string(), detail: z.string().optional() }),
  /** Every MCP server whose tools are not known now, with the cause if this process has met one. */
  item('unlisted', { servers: z.array(z.object({ name: z.string(), detail: z.string().optional() })) }),
  /** Every agent whose file is broken now. */
  item('files', { broken: z.array(z.object({ agent: z.string(), detail: z.string() })) }),
  item('started', {
    crashed: z.boolean(),
    /** Agents, by what became of their due times. */
    missed: z.array(z.string()),
    caughtUp: z.array(z.string()),
    resumed: z.array(z.object({ ...ofRun, unknown: z.array(z.string()) })),
  }),
]);

export type News = z.infer<typeof newsSchema>;
export type NewsOf<Type extends News['type']> = Extract<News, { type: Type }>;

export const storedNews = (news: News): string => JSON.stringify({ v: FORMAT, ...news });

export function parseNews(stored: unknown): News {
  refuseNewer(propertyOf(stored, 'v'), keys.news);
  return newsSchema.parse(stored);
}

/** For news that goes with no other change. */
export async function sendNews(redis: Redis, news: News): Promise<void> {
  await redis.xadd(keys.news, '*', 'e', storedNews(news));
}

export function newsOfEnd(run: RunState): NewsOf<'ended'> {
  const { runId, admitted, ended, costUsd } = run;
  if (!ended) throw new Error(`run ${runId} has not ended`);
  const { agent, route, chat } = admitted;
  const { outcome, reason, detail, cause, output, publishable } = ended;
  const calls = allCalls(run);
  const files = calls.flatMap(({ result }) => result?.file ?? []);
  return {
    type: 'ended',
    runId,
    agent,
    route,
    outcome,
    reason,
    detail,
    cause,
    chat,
    output: chat || (route === 'scheduled' && gotSomewhere(run)) ? output : undefined,
    files: files.length > 0 ? files : undefined,
    wantedRed: calls.some(({ result }) => result?.fault === 'denied' && result.risk === 'red') || undefined,
    publishable,
    unverified: isUnverified(run) || undefined,
    silent: isSilent(run) && !isUnverified(run),
    costUsd,
    writes: calls.filter(isWriteMade).map(({ tool }) => tool),
    unknown: errandsAndCalls(run)
      .filter(({ result }) => result?.fault === 'unknown')
      .map(({ tool }) => tool),
  };
}

export const newsOfLateResult = (
  { runId, admitted: { agent } }: RunState,
  tool: string,
  { fault, text }: Draft<'late_result'>,
): News => ({ type: 'late_result', runId, agent, tool, ok: fault === undefined, text: oneLine(text, 300) });
