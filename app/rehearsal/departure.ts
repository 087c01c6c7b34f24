/** Where a replay leaves the run that it replays. */
import type { CallState, RunState, Step } from '../../src/journal/run-state.ts';
import { oneLine, tally } from '../../src/system/text.ts';
import type { KeyOf } from './same-call.ts';

export interface Departure {
  /** Counted from 1. */
  step: number;
  kind:
    | 'other_tool'
    | 'other_arguments'
    | 'other_result'
    | 'earlier_answer'
    | 'later_answer'
    | 'stopped'
    | 'went_on';
  detail: string;
}

type Difference = Omit<Departure, 'step'>;

/** The first step that differs in what is called or in how a call ends. The model's words may differ freely. */
export function departureOf(recorded: RunState, replayed: RunState, keyOf: KeyOf): Departure | undefined {
  for (let index = 0; index < Math.max(recorded.steps.length, replayed.steps.length); index++) {
    const [before, now] = [recorded.steps[index], replayed.steps[index]];
    const difference: Difference | undefined = !now
      ? {
          kind: 'stopped',
          detail: `it ends before this step: ${(replayed.ended ?? replayed.parked)?.detail}`,
        }
      : !before
        ? { kind: 'went_on', detail: `the recorded run ended before this step: ${recorded.ended?.detail}` }
        : differenceOf(before, now, keyOf);
    if (difference) return { step: index + 1, ...difference };
  }
  return undefined;
}

const toolsOf = (calls: CallState[]): string => tally(calls.map(({ tool }) => tool).toSorted());

const argsOf = ({ args, unparsed }: CallState): string => oneLine(unparsed ?? JSON.stringify(args), 200);

const endOf = ({ result }: CallState): string => result?.fault ?? 'ok';

function differenceOf({ calls: before }: Step, { calls: now }: Step, keyOf: KeyOf): Difference | undefined {
  if (before.length > 0 && now.length === 0)
    return { kind: 'earlier_answer', detail: `it answers, where the recorded run called ${toolsOf(before)}` };
  if (before.length === 0 && now.length > 0)
    return { kind: 'later_answer', detail: `it calls ${toolsOf(now)}, where the recorded run answered` };
  if (toolsOf(before) !== toolsOf(now))
    return { kind: 'other_tool', detail: `it calls ${toolsOf(now)} in place of ${toolsOf(before)}` };

  const left = [...before];
  const pairs = now.map((call) => {
    const at = left.findIndex((other) => keyOf(other) === keyOf(call));
    return { call, twin: at < 0 ? undefined : left.splice(at, 1)[0] };
  });
  for (const { call, twin } of pairs) {
    const other = twin ? undefined : left.find(({ tool }) => tool === call.tool);
    if (other)
      return {
        kind: 'other_arguments',
        detail: `it gives ${call.tool} ${argsOf(call)} in place of ${argsOf(other)}`,
      };
  }
  for (const { call, twin } of pairs)
    if (twin && endOf(twin) !== endOf(call))
      return { kind: 'other_result', detail: `${call.tool} ends ${endOf(call)} in place of ${endOf(twin)}` };
  return undefined;
}
