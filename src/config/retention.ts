import { DAY } from './duration.ts';
import { duration, fields } from './fields.ts';

export const retentionSettings = fields({
  runs: duration.refine((ms) => ms >= DAY, 'must be at least 1d').default(90 * DAY),
});
