/**
 * How the room in a model's window is divided among a request's sections. It does not depend on the steps, so what was
 * cut in one request is cut alike in the next.
 */
import type { EventOf, ToolSpec } from '../journal/events.ts';
import type { RunState } from '../journal/run-state.ts';
import { budgetsOf, type Frame, systemOf, toolsShown } from '../journal/view.ts';
import { FRAME_TOKENS, tokensOf, tokensOfTool } from '../models/tokens.ts';
import { sum } from '../system/numbers.ts';
import { eachThatFits } from './cut.ts';
import { memoryText, tokensOfMemory } from './recall.ts';

/** Of the whole room, the most that the prefix's parts are given when a run is prepared. */
export const PREFIX_SHARES = { skills: 0.15, tools: 0.4 };

/** Each of what the sections before it have left. The last five share the steps' room. */
export const SHARES = {
  tools: 0.5,
  memory: 0.2,
  wholeData: 0.7,
  cutData: 0.5,
  thread: 0.4,
  result: 0.3,
  step: 0.45,
  digest: 0.25,
  writes: 0.2,
  recent: 0.25,
};

/** `find_tools` may add to the router's choice until there are this many. After that the least likely make way. */
const MOST_TOOLS = 48;

/** The date, the marks round the data, and a note from the harness. */
const TASK_FRAME_TOKENS = 150;

export interface Layout {
  /** Sorted by name. */
  tools: ToolSpec[];
  /** What cannot be cut: the prefix and the task. */
  fixed: number;
  memory: number;
  data: number;
  thread: number;
  /** For one result, and for all those of one step. */
  result: number;
  step: number;
  /** After a compaction: for the digest, for its list of writes, and for the latest steps, which stay whole. */
  digest: number;
  writes: number;
  recent: number;
}

export function preparedOf({ prepared }: Frame): EventOf<'prepared'> {
  if (!prepared) throw new Error('a run has no request until it is prepared');
  return prepared;
}

export function layoutOf(run: Frame, room: number): Layout {
  const prepared = preparedOf(run);
  const { aids = [] } = prepared;
  const budgets = budgetsOf(run);
  const words =
    FRAME_TOKENS.request + tokensOf(systemOf(prepared)) + TASK_FRAME_TOKENS + tokensOf(run.admitted.task);

  // Only a tool that `find_tools` can bring back may be left out.
  const shown = toolsShown(run);
  const own = run.routed
    ? eachThatFits(shown.slice(0, MOST_TOOLS), (room - words) * SHARES.tools, tokensOfTool)
    : shown;
  const tools = [...own, ...aids.map(({ name, description, input }) => ({ name, description, input }))];
  const fixed = words + sum(tools.map(tokensOfTool));

  let free = Math.max(0, room - fixed);
  const memory = free * SHARES.memory;
  free -= tokensOfMemory(memoryText(prepared.memory, memory));
  const dataSize = Math.min(tokensOf(run.admitted.data ?? ''), budgets.data ?? Number.POSITIVE_INFINITY);
  const data = dataSize <= free * SHARES.wholeData ? dataSize : free * SHARES.cutData;
  free -= data;
  const thread = prepared.thread ? Math.min(budgets.thread, free * SHARES.thread) : 0;
  free = Math.min(free - thread, budgets.steps ?? free);

  return {
    tools: tools.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
    fixed,
    memory,
    data,
    thread,
    result: Math.min(budgets.result, free * SHARES.result),
    step: free * SHARES.step,
    digest: Math.min(budgets.digest, free * SHARES.digest),
    writes: free * SHARES.writes,
    recent: free * SHARES.recent,
  };
}

/** The layout of the request that the model last answered. */
export const lastLayoutOf = (run: RunState): Layout =>
  layoutOf(run, run.steps.at(-1)?.reply.room ?? Number.POSITIVE_INFINITY);
