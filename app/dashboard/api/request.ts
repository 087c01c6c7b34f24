/** How the JSON routes read what they are sent. */
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import { UsageError } from '../../../src/system/errors.ts';
import { parseJson, shorten } from '../../../src/system/text.ts';

/** Where the owner is, for the journal and the audit log. */
export const BY = 'dashboard';

export function wholeNumber(most: number) {
  const error = `expected a whole number from 1 to ${most}`;
  return z.coerce.number({ error }).int({ error }).min(1, { error }).max(most, { error });
}

export const agentName = z.string().max(256).normalize();

export const queryOf = <Value>(c: Context, schema: z.ZodType<Value>): Value =>
  parsed(schema, c.req.query(), 'query');

/** No body counts as an empty object. */
export async function bodyOf<Value>(c: Context, schema: z.ZodType<Value>): Promise<Value> {
  const body = parseJson((await c.req.text()) || '{}');
  if (body === undefined) throw new UsageError('The body is not JSON.');
  return parsed(schema, body, 'body');
}

/** For looking up what a path names. A name or an id that means no one thing is then a 404. */
export async function found<Value>(lookUp: () => Value | Promise<Value>): Promise<Value> {
  try {
    return await lookUp();
  } catch (error) {
    throw error instanceof UsageError ? new HTTPException(404, { message: error.message }) : error;
  }
}

function parsed<Value>(schema: z.ZodType<Value>, given: unknown, part: string): Value {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `${[part, ...path].join('.')}: ${message}`);
  throw new UsageError(shorten(faults.join('; '), 500));
}
