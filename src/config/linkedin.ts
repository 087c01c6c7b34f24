import { z } from 'zod';
import { apiUrl, bearerToken } from './api-fields.ts';
import { fields, textLike } from './fields.ts';

export const linkedinSettings = fields({
  token: bearerToken,
  /** Default: the member whose token it is. */
  author: textLike(
    /^urn:li:(person|organization):[\w-]+$/,
    'expected urn:li:person:ID or urn:li:organization:ID',
  ).optional(),
  /** LinkedIn retires each version after about a year. */
  version: z.coerce
    .string()
    .meta({ anyOf: [{ type: 'integer' }] })
    .pipe(textLike(/^20\d\d(0[1-9]|1[0-2])$/, 'expected a year and a month, such as 202611'))
    .default('202611'),
  baseUrl: apiUrl.default('https://api.linkedin.com'),
});

export type LinkedinSettings = z.output<typeof linkedinSettings>;
