/** The journal's stored format. It names no provider's shapes, and each field is a promise to later versions. */
import { z } from 'zod';
import { AIDS, LABELS, OUTCOMES, RISKS, ROUTES } from '../config/words.ts';
import { FORMAT, refuseNewer } from '../store/format.ts';
import { propertyOf } from '../system/errors.ts';
import { DECISIONS, ERRANDS, FAULTS, MODEL_FAULTS, REASONS } from './codes.ts';
import { heritage, sourcesByLabel } from './heritage.ts';
import { attachedSchema, chatSchema } from './message.ts';

/** What made a call red. `strangers` are the destinations that nobody has vouched for; there may be none that can be told. */
export const cause = z.object({
  code: z.enum(['declared', 'arguments', 'unassessed', 'after_unknown', 'outside']),
  strangers: z.array(z.string()).optional(),
});

/** A result from before there were labels has none recorded, and counts as having both. */
const labels = z.array(z.enum(LABELS)).optional();

const object = z.record(z.string(), z.unknown());

/** `input` includes the tokens that were read from or written to the cache. */
const usage = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
  estimated: z.boolean().optional(),
});

const toolSpec = z.object({
  name: z.string(),
  description: z.string(),
  input: object,
  /** Its schema may be cut down to what a provider takes. One that the owner wrote is sent as written. */
  adaptable: z.boolean().optional(),
});

/** `unparsed` holds arguments that could not be read exactly. `args` is then empty, and the call never runs. Nor does one that had a secret. */
const call = z.object({
  id: z.string(),
  tool: z.string(),
  args: object,
  unparsed: z.string().optional(),
  hadSecret: z.boolean().optional(),
});

/** What a provider attached to its own turn. It goes back to that `origin` alone, unchanged. */
const attachment = z.object({ origin: z.string(), data: z.unknown() });

/** One turn of a thread, as a later run sees it. */
export const earlierTurn = z.object({
  task: z.string(),
  calls: z.array(
    z.object({
      reason: z.string(),
      tool: z.string(),
      args: object,
      ok: z.boolean(),
      result: z.string(),
      labels,
      /** A part of this result would mislead, so it is shown whole or not at all. */
      indivisible: z.boolean().optional(),
    }),
  ),
  answer: z.string(),
});

const thread = z.object({
  /** The thread's first turn, once it is no longer among `turns`. */
  opening: earlierTurn.optional(),
  turns: z.array(earlierTurn),
  /** The tools that the router showed in the last turn. */
  shown: z.array(z.string()),
  heritage: heritage.optional(),
});

const recalled = z.object({ id: z.string(), text: z.string(), createdAt: z.number() });

/** What an agent was when it ran: a digest of each of `VERSION_PARTS`, and `id`, one of them all. */
const version = z.object({ id: z.string(), parts: z.array(z.string()) });

export const VERSION_PARTS = ['instructions', 'models', 'tools', 'skills', 'settings'] as const;

/** The parts of a request, in their order. */
const SECTIONS = ['instructions', 'skills', 'tools', 'memory', 'thread', 'task', 'digest', 'steps'] as const;

/** What a watch has seen. `source` is a digest of where it looked. */
export const sighting = z.object({ source: z.string(), text: z.string() });

const modelCall = { model: z.string(), usage, costUsd: z.number(), latencyMs: z.number() };

const verdict = {
  outcome: z.enum(OUTCOMES),
  reason: z.enum(REASONS),
  detail: z.string(),
  /** What the run shares with others that go wrong in the same way, such as `tool:backup`. */
  cause: z.string().optional(),
};

const result = {
  callId: z.string(),
  /** Absent when the call succeeded. */
  fault: z.enum(FAULTS).optional(),
  text: z.string(),
  latencyMs: z.number(),
};

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ v: z.number(), at: z.number(), type: z.literal(type), ...shape });

const journalEvent = z.discriminatedUnion('type', [
  event('admitted', {
    agent: z.string(),
    route: z.enum(ROUTES),
    task: z.string(),
    data: z.string().optional(),
    thread: z.string().optional(),
    /** Someone is watching, so the model's words are passed on as they come. */
    streams: z.boolean().optional(),
    dueAt: z.number().optional(),
    /** From this time on, a scheduled run is not resumed. */
    lateAt: z.number().optional(),
    traceparent: z.string().optional(),
    /** Where the owner waits for its approvals and its answer. */
    chat: chatSchema.optional(),
    /** Of a task that is not in the owner's own words; and of data that another run wrote. */
    heritage: heritage.optional(),
    dataHeritage: heritage.optional(),
    /** Of a researcher: the run that it works for, and the hosts and addresses that the owner named to that run. */
    parent: z.object({ runId: z.string(), named: z.array(z.string()) }).optional(),
    /** Of a run that another's end began: that run, and the agents that have led to it, the latest last. */
    after: z.object({ runId: z.string(), agents: z.array(z.string()) }).optional(),
  }),
  event('claimed', { worker: z.string() }),
  /** A call that the harness is about to make before any step. Its id is its kind. */
  event('errand', { kind: z.enum(ERRANDS), args: object }),
  /** What the errands and other agents' outputs add to the task's data. `from` names each part. */
  event('gathered', { from: z.array(z.string()), data: z.string(), heritage }),
  /** All that the run takes from its agent, frozen, so that an edit cannot change a request that was already made. */
  event('prepared', {
    system: z.string(),
    /** The end of the system prompt, which lists the skills. */
    skills: z.string().optional(),
    /** Empty if the router is to choose. */
    tools: z.array(toolSpec),
    aids: z.array(toolSpec.extend({ aid: z.enum(AIDS) })).optional(),
    /** The tools whose description someone other than the owner wrote. */
    foreignTools: z.array(z.string()).optional(),
    /** Patterns of the MCP tools that its agent lists and that it does not have. `unlisted` names a server that could not start. */
    missing: z.array(z.object({ tools: z.string(), unlisted: z.string().optional() })).optional(),
    /** The facts that were recalled for it, best first. */
    memory: z.array(recalled).optional(),
    thread: thread.optional(),
    budgets: z
      .object({
        tools: z.number(),
        thread: z.number(),
        result: z.number(),
        digest: z.number(),
        data: z.number().optional(),
        steps: z.number().optional(),
      })
      .optional(),
    models: z.array(z.string()),
    limits: z.object({
      usd: z.number(),
      steps: z.number(),
      timeoutMs: z.number().optional(),
      dailyUsd: z.number().optional(),
    }),
    timezone: z.string(),
    /** The `poll` tools, each with how long it may keep giving one answer. */
    polls: z.array(z.object({ tool: z.string(), forMs: z.number() })).optional(),
    version: version.optional(),
    /** Its answer must pass its agent's `verify`. */
    verifies: z.boolean().optional(),
    /** It is among the runs that a judge scores once they have ended. */
    judged: z.boolean().optional(),
  }),
  /** The router's choice, best first, out of `of` tools. `reuse` is what its model picked for the same task before. */
  event('routed', { by: z.enum(['words', 'model', 'reuse']), of: z.number(), tools: z.array(toolSpec) }),
  /** What `find_tools` has added. */
  event('found', { tools: z.array(toolSpec) }),
  /** The most that the next model call can cost. Unless that call's event follows, all of it is spent. */
  event('reserved', { model: z.string(), usd: z.number() }),
  event('replied', {
    ...modelCall,
    text: z.string(),
    calls: z.array(call),
    /** The answer stopped at the model's output limit. */
    cut: z.boolean().optional(),
    attachment: attachment.optional(),
    /** The request's tokens as they were estimated, before any correction, and the room that it was laid out for. */
    sections: z.partialRecord(z.enum(SECTIONS), z.number()).optional(),
    room: z.number().optional(),
  }),
  event('model_failed', {
    ...modelCall,
    fault: z.enum(MODEL_FAULTS),
    detail: z.string(),
    action: z.enum(['retry', 'fall_back', 'fail']),
    waitMs: z.number(),
    /** The model was not asked: its breaker is open, for this much longer, because of this fault. */
    openForMs: z.number().optional(),
    /** After an overflow: the window that this model is taken to have for the rest of the run. */
    window: z.number().optional(),
  }),
  /** A model call that the harness made for itself. With a `failure` it gave nothing, and the run goes on without. */
  event('consulted', {
    ...modelCall,
    purpose: z.enum(['routing', 'summary', 'judging']),
    text: z.string(),
    failure: z.string().optional(),
  }),
  /** From here on a digest stands for the first `step` steps. `model` counts `scale` tokens for each that is estimated. */
  event('compacted', { step: z.number(), detail: z.string(), model: z.string(), scale: z.number() }),
  /** The worker lets go until the owner decides. The approval holds only while `declaration` and `files` have these digests. */
  event('asked', {
    approvalId: z.string(),
    callId: z.string(),
    /** As the tool will get them, if its schema adds to or changes what the model wrote. */
    args: object.optional(),
    /** What the tool found out about the call. The approval holds only while they stay the same. */
    facts: z.record(z.string(), z.string()).optional(),
    timeoutMs: z.number(),
    cause,
    read: sourcesByLabel,
    declaration: z.string(),
    files: z.array(z.object({ path: z.string(), digest: z.string() })),
  }),
  event('decided', {
    approvalId: z.string(),
    callId: z.string(),
    decision: z.enum(DECISIONS),
    by: z.string(),
  }),
  event('intent', {
    callId: z.string(),
    risk: z.enum(RISKS),
    retryable: z.boolean(),
    approvalId: z.string().optional(),
  }),
  /** A call's researchers, by their runs' ids; then the end of each. */
  event('delegated', { callId: z.string(), researchers: z.array(z.string()) }),
  event('researched', {
    researcher: z.string(),
    outcome: z.enum(OUTCOMES),
    steps: z.number(),
    costUsd: z.number(),
  }),
  event('result', {
    ...result,
    /** Absent when no tool was found or asked. */
    risk: z.enum(RISKS).optional(),
    /** Absent for one. */
    attempts: z.number().optional(),
    /** The first and the last figure that the tool reported. */
    progress: z.tuple([z.number(), z.number()]).optional(),
    labels,
    /** Of a failure: the breaker that its tool shares with others. */
    service: z.string().optional(),
    /** It goes with the run's answer or report. */
    file: attachedSchema.optional(),
    /** The links in its text may be followed. */
    givesLinks: z.boolean().optional(),
    /** Of a watch whose source has changed. The text is then the difference. */
    seen: sighting.optional(),
    heritage: heritage.optional(),
  }),
  /** How a call ended after it had been given up as unknown. These come last, and change nothing in the run. */
  event('late_result', result),
  event('warned', { code: z.string(), detail: z.string() }),
  /** A validator's response, after `step` steps. `calls` are the ids of those that were being repeated. */
  event('corrected', {
    verdict: z.enum(['loop', 'confused', 'stalled']),
    step: z.number(),
    detail: z.string(),
    calls: z.array(z.string()),
    /** From here on a digest stands for those steps. */
    compacts: z.boolean(),
  }),
  /** How the answer of step `step` fared with `verify`. It has passed if there is no `flaw`. */
  event('verified', {
    step: z.number(),
    flaw: z.string().optional(),
    /** In the words of the judge or of the command; and the labels that those bring to the run. */
    said: z.string().optional(),
    labels,
    /** It is a scheduled run's silence, which needs no check. */
    exempt: z.boolean().optional(),
    /** The model is given its one chance to mend the answer. */
    mends: z.boolean().optional(),
  }),
  /** The worker let go in good order, as opposed to dying. */
  event('suspended', { halted: z.boolean().optional() }),
  /** The same, and the run has nothing to do for a while. It waits for a model, or else for its agent's breaker. */
  event('parked', { waitMs: z.number(), detail: z.string(), forModel: z.boolean() }),
  /** The run is being stopped, and the model gets one last call; then what it said in that call. */
  event('wrapping_up', verdict),
  event('summed_up', { ...modelCall, text: z.string() }),
  /** `publishable` means that the output has passed the filter on public text. */
  event('ended', { ...verdict, output: z.string(), publishable: z.boolean().optional() }),
]);

export type JournalEvent = z.infer<typeof journalEvent>;
export type EventOf<Type extends JournalEvent['type']> = Extract<JournalEvent, { type: Type }>;

type Unstamped<Event> = Event extends JournalEvent ? Omit<Event, 'v' | 'at'> : never;
/** An event before the journal gives it a version and a time. */
export type Draft<Type extends JournalEvent['type'] = JournalEvent['type']> = Unstamped<EventOf<Type>>;

export type Ending = Omit<Draft<'ended'>, 'type'>;
export type Verdict = Omit<Ending, 'output' | 'publishable'>;
export type Cause = z.infer<typeof cause>;
export type Reason = (typeof REASONS)[number];
export type Fault = (typeof FAULTS)[number];
export type ModelFault = (typeof MODEL_FAULTS)[number];
export type Version = z.infer<typeof version>;
export type Usage = z.infer<typeof usage>;
export type ToolSpec = z.infer<typeof toolSpec>;
export type EarlierTurn = z.infer<typeof earlierTurn>;
export type Thread = z.infer<typeof thread>;
export type Recalled = z.infer<typeof recalled>;
export type Errand = (typeof ERRANDS)[number];
export type Sighting = z.infer<typeof sighting>;
export type Aid = (typeof AIDS)[number];
export type Sections = Partial<Record<(typeof SECTIONS)[number], number>>;
export type Call = z.infer<typeof call>;
export type Attachment = z.infer<typeof attachment>;

export const stamp = (draft: Draft, at: number): JournalEvent => ({ v: FORMAT, at, ...draft });

export function parseEvent(stored: unknown): JournalEvent {
  refuseNewer(propertyOf(stored, 'v'), 'A journal');
  return journalEvent.parse(stored);
}
