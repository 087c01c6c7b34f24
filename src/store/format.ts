import type { z } from 'zod';
import { Obstacle, propertyOf } from '../system/errors.ts';

/** The version of everything that Arnés stores. Each record and file carries it as `v`. */
export const FORMAT = 8;

export function refuseNewer(version: unknown, what: string): void {
  if (Number(version) > FORMAT) {
    throw new Obstacle(
      `${what} is in format ${Number(version)}, and this version of Arnés reads up to ${FORMAT}. ` +
        'It was left untouched; upgrade Arnés.',
    );
  }
}

/** One record, as JSON with its `v`. */
export function parseStored<Value>(schema: z.ZodType<Value>, json: string, what: string): Value {
  const stored: unknown = JSON.parse(json);
  refuseNewer(propertyOf(stored, 'v'), what);
  return schema.parse(stored);
}
