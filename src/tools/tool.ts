import { z } from 'zod';
import type { Agent } from '../config/agent.ts';
import { fields, toolFields, validate } from '../config/fields.ts';
import { failure, type Locate, type Parsed } from '../config/problems.ts';
import { unknown } from '../config/suggest.ts';
import { type Label, type Reach, type Risk, ROUTES, type Route } from '../config/words.ts';
import type { Appraisal, Caller, Outlet } from './caller.ts';
import type { ToolContext } from './declaration.ts';
import { compileInput, type Input } from './input.ts';

type Handler = (args: unknown, context: ToolContext) => unknown;

/** What the harness itself knows of a tool, beyond what can be declared. */
interface Workings {
  isBuiltIn?: boolean;
  /** An input that is known to be sound, and so need not be compiled at the start. */
  input?: Input;
  run(args: unknown, context: ToolContext, caller: Caller): unknown;
  /** An `assess` that asks the tool's own service. If it throws, the call fails with that error, and nothing is done. */
  appraise?(this: void, args: unknown, context: ToolContext, caller: Caller): Appraisal | Promise<Appraisal>;
  /** The breaker that it shares with the other tools of its connector or server, such as `connector:mail`. */
  service?: string;
  /** Whether some of this agent's calls reach outside, though the tool's `reach` does not say so. */
  hasOutlet?(agent: Agent): boolean;
  /** Undefined for a call that stays inside. */
  outlet?(args: unknown, agent: Agent): Outlet | undefined;
  /** For a tool that labels each result itself: the labels that it can give this agent. */
  labelsFor?(this: void, agent: Agent): Label[];
  /** Its results are pages, feeds or search results, whose links may be followed. */
  givesLinks?: boolean;
  /** What fails, and is closed or left alone, in place of the whole tool: a host, say. The arguments are unchecked. */
  dependency?(this: void, args: Record<string, unknown>, agent: string): string;
  /** Why it cannot work in this home or on this machine, and what would mend that. */
  whyUnavailable?(this: void): string | undefined;
  /** Where its relative paths begin, if not in the agent's workspace. */
  folder?: string;
  /** What decides its effect besides its declared fields, such as its code. An approval is bound to it. */
  essence?: string;
}

/** A declaration that has been checked, with its defaults filled in. */
export interface Tool extends Workings {
  name: string;
  description: string;
  input: Input;
  risk: Risk;
  timeoutMs: number;
  retryable: boolean;
  routes: readonly Route[];
  /** Its `routes` names the queued route, so a red call there waits for approval. */
  asksWhenQueued: boolean;
  trusted: boolean;
  trustedDescription: boolean;
  publishable: boolean;
  reach: Reach;
  /** Its `reach` was written down, and is not just the default. */
  declaresReach: boolean;
  poll: boolean;
  only?: Record<string, (string | number | boolean)[]>;
  assess?: Handler;
}

/** Every tool of the home, by name. */
export type Registry = ReadonlyMap<string, Tool>;

const handler = z.custom<Handler>((value) => typeof value === 'function', 'required; expected a function');

const declaration = fields({
  ...toolFields,
  name: z.string(),
  input: z.unknown().optional(),
  trustedDescription: z.boolean().optional(),
  run: handler,
  assess: handler.optional(),
});

/** `source` is the text of the file that declares it. */
export function declareTool(declared: unknown, locate: Locate, source = ''): Parsed<Tool> {
  const parsed = validate(declaration, declared, locate);
  if (!parsed.ok) return parsed;
  const { run, assess } = parsed.value;
  return completeTool({ ...parsed.value, assess: assess?.bind(declared) }, locate, {
    run: (args, context) => run.call(declared, args, context),
    essence: source,
  });
}

/** Applies the rules and defaults that hold for a tool wherever it was declared. */
export function completeTool(
  given: Omit<z.output<typeof declaration>, 'run'>,
  locate: Locate,
  workings: Workings,
): Parsed<Tool> {
  const {
    name,
    description,
    trusted,
    trustedDescription = true,
    publishable,
    poll,
    only,
    assess,
    reach = 'none',
  } = given;
  const risk = reach === 'public' ? 'red' : given.risk;
  const routes = given.routes ?? (risk === 'red' ? ['interactive'] : ROUTES);
  const input = workings.input ?? compileInput(given.input);

  if (!/^[A-Za-z_][\w-]{0,63}$/.test(name)) {
    return failure(
      locate(['name'], 'providers take up to 64 ASCII letters, digits, _ and -, with no digit or - first'),
    );
  }
  if (typeof input === 'string') return failure(locate(['input'], input));
  if (risk === 'red' && routes.includes('scheduled')) {
    const what = reach === 'public' ? 'a public tool is red, and a red tool' : 'a red tool';
    return failure(locate(['routes'], `${what} never runs on a schedule; remove "scheduled"`));
  }
  const known = only ? Object.keys(input.schema.properties ?? {}) : [];
  const stranger = Object.keys(only ?? {}).find((key) => known.length > 0 && !known.includes(key));
  if (stranger !== undefined)
    return failure(locate(['only', stranger], unknown('argument', stranger, known)));
  const retryable = given.retryable ?? risk === 'green';
  const traits = { trusted, trustedDescription, publishable, reach, poll, only };
  return {
    ok: true,
    value: {
      name,
      description,
      input,
      risk,
      timeoutMs: given.timeout,
      retryable,
      routes,
      asksWhenQueued: given.routes?.includes('queued') ?? false,
      declaresReach: given.reach !== undefined,
      ...traits,
      ...workings,
      assess,
    },
  };
}

/** An error of a given kind, as the owner's tools may throw too. */
export const toolError = (kind: 'transient' | 'invalid' | 'not_found' | 'failed', message: string): Error =>
  Object.assign(new Error(message), { kind });

/** The work was ended from outside, so how far it got is not known. */
export class CutOff extends Error {
  readonly kind = 'failed';
}
