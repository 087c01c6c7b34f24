/** What a trace says of each thing that happened to a run outside its steps. */
import { formatDuration } from '../config/duration.ts';
import { count, oneLine, shortId, textsWithin, usd } from '../system/text.ts';
import type { EventOf, JournalEvent, ToolSpec } from './events.ts';
import { errandsAndCalls, type RunState } from './run-state.ts';

const ROUTED_BY = {
  words: 'by their words',
  model: "by the router's model",
  reuse: 'as for this task before',
};

const namesOf = (tools: ToolSpec[]): string => tools.map(({ name }) => name).join(', ');

const toolOf = (run: RunState, { callId }: { callId: string }): string =>
  errandsAndCalls(run).find(({ id }) => id === callId)?.tool ?? '';

export const flawText = ({ flaw, said }: EventOf<'verified'>): string =>
  `the answer has not passed \`verify\`, as ${flaw}${said ? ` (${oneLine(said, 300)})` : ''}`;

export function note(
  event: JournalEvent,
  run: RunState,
  started: boolean,
): { type: string; detail: string } | undefined {
  switch (event.type) {
    case 'admitted':
      return { type: event.type, detail: originOf(event) };
    case 'errand':
      return { type: event.kind, detail: errandText(event.args) };
    case 'result': {
      if (!run.errands.some(({ id }) => id === event.callId)) return undefined;
      const said = `after ${formatDuration(event.latencyMs)}: ${event.text.trim() || '(nothing)'}`;
      return { type: event.fault ? 'went_wrong' : 'gave', detail: said };
    }
    case 'gathered':
      return { type: event.type, detail: event.from.join(', ') };
    case 'claimed':
      return { type: started ? 'resumed' : 'started', detail: `by ${event.worker}` };
    case 'model_failed':
      return {
        type: event.openForMs === undefined ? event.type : 'model_skipped',
        detail: `${event.model} (${event.fault}): ${event.detail}; ${response(event)}`,
      };
    case 'warned':
    case 'wrapping_up':
      return { type: event.type, detail: event.detail };
    case 'corrected': {
      const compacted = event.compacts ? `; ${count(event.step, 'step')} compacted` : '';
      return { type: event.verdict, detail: event.detail + compacted };
    }
    case 'compacted': {
      const done = event.step > 0 ? `${count(event.step, 'step')} compacted` : 'long texts are cut shorter';
      return { type: event.type, detail: `${event.detail}; ${done}` };
    }
    case 'routed':
      return {
        type: event.type,
        detail: `${event.tools.length} of ${count(event.of, 'tool')} shown, ${ROUTED_BY[event.by]}: ${namesOf(event.tools)}`,
      };
    case 'found':
      return { type: 'tools_found', detail: namesOf(event.tools) };
    case 'consulted': {
      const { purpose, model, usage, costUsd, failure, text } = event;
      const call = `${model}, ${count(usage.input + usage.output, 'token')}, ${usd(costUsd)}`;
      return failure
        ? { type: `${purpose}_failed`, detail: `${call}: ${failure}` }
        : { type: purpose, detail: `${call}: ${text}` };
    }
    case 'verified':
      return event.flaw === undefined
        ? {
            type: event.type,
            detail: event.exempt ? 'silence needs no check' : 'the answer has passed its checks',
          }
        : { type: 'rejected', detail: flawText(event) + (event.mends ? '; the model may mend it' : '') };
    case 'suspended':
      return {
        type: event.type,
        detail: event.halted
          ? 'the fleet was halted'
          : 'its worker was stopping, or the disk was nearly full',
      };
    case 'parked':
      return {
        type: event.type,
        detail: event.waitMs > 0 ? `for ${formatDuration(event.waitMs)}: ${event.detail}` : event.detail,
      };
    case 'asked':
      return {
        type: event.type,
        detail: `${toolOf(run, event)} waits for approval ${event.approvalId}, for ${formatDuration(event.timeoutMs)} at most`,
      };
    case 'decided':
      return {
        type: event.decision,
        detail: `${toolOf(run, event)}, ${howDecided(event)}`,
      };
    case 'delegated':
      return {
        type: event.type,
        detail: `to ${count(event.researchers.length, 'researcher')}: ${event.researchers.map(shortId).join(', ')}`,
      };
    case 'researched':
      return {
        type: event.type,
        detail: `${shortId(event.researcher)} is ${event.outcome}, after ${count(event.steps, 'step')} and ${usd(event.costUsd)}`,
      };
    case 'late_result': {
      const how = `${event.fault ? 'failed' : 'succeeded'} after ${formatDuration(event.latencyMs)}`;
      return { type: event.type, detail: `${toolOf(run, event)} ${how}: ${event.text}` };
    }
    case 'ended':
      return { type: event.type, detail: `${event.outcome}: ${event.detail}` };
    default:
      return undefined;
  }
}

function originOf({ parent, after, route }: EventOf<'admitted'>): string {
  if (parent) return `as a researcher of run ${parent.runId}`;
  return `on the ${route} route${after ? `, after run ${after.runId} of ${after.agents.at(-1)}` : ''}`;
}

/** A URL, or a program with its arguments. */
export const errandText = (args: Record<string, unknown>): string =>
  textsWithin(args)
    .map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word)))
    .join(' ');

function howDecided({ decision, by }: EventOf<'decided'>): string {
  if (decision === 'expired') return 'with no answer by its deadline';
  return decision === 'cancelled' ? `by ${by}` : `by the owner (${by})`;
}

function response({ action, waitMs }: EventOf<'model_failed'>): string {
  if (action === 'retry') return waitMs > 0 ? `trying again in ${formatDuration(waitMs)}` : 'trying again';
  return action === 'fall_back' ? 'going on with the next model' : 'no other model is tried';
}
