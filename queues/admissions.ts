/** Every task comes in here: it is checked, recorded as a run, and given a job. */
import { z } from 'zod';
import type { Agent } from '../src/config/agent.ts';
import { MAX_TASK_BYTES } from '../src/config/agent-fields.ts';
import { plainWords } from '../src/config/fields.ts';
import type { Route } from '../src/config/words.ts';
import { type Admission, type Admitted, admit, MAX_LINE, newRunId } from '../src/journal/admit.ts';
import type { Redact } from '../src/security/redact.ts';
import type { Redis } from '../src/store/connection.ts';
import { DiskFull } from '../src/store/room.ts';
import type { Clock } from '../src/system/clock.ts';
import { count } from '../src/system/text.ts';
import { Span, type Tracing } from '../src/telemetry/spans.ts';
import type { RunQueue } from './run-queue.ts';

export const MAX_DATA_BYTES = 1024 * 1024;

const atMost = (bytes: number, limit: string) =>
  z.string().refine((text) => Buffer.byteLength(text) <= bytes, {
    error: ({ input }) =>
      `is too large: it has ${count(Buffer.byteLength(String(input)), 'byte')}, and the limit is ${limit}`,
  });

// Any other field is ignored, so nothing that a producer claims about its route has any effect.
const taskSchema = z.object({
  agent: atMost(256, '256 bytes'),
  task: atMost(MAX_TASK_BYTES, '256 KiB').refine((task) => task.trim() !== '', 'is empty'),
  data: atMost(MAX_DATA_BYTES, '1 MiB').optional(),
  id: atMost(256, '256 bytes').min(1, 'is empty').optional(),
});

export type Task = z.infer<typeof taskSchema>;

export type Refused = { status: 'refused'; why: string };

/** What the harness itself knows of a task. A producer can claim none of it. */
export type Origin = Partial<Pick<Admission, 'runId' | 'jobId' | 'jobKey' | 'replyTo' | 'inboxEntry'>> &
  Pick<Admission['admitted'], 'thread' | 'streams' | 'chat' | 'heritage' | 'dataHeritage'>;

export interface AdmissionsOptions {
  redis: Redis;
  queue: RunQueue;
  clock: Clock;
  redact: Redact;
  tracing: Tracing;
  findAgent: (name: string) => Agent | string;
  /** An admission may be sent again so late that its run has been archived. Its id is then remembered, as a producer's is. */
  mayBeCutOff?: boolean;
  whyNoRoom?(): Promise<string | undefined>;
}

export const lineIsFull = (agent: string): string =>
  `${agent} already has ${count(MAX_LINE, 'run')} waiting, which is the limit`;

export class Admissions {
  readonly #options: AdmissionsOptions;

  constructor(options: AdmissionsOptions) {
    this.#options = options;
  }

  /** For whoever can still be told no. A task that is in Redis already is admitted whatever the room. @throws DiskFull */
  async requireRoom(): Promise<void> {
    const why = await this.#options.whyNoRoom?.();
    if (why) throw new DiskFull(`No new work is taken: ${why}.`);
  }

  /** Admits a task that came from outside, and so may be anything. */
  async submit(given: unknown, route: Route, origin: Origin = {}) {
    const { runId, jobId, jobKey, replyTo, inboxEntry, ...known } = origin;
    const refuse = (why: string): Refused => ({ status: 'refused', why });
    const parsed = taskSchema.safeParse(given, { error: plainWords });
    if (!parsed.success) {
      return refuse(
        parsed.error.issues
          .map(({ path, message }) => `${path.join('.') || 'the entry'}: ${message}`)
          .join('; '),
      );
    }
    const { task, data, id } = parsed.data;
    const agent = this.#options.findAgent(parsed.data.agent);
    if (typeof agent === 'string') return refuse(agent);

    const admitted = await this.admit({
      runId,
      jobId,
      jobKey,
      replyTo,
      inboxEntry,
      id,
      admitted: { agent: agent.name, route, task, data, ...known },
    });
    if (admitted.status !== 'admitted' && admitted.status !== 'repeated')
      return refuse(lineIsFull(agent.name));
    return { ...admitted, agent: agent.name };
  }

  /** Admits a run that the harness itself has put together. */
  async admit(
    draft: Omit<Admission, 'runId' | 'at' | 'admitted'> & {
      runId?: string;
      admitted: Omit<Admission['admitted'], 'type'>;
    },
  ): Promise<Admitted> {
    const { redis, queue, clock, redact, tracing, mayBeCutOff } = this.#options;
    const { runId = newRunId() } = draft;
    const { agent, route, task, data } = draft.admitted;
    const span = Span.root(tracing, { runId, agent, route });
    const admitted = {
      ...draft.admitted,
      task: redact(task),
      data: data && redact(data),
      traceparent: span.traceparent,
    };
    const admitting = admit(redis, {
      ...draft,
      id: draft.id ?? (mayBeCutOff && !draft.jobId ? `run ${runId}` : undefined),
      runId,
      at: clock(),
      admitted: { type: 'admitted', ...admitted },
    });
    // The job goes with the admission, so that one sync serves both. If there is no run it does nothing, and if it is
    // lost, the next reconciliation makes another.
    const needsJob = !draft.ending && !draft.jobId;
    const [result] = await Promise.all([admitting, needsJob && queue.add(runId, agent, draft.waitMs)]);
    // A repeat or a refusal makes no run, so it makes no trace: a span that is not ended is not sent.
    if (result.status !== 'admitted') return result;
    span.set(() => ({ 'arnes.outcome': draft.ending?.outcome, 'arnes.reason': draft.ending?.reason })).end();
    return result;
  }
}
