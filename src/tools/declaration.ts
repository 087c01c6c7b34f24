import type { z } from 'zod';
import type { JsonSchema } from '../config/json-schema.ts';
import type { Reach, Risk, Route } from '../config/words.ts';

export interface ToolContext {
  /** Aborts when the call's time or its run's is up, when the owner halts or cancels, or when its worker is stopping. */
  signal: AbortSignal;
  agent: string;
  runId: string;
  /** Unique in the fleet and the same after a resume, so it serves as an idempotency key. */
  callId: string;
  /** A value from the home's `.env`, or else the environment. Throws if there is none. */
  secret: (name: string) => string;
  /** Reports how far the work has come, as a figure that grows. One that stands still from call to call means a stall. */
  progress: (figure: number) => void;
}

/** What one call's arguments make of it. It can only raise what the tool declares. */
export interface Assessment {
  risk?: Risk;
  reach?: Reach;
  /** URLs, hosts and mail addresses. Default: those in the arguments. */
  destinations?: string[];
}

export type { JsonSchema };

type ArgsOf<Input> = Input extends z.core.$ZodType ? z.output<Input> : Record<string, unknown>;

export interface ToolDeclaration<Input extends z.core.$ZodType | JsonSchema = z.core.$ZodType | JsonSchema> {
  name: string;
  /** The model's whole interface to the tool. Say also what it does not do. */
  description: string;
  /** A zod schema, or a JSON Schema, of an object. */
  input: Input;
  /** `green` reads, `yellow` writes reversibly, `red` is irreversible or public. */
  risk: Risk;
  /** Such as `30s`. */
  timeout: string;
  /** Returns text or JSON, or throws. An error's `kind` may be `transient`, `invalid`, `not_found` or `failed`. */
  run(args: ArgsOf<Input>, context: ToolContext): unknown;
  /** Doing it twice is harmless. Default: true if green. */
  retryable?: boolean;
  /** Where it may be called. Default: everywhere, or if red only `interactive`. */
  routes?: Route[];
  /** Nobody but the owner can write its output. */
  trusted?: boolean;
  /** False if someone else wrote its description or its schema. A run that has it is then untrusted. */
  trustedDescription?: boolean;
  /** Its output may go into public text. */
  publishable?: boolean;
  /** `outside`: its arguments go to a host or person that the model picks. `public`: to an audience. */
  reach?: Reach;
  /** Asking again for the same answer is its normal use. */
  poll?: boolean;
  /** The values that each named argument may have, with `*` for any text. Any other makes the call red. */
  only?: Record<string, (string | number | boolean)[]>;
  /** A throw means red. */
  assess?(
    args: ArgsOf<Input>,
    context: ToolContext,
  ): Assessment | undefined | Promise<Assessment | undefined>;
}

/** Gives a declaration its types. A plain object works as well. */
export const defineTool = <Input extends z.core.$ZodType | JsonSchema>(
  tool: ToolDeclaration<Input>,
): ToolDeclaration<Input> => tool;
