/** The tools that come with Arnés. */
import type { z } from 'zod';
import type { Agent } from '../config/agent.ts';
import { parseDuration } from '../config/duration.ts';
import type { Locate, Parsed } from '../config/problems.ts';
import type { Settings } from '../config/settings.ts';
import type { Appraisal, Caller, Outlet } from './caller.ts';
import type { ToolContext, ToolDeclaration } from './declaration.ts';
import { fromZod } from './input.ts';
import { completeTool, type Tool } from './tool.ts';

export interface BuiltIn<Input extends z.ZodObject = z.ZodObject>
  extends Pick<
      ToolDeclaration<Input>,
      | 'name'
      | 'description'
      | 'risk'
      | 'timeout'
      | 'retryable'
      | 'trusted'
      | 'publishable'
      | 'reach'
      | 'routes'
    >,
    Pick<Tool, 'labelsFor' | 'givesLinks' | 'dependency' | 'service' | 'whyUnavailable'> {
  input: Input;
  /** Whether this agent's calls can reach outside. */
  hasOutlet?(agent: Agent): boolean;
  /** Asked only if they can. */
  outlet?(args: z.output<Input>, agent: Agent): Outlet;
  appraise?(
    this: void,
    args: z.output<Input>,
    context: ToolContext,
    caller: Caller,
  ): Appraisal | Promise<Appraisal>;
  run(args: z.output<Input>, context: ToolContext, caller: Caller): unknown;
}

export const defineBuiltIn = <Input extends z.ZodObject>(tool: BuiltIn<Input>): BuiltIn<Input> => tool;

export function builtInTool(
  builtIn: BuiltIn,
  given: Settings['builtIns'][string],
  locate: Locate,
): Parsed<Tool> {
  const {
    trusted = false,
    publishable = false,
    labelsFor,
    givesLinks,
    dependency,
    service,
    whyUnavailable,
    appraise,
  } = builtIn;
  const timeout = given.timeout ?? parseDuration(builtIn.timeout);
  if (!timeout) throw new Error(`the timeout of ${builtIn.name} is no duration: ${builtIn.timeout}`);
  const typed = (args: unknown) => args as Record<string, unknown>;
  return completeTool({ ...builtIn, ...given, timeout, trusted, publishable, poll: false }, locate, {
    run: (args, context, caller) => builtIn.run(typed(args), context, caller),
    hasOutlet: (agent) => builtIn.hasOutlet?.(agent) ?? false,
    outlet: (args, agent) =>
      builtIn.hasOutlet?.(agent) ? (builtIn.outlet?.(typed(args), agent) ?? {}) : undefined,
    appraise: appraise && ((args, context, caller) => appraise(typed(args), context, caller)),
    input: fromZod(builtIn.input),
    isBuiltIn: true,
    service,
    labelsFor,
    givesLinks,
    dependency,
    whyUnavailable,
  });
}
