import { z } from 'zod';
import { DAY, parseDuration } from './duration.ts';
import { fields } from './fields.ts';
import { MB, parseSize, SIZE_HINT } from './size.ts';

const measure = (parse: (text: string) => number | undefined, hint: string) =>
  z.string(hint).transform((text, context) => {
    const amount = parse(text);
    if (amount === undefined) context.addIssue({ code: 'custom', message: hint });
    return amount ?? z.NEVER;
  });

/** In milliseconds. */
const age = measure(
  (text) => (/^forever$/i.test(text.trim()) ? Infinity : parseDuration(text)),
  'expected a duration such as 90d, or forever',
).refine((ms) => ms >= DAY, 'must be at least 1d');

export const retentionSettings = fields({
  runs: age.default(90 * DAY),
  audit: age.default(Infinity),
  /** In bytes. Without it, the floor follows from the disk's size. */
  diskFloor: measure(parseSize, SIZE_HINT)
    .refine((bytes) => bytes >= MB, 'must be at least 1MB')
    .optional(),
});

export type Retention = z.output<typeof retentionSettings>;
