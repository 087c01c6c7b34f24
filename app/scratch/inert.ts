/** Tools that keep their declarations, and do nothing. */
import { RESEARCH } from '../../src/governance/researcher.ts';
import type { RunState } from '../../src/journal/run-state.ts';
import type { Appraisal, Caller } from '../../src/tools/caller.ts';
import type { ToolContext } from '../../src/tools/declaration.ts';
import type { Tool } from '../../src/tools/tool.ts';

/** A call that the executor has let through. */
export interface InertCall {
  tool: Tool;
  /** As its schema made them, with the defaults. */
  args: unknown;
  context: ToolContext;
  run: RunState;
  /** Makes the real call. Only a built-in that changes nothing but the scratch store has it: memory, reminders, `research`… */
  inScratch?: () => unknown;
}

export interface Answers {
  /**
   * Answers each call as a tool would: with text or JSON, which gets the tool's own labels; with a `Reading`, which has
   * labels of its own; or by throwing a `toolError`.
   */
  tools(this: void, call: InertCall): unknown;
  /** In place of a tool's own `assess` or `appraise`. Default: a call is what its tool declares, or a contained one finds. */
  assess?(this: void, call: InertCall): Appraisal | undefined;
}

// Named one by one, so that a new built-in is inert until someone has thought about it.
const CONTAINED = new Set([
  RESEARCH,
  'memory_remember',
  'memory_search',
  'memory_forget',
  'reminder_set',
  'reminder_list',
  'reminder_cancel',
  'fleet_list',
  'fleet_runs',
  'fleet_explain',
  'fleet_read_agent',
  'fleet_pause',
  'fleet_resume',
]);

export const isContained = ({ name, isBuiltIn }: Tool): boolean => isBuiltIn === true && CONTAINED.has(name);

/** A contained tool must have been made for the scratch fleet, since it keeps its workings. */
export function inert(tool: Tool, { tools: answer, assess }: Answers): Tool {
  const callOf = (args: unknown, context: ToolContext, { run }: Caller): InertCall => ({
    tool,
    args,
    context,
    run,
  });
  if (isContained(tool)) {
    const { appraise } = tool;
    return {
      ...tool,
      run: (...given) => answer({ ...callOf(...given), inScratch: () => tool.run(...given) }),
      appraise: appraise && ((...given) => assess?.(callOf(...given)) ?? appraise(...given)),
    };
  }
  const isAssessed = Boolean(tool.assess ?? tool.appraise);
  return {
    ...tool,
    run: (...given) => answer(callOf(...given)),
    assess: undefined,
    appraise: isAssessed ? (...given) => assess?.(callOf(...given)) ?? {} : undefined,
  };
}
