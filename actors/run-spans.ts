/** The spans of a run's actors, and those that can only be made from its journal once it is claimed again. */
import { callSpan } from '../src/executor/call-span.ts';
import { RESEARCH } from '../src/governance/researcher.ts';
import type { JournalEvent } from '../src/journal/events.ts';
import type { Lease } from '../src/journal/lease.ts';
import { allCalls, openCalls, type RunState } from '../src/journal/run-state.ts';
import { readJournal } from '../src/journal/stream.ts';
import type { Redis } from '../src/store/connection.ts';
import { Span, type Tracing } from '../src/telemetry/spans.ts';

const LOST = 'worker_lost';

/** After one of these, a worker no longer holds the run. */
const LETTING_GO = ['asked', 'suspended', 'parked', 'ended'];

export interface TracedClaim {
  traceId: string;
  /** Of the run's actor. */
  span: Span;
  end(): void;
}

export async function traceClaim(tracing: Tracing, lease: Lease, redis: Redis): Promise<TracedClaim> {
  const { run } = lease;
  const root = rootOf(tracing, run);
  const { agentSpan, span } = claimSpans(root, run, { epoch: run.epoch });
  const { takesIds } = tracing.tracer;
  if (run.epoch > 1 && span.isRecording) {
    // If Redis is gone, the run's own next step says so.
    const since = sinceLastClaim(await readJournal(redis, run.runId).catch(() => []), run.epoch);
    traceApproval(root, run, since);
    if (takesIds) traceLostClaim(root, run, since.slice(0, -1));
  }
  return {
    traceId: root.traceId,
    span,
    end() {
      const { ended, heldBy, prepared } = lease.run;
      // To the journal this worker is lost, so the next one sends these spans.
      if (takesIds && !ended && heldBy !== undefined) return;
      endActorSpan(span, lease.run);
      agentSpan.set(() => ({ 'gen_ai.agent.version': prepared?.version?.id }));
      endActorSpan(withWords(agentSpan, lease.run), lease.run);
    },
  };
}

export function researcherSpan(call: Span, agent: string, runId: string, startTime?: number): Span {
  const name = `${agent}/researcher`;
  const handsDown = { 'gen_ai.agent.name': name, 'arnes.researcher.id': runId };
  return call.child(`invoke_agent ${name}`, () => ({ 'gen_ai.operation.name': 'invoke_agent' }), {
    key: runId,
    startTime,
    handsDown,
  });
}

export function endActorSpan(span: Span, { ended, steps, costUsd }: RunState): void {
  span
    .set(() => ({
      'arnes.outcome': ended?.outcome ?? 'none',
      'arnes.reason': ended?.reason,
      'arnes.run.steps': steps.length,
      'arnes.run.cost_usd': costUsd,
    }))
    .end(ended?.outcome === 'done' ? undefined : ended?.reason);
}

/** Adds the task and the answer. */
export const withWords = (span: Span, { admitted, ended }: RunState): Span =>
  span.setContent(() => ({
    'gen_ai.input.messages': [{ role: 'user', parts: [{ type: 'text', content: admitted.task }] }],
    'gen_ai.output.messages': ended && [
      {
        role: 'assistant',
        parts: [{ type: 'text', content: ended.output }],
        finish_reason: ended.outcome === 'done' ? 'stop' : 'error',
      },
    ],
  }));

/** A judge scores a run after its end, when its root has been sent. */
export const scoringSpan = (tracing: Tracing, run: RunState): Span =>
  rootOf(tracing, { ...run, epoch: 0 }).child(`score ${run.admitted.agent}`, () => ({}), {
    handsDown: identityOf(run),
  });

/** If the process that admitted the run did not trace, its first worker sends the root. Each worker samples it alike. */
function rootOf(tracing: Tracing, { runId, admitted, epoch }: RunState): Span {
  const { traceparent, at } = admitted;
  if (traceparent || !tracing.tracer.takesIds) return Span.rootOf(tracing, runId, traceparent);
  const root = Span.root(tracing, { runId, ...admitted }, at);
  if (epoch === 1) root.end(undefined, at);
  return Span.rootOf(tracing, runId, root.traceparent);
}

const identityOf = ({ runId, admitted: { agent, thread } }: RunState) => ({
  'gen_ai.agent.name': agent,
  'gen_ai.conversation.id': thread && `${agent}/${thread}`,
  'arnes.run.id': runId,
});

function claimSpans(root: Span, run: RunState, { epoch, startTime }: { epoch: number; startTime?: number }) {
  const { agent, route } = run.admitted;
  const claim = { 'arnes.route': route, 'arnes.epoch': epoch };
  const options = { key: `claim ${epoch}`, startTime, handsDown: identityOf(run) };
  const agentSpan = root.child(
    `invoke_agent ${agent}`,
    () => ({ 'gen_ai.operation.name': 'invoke_agent', ...claim }),
    options,
  );
  return { agentSpan, span: agentSpan.child(`run ${agent}`, () => claim, options) };
}

/** From the claim before this one to this one, both included. */
function sinceLastClaim(journal: JournalEvent[], epoch: number): JournalEvent[] {
  const claims = journal.flatMap(({ type }, index) => (type === 'claimed' ? index : []));
  const [from, to] = claims.slice(epoch - 2);
  return to === undefined ? [] : journal.slice(from, to + 1);
}

/** No process holds a run while it waits. A wait with no decision was ended by the run's cancellation. */
function traceApproval(root: Span, run: RunState, events: JournalEvent[]): void {
  const asked = events.find((event) => event.type === 'asked');
  if (!asked) return;
  const decided = events.find((event) => event.type === 'decided');
  const decision = decided?.decision ?? 'cancelled';
  const tool = allCalls(run).find(({ id }) => id === asked.callId)?.tool;
  const describe = () => ({
    ...identityOf(run),
    'gen_ai.tool.name': tool,
    'gen_ai.tool.call.id': asked.callId,
    'arnes.approval.id': asked.approvalId,
    'arnes.approval.decision': decision,
    'arnes.approval.by': decided?.by,
  });
  root
    .child(`await_approval ${tool}`, describe, { startTime: asked.at })
    .end(decision === 'expired' ? decision : undefined, (decided ?? events.at(-1))?.at);
}

/** A worker that died has sent the calls that it finished, but not the open spans above them, which these replace. */
function traceLostClaim(root: Span, run: RunState, events: JournalEvent[]): void {
  const [claimed, last] = [events[0], events.at(-1)];
  if (!claimed || events.some(({ type }) => LETTING_GO.includes(type))) return;
  const { agentSpan, span } = claimSpans(root, run, { epoch: run.epoch - 1, startTime: claimed.at });
  const open = [agentSpan, span];
  for (const event of events) {
    if (event.type !== 'delegated' || !openCalls(run).some(({ id }) => id === event.callId)) continue;
    const call = callSpan(span, { id: event.callId, tool: RESEARCH }, event.at);
    const unfinished = event.researchers.filter((id) => !run.researchers.get(id));
    open.push(call, ...unfinished.map((id) => researcherSpan(call, run.admitted.agent, id, event.at)));
  }
  for (const lost of open) lost.end(LOST, last?.at);
}
