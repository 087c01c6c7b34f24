/** `arnes replay`: an ended run once more, by its agent as it stands now, on the recorded results. */
import { versionOf } from '../../actors/version.ts';
import { unknown } from '../../src/config/suggest.ts';
import { type Fault, VERSION_PARTS } from '../../src/journal/events.ts';
import { fold } from '../../src/journal/fold.ts';
import type { Heritage } from '../../src/journal/heritage.ts';
import type { History } from '../../src/journal/history.ts';
import { type Run, roundUsd } from '../../src/journal/run.ts';
import type { CallState, RunState } from '../../src/journal/run-state.ts';
import { heritageOf } from '../../src/security/hand-on.ts';
import { UsageError } from '../../src/system/errors.ts';
import { shortId } from '../../src/system/text.ts';
import type { Fleet } from '../operations/fleet.ts';
import { findRun } from '../operations/trace.ts';
import { isAid, wasRefused } from './canned.ts';
import { type Departure, departureOf } from './departure.ts';
import { agentToRehearse } from './readiness.ts';
import { playBack, type Source } from './recording.ts';
import { answerGiven, modelsOf, rehearse, troubleOf } from './rehearse.ts';
import { keysFor } from './same-call.ts';

export interface ShownCall {
  tool: string;
  args: unknown;
  fault: Fault | null;
  result: string | null;
  /** The owner's, or the one that was made in their place. */
  decision: string | null;
  /** Of a replay's call: where its result came from, and the recorded step that had it. */
  from?: Source['from'] | 'harness';
  recordedStep?: number;
}

export interface Side extends Pick<Run, 'outcome' | 'reason' | 'detail' | 'costUsd'> {
  version: string | null;
  models: string[];
  /** The model's own; or what the harness wrote for want of one. */
  answer: string;
  steps: { text: string; calls: ShownCall[] }[];
}

export interface Replay {
  runId: string;
  agent: string;
  /** The parts of the agent that differ from the recorded run's. Null if that run has no version. */
  changed: string[] | null;
  recorded: Side;
  replayed: Side;
  departure: Departure | null;
  /** How many calls got no result, since the record has none. */
  unrecorded: number;
  /** A model other than the first replied, whatever the cause. */
  fellBack: boolean;
  /** An outage, a halt or a spent budget that the replay met. */
  trouble: string | null;
}

/** The run that the owner means, if it can be played again. */
export async function recordedRun(history: History, prefix: string): Promise<RunState> {
  const runId = await findRun(history, prefix);
  const run = fold(runId, await history.journal(runId));
  const { parent } = run.admitted;
  if (parent)
    throw new UsageError(
      `${shortId(runId)} is a researcher; name the run that it worked for, ${shortId(parent.runId)}.`,
    );
  if (!run.ended) throw new UsageError(`Run ${shortId(runId)} has not ended yet.`);
  if (run.startedAt === undefined)
    throw new UsageError(`Run ${shortId(runId)} never started: ${run.ended.detail}.`);
  if (!run.prepared && run.errands.length > 0)
    throw new UsageError(`Run ${shortId(runId)} asked no model: ${run.ended.detail}.`);
  return run;
}

/** The data holds what its watch and its `before` gave. Those are not run again, so their labels must come with it. */
export function heritageOfData(run: RunState): Heritage | undefined {
  const { data = '', dataHeritage } = run.admitted;
  if (run.errands.length === 0) return dataHeritage;
  return heritageOf(data, { ...run, prepared: undefined, steps: [], verifications: [] });
}

export async function replayRun(
  fleet: Fleet,
  prefix: string,
  { model, borrow = false, signal }: { model?: string; borrow?: boolean; signal: AbortSignal },
): Promise<Replay> {
  const { setup, history } = fleet;
  if (model !== undefined && !setup.models.has(model))
    throw new UsageError(unknown('model', model, setup.models.keys()));
  const recorded = await recordedRun(history, prefix);
  const { agent: name, route, task, data, heritage, at } = recorded.admitted;
  const dataHeritage = heritageOfData(recorded);
  const { memory = [], thread, at: preparedAt = at, version: before } = recorded.prepared ?? {};
  const current = await agentToRehearse(setup, name, signal);
  const agent = model === undefined ? current : { ...current, models: [model] };

  const keyOf = keysFor(setup.tools);
  const sourceOf = playBack(recorded, keyOf, { borrows: borrow });
  const cannedFor = (run: RunState, callId: string) => sourceOf(run, callId).canned;
  const scene = { route, task, data, heritage, dataHeritage, at: preparedAt, memory, thread, cannedFor };
  const run = await rehearse(scene, { fleet, agent, signal });

  const version = versionOf(agent, setup, setup.models);
  const replayed = sideOf(run, version.id, (call) => {
    if (isAid(run, call) || wasRefused(call)) return { from: 'harness' };
    const { from, step } = sourceOf(run, call.id);
    return { from, recordedStep: step };
  });
  return {
    runId: recorded.runId,
    agent: name,
    changed: before ? VERSION_PARTS.filter((_, index) => before.parts[index] !== version.parts[index]) : null,
    recorded: sideOf(recorded, before?.id ?? null),
    replayed,
    departure: departureOf(recorded, run, keyOf) ?? null,
    unrecorded: replayed.steps.flatMap(({ calls }) => calls).filter(({ from }) => from === 'nothing').length,
    fellBack: replayed.models.some((one) => one !== agent.models[0]),
    trouble: troubleOf(run) ?? null,
  };
}

function sideOf(
  run: RunState,
  version: string | null,
  originOf?: (call: CallState) => Pick<ShownCall, 'from' | 'recordedStep'>,
): Side {
  const { ended, steps } = run;
  return {
    version,
    models: modelsOf(run),
    outcome: ended?.outcome ?? null,
    reason: ended?.reason ?? null,
    detail: ended?.detail ?? null,
    costUsd: roundUsd(run.costUsd),
    answer: answerGiven(run),
    steps: steps.map(({ reply, calls }) => ({
      text: reply.text,
      calls: calls.map((call) => ({
        tool: call.tool,
        args: call.unparsed ?? call.args,
        fault: call.result?.fault ?? null,
        result: call.result?.text ?? null,
        decision: call.decided?.decision ?? null,
        ...originOf?.(call),
      })),
    })),
  };
}
