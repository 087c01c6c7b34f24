/** What a run's model is shown, as its journal has it. */
import { DEFAULT_BUDGETS } from '../config/budgets.ts';
import type { Aid, EarlierTurn, EventOf, ToolSpec } from './events.ts';
import type { RunState } from './run-state.ts';

/** What of a run stays the same from step to step, but for `find_tools`. */
export type Frame = Pick<RunState, 'admitted' | 'prepared' | 'routed' | 'found'>;

/** How many of the run's first steps a digest stands for. */
export const compactedStepsOf = ({ compactions }: RunState): number => compactions.at(-1)?.step ?? 0;

/** The agent's tools that the model has been shown, best first. The harness's own aids are not among them. */
export function toolsShown({ prepared, routed, found }: Frame): ToolSpec[] {
  const tools = [...found, ...(routed ?? prepared ?? { tools: [] }).tools];
  return [...new Map(tools.map((tool) => [tool.name, tool])).values()];
}

/** A run that is not yet prepared, or was prepared in an older format, has the defaults. */
export const budgetsOf = ({ prepared }: Frame): NonNullable<EventOf<'prepared'>['budgets']> =>
  prepared?.budgets ?? DEFAULT_BUDGETS;

export const systemOf = ({ system, skills }: EventOf<'prepared'>): string =>
  skills ? `${system}\n\n${skills}` : system;

/** What this run calls one of the harness's aids, if it has it. */
export const aidName = ({ prepared }: Frame, wanted: Aid): string | undefined =>
  prepared?.aids?.find(({ aid }) => aid === wanted)?.name;

export function earlierTurnsOf({ prepared }: RunState): EarlierTurn[] {
  const { opening, turns = [] } = prepared?.thread ?? {};
  return opening ? [opening, ...turns] : turns;
}
