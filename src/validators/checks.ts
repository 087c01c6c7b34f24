/** The checks of an answer that need neither a model nor a program. */
import { runInNewContext } from 'node:vm';
import { Validator } from '@cfworker/json-schema';
import { type Check, compilePattern } from '../config/checks.ts';
import type { JsonSchema } from '../config/json-schema.ts';
import { messageOf } from '../system/errors.ts';
import { oneLine, parseJson } from '../system/text.ts';
import { listErrors } from '../tools/input.ts';

/** A pattern can take for ever on the wrong text, and that would stop every run of the process. */
const MOST_MS = 1000;

const UNFENCED = 'with no code fence and no words round it';

/** What is wrong with the answer, as a clause that begins with "it". */
export function flawIn(
  answer: string,
  { pattern, schema }: Pick<Check, 'pattern' | 'schema'>,
): string | undefined {
  if (pattern === undefined && !schema) return undefined;
  let flaw: string | undefined;
  const look = (): void => {
    if (pattern !== undefined && !compilePattern(pattern).test(answer))
      flaw = `it does not match the pattern \`${pattern}\``;
    else if (schema) flaw = flawAsJson(answer, schema);
  };
  try {
    runInNewContext('look()', { look }, { timeout: MOST_MS });
    return flaw;
  } catch (error) {
    return `it could not be held against its ${pattern === undefined ? 'schema' : 'pattern'}: ${oneLine(messageOf(error), 200)}`;
  }
}

function flawAsJson(answer: string, schema: JsonSchema): string | undefined {
  const value = parseJson(answer);
  if (value === undefined) return `it is not JSON alone, ${UNFENCED}`;
  const { valid, errors } = new Validator(structuredClone(schema), '2020-12', false).validate(value);
  return valid
    ? undefined
    : `it does not fit its schema: ${oneLine(listErrors(errors, 'is not allowed'), 1000)}`;
}
