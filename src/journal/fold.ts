/** A run's state is a pure fold over its journal. Resuming, tracing and building a request all start here. */
import type { EventOf, JournalEvent } from './events.ts';
import { joined } from './heritage.ts';
import { type CallState, latestCalls, type RunState } from './run-state.ts';

/** Every field is here, so that all states have one shape, which V8 copies fast. */
const BLANK = {
  runId: '',
  admitted: undefined,
  errands: [],
  gathered: undefined,
  prepared: undefined,
  routed: undefined,
  ended: undefined,
  startedAt: undefined,
  heldBy: undefined,
  parked: undefined,
  wrappingUp: undefined,
  summary: undefined,
  epoch: 0,
  fruitlessResumes: 0,
  steps: [],
  failures: [],
  attempts: [],
  modelIndex: 0,
  waitedForModelMs: 0,
  waiting: false,
  warnings: [],
  corrections: [],
  verifications: [],
  found: [],
  consulted: [],
  compactions: [],
  windows: new Map(),
  scales: new Map(),
  researchers: new Map(),
  reshapedAt: 0,
  overflowed: false,
  reservedUsd: 0,
  costUsd: 0,
};

export function fold(runId: string, [admitted, ...rest]: readonly JournalEvent[]): RunState {
  if (admitted?.type !== 'admitted')
    throw new Error(`the journal of ${runId} does not begin with its admission`);
  return rest.reduce<RunState>(apply, Object.assign({ ...BLANK }, { runId, admitted }));
}

export const apply = (run: RunState, event: JournalEvent): RunState =>
  Object.assign({ ...BLANK }, run, changeBy(event, run));

type Change = Partial<RunState>;

function changeBy(event: JournalEvent, run: RunState): Change {
  switch (event.type) {
    case 'admitted':
      throw new Error(`run ${run.runId} was admitted twice`);
    case 'claimed':
      return {
        ...settled(run),
        waiting: false,
        waitedForModelMs: run.waitedForModelMs + timeParkedForModel(run, event.at),
        startedAt: run.startedAt ?? event.at,
        epoch: run.epoch + 1,
        heldBy: event.worker,
        fruitlessResumes: run.fruitlessResumes + (run.heldBy === undefined ? 0 : 1),
      };
    case 'errand':
      return { errands: [...run.errands, { id: event.kind, tool: event.kind, args: event.args }] };
    case 'gathered':
      return { gathered: event, admitted: withGathered(run.admitted, event) };
    case 'prepared':
      return { prepared: event };
    case 'routed':
      return { routed: event };
    case 'found':
      return { ...reshaped(run), found: [...event.tools, ...run.found] };
    case 'consulted':
      return {
        ...settled(run, event.costUsd),
        consulted: [...run.consulted, { ...event, step: run.steps.length }],
      };
    case 'compacted':
      return { ...compacted(run, event), scales: new Map(run.scales).set(event.model, event.scale) };
    case 'reserved':
      return { reservedUsd: event.usd };
    case 'replied':
      return {
        ...settled(run, event.costUsd),
        steps: [...run.steps, { failures: run.failures, reply: event, calls: event.calls }],
        failures: [],
        attempts: [],
        overflowed: false,
        parked: undefined,
        waitedForModelMs: 0,
        fruitlessResumes: 0,
      };
    case 'model_failed':
      return {
        ...settled(run, event.costUsd),
        ...narrowed(run, event),
        overflowed: event.fault === 'overflow' && event.action === 'retry',
        failures: [...run.failures, event],
        attempts: [...run.attempts, event],
        modelIndex: run.modelIndex + (event.action === 'fall_back' ? 1 : 0),
      };
    case 'asked':
      return {
        ...withCall(run, event.callId, { asked: event, decided: undefined }),
        heldBy: undefined,
        waiting: true,
      };
    case 'decided':
      return { ...withCall(run, event.callId, { decided: event }), waiting: false };
    case 'delegated':
      return {
        researchers: new Map([
          ...event.researchers.map((id) => [id, undefined] as const),
          ...run.researchers,
        ]),
      };
    case 'researched':
      if (run.researchers.get(event.researcher)) return {};
      return {
        researchers: new Map(run.researchers).set(event.researcher, event.outcome),
        costUsd: run.costUsd + event.costUsd,
        fruitlessResumes: 0,
      };
    case 'intent':
      return withCall(run, event.callId, { intent: event });
    case 'result':
      return { ...withCall(run, event.callId, { result: event }), fruitlessResumes: 0 };
    case 'warned':
      return { warnings: [...run.warnings, event.code] };
    case 'corrected':
      return {
        ...(event.compacts && compacted(run, event)),
        corrections: [...run.corrections, event],
      };
    case 'verified':
      return { verifications: [...run.verifications, event], fruitlessResumes: 0 };
    case 'suspended':
      return { ...settled(run), heldBy: undefined };
    case 'parked':
      return {
        ...settled(run),
        heldBy: undefined,
        waiting: true,
        parked: event,
        attempts: [],
        modelIndex: 0,
      };
    case 'wrapping_up':
      return { ...settled(run), wrappingUp: event };
    case 'summed_up':
      return { ...settled(run, event.costUsd), summary: event };
    case 'ended':
      return { ...settled(run), ended: event };
    case 'late_result':
      return {};
  }
}

const withGathered = (
  admitted: EventOf<'admitted'>,
  { data, heritage }: EventOf<'gathered'>,
): EventOf<'admitted'> => ({
  ...admitted,
  data: admitted.data ? `${admitted.data}\n\n${data}` : data,
  dataHeritage: joined([...(admitted.dataHeritage ? [admitted.dataHeritage] : []), heritage]),
});

/** A wait can be cut short, but no clock can make it longer than it was set. */
const timeParkedForModel = ({ waiting, parked }: RunState, now: number): number =>
  waiting && parked?.forModel ? Math.min(parked.waitMs, Math.abs(now - parked.at)) : 0;

/** A call that was cut off has no known cost, so it costs all that it reserved. */
const settled = (run: RunState, usd = run.reservedUsd): Change => ({
  reservedUsd: 0,
  costUsd: run.costUsd + usd,
});

const reshaped = (run: RunState): Change => ({ reshapedAt: run.steps.length });

const narrowed = (run: RunState, { model, window }: EventOf<'model_failed'>): Change =>
  window === undefined ? {} : { ...reshaped(run), windows: new Map(run.windows).set(model, window) };

function compacted(run: RunState, { type, step }: EventOf<'compacted' | 'corrected'>): Change {
  const summary = run.consulted.findLast(({ purpose, failure }) => purpose === 'summary' && !failure)?.text;
  return {
    ...reshaped(run),
    overflowed: false,
    compactions: [...run.compactions, { step, forRoom: type === 'compacted', summary }],
  };
}

/** Only the latest calls can change: the next reply is not asked for until each of them has its result. */
function withCall(run: RunState, callId: string, change: Partial<CallState>): Change {
  const step = run.steps.at(-1);
  if (!step && run.errands.length === 0) throw new Error(`run ${run.runId} has no call ${callId}`);
  const calls = latestCalls(run).map((call) => (call.id === callId ? { ...call, ...change } : call));
  return step ? { steps: run.steps.with(-1, { ...step, calls }) } : { errands: calls };
}
