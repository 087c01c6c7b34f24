import { z } from 'zod';
import { fields, toolFields, validate } from '../config/fields.ts';
import { failure, type Locate, type Parsed } from '../config/problems.ts';
import { type Reach, type Risk, ROUTES, type Route } from '../config/words.ts';
import type { ToolContext } from './declaration.ts';
import { compileInput, type Input } from './input.ts';

type Handler = (args: unknown, context: ToolContext) => unknown;

/** A declaration that has been checked, with its defaults filled in. */
export interface Tool {
  name: string;
  description: string;
  input: Input;
  risk: Risk;
  timeoutMs: number;
  retryable: boolean;
  routes: readonly Route[];
  trusted: boolean;
  publishable: boolean;
  reach: Reach;
  poll: boolean;
  run: Handler;
  assess?: Handler;
}

/** Every tool of the home, by name. */
export type Registry = ReadonlyMap<string, Tool>;

const handler = z.custom<Handler>((value) => typeof value === 'function', 'required; expected a function');

const declaration = fields({
  ...toolFields,
  name: z.string(),
  input: z.unknown().optional(),
  run: handler,
  assess: handler.optional(),
});

export function declareTool(declared: unknown, locate: Locate): Parsed<Tool> {
  const parsed = validate(declaration, declared, locate);
  if (!parsed.ok) return parsed;
  const { run, assess } = parsed.value;
  return completeTool({ ...parsed.value, run: run.bind(declared), assess: assess?.bind(declared) }, locate);
}

/** Applies the rules and defaults that hold for a tool wherever it was declared. */
export function completeTool(given: z.output<typeof declaration>, locate: Locate): Parsed<Tool> {
  const { name, description, trusted, publishable, poll, run, assess, reach = 'none' } = given;
  const risk = reach === 'public' ? 'red' : given.risk;
  const routes = given.routes ?? (risk === 'red' ? ['interactive'] : ROUTES);
  const input = compileInput(given.input);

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
  const retryable = given.retryable ?? risk === 'green';
  const traits = { trusted, publishable, reach, poll };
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
      ...traits,
      run,
      assess,
    },
  };
}

/** An error of a given kind, as the owner's tools may throw too. */
export const toolError = (kind: 'invalid' | 'not_found' | 'failed', message: string): Error =>
  Object.assign(new Error(message), { kind });

/** The work was ended from outside, so how far it got is not known. */
export class CutOff extends Error {
  readonly kind = 'failed';
}
