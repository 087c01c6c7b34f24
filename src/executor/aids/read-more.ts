import { z } from 'zod';
import { lastLayoutOf } from '../../context/layout.ts';
import { DATA_ID, pageOf } from '../../context/paging.ts';
import { labelsOf } from '../../journal/labels.ts';
import { allCalls } from '../../journal/run-state.ts';
import { aidName } from '../../journal/view.ts';
import { Reading } from '../../tools/caller.ts';
import { noteOfDropped } from '../../tools/dropped.ts';
import { toolError } from '../../tools/tool.ts';
import { defineAid } from './aid.ts';

export const readMore = defineAid({
  description:
    'Read more of a text that was cut, by the id that its note gives. Does NOT call any tool again.',
  input: z.object({
    id: z.string(),
    offset: z.number().min(0).default(0).describe('In characters'),
    find: z.string().max(1000).optional().describe('Skip to where this text next stands'),
  }),
  run({ id, offset, find }, { lease: { run } }) {
    const { result } = allCalls(run).find((call) => call.id === id) ?? {};
    const text = id === DATA_ID ? run.admitted.data : result?.text;
    if (text === undefined) throw toolError('not_found', 'Nothing in this run has that id.');
    const whole = { id, text, pager: aidName(run, 'read_more') };
    const page = pageOf(whole, { offset: Math.floor(offset), find }, lastLayoutOf(run).result);
    if (page !== undefined) return new Reading(page, result ? [...labelsOf(result)] : ['untrusted']);
    const what = find ? 'That text does not stand there' : 'There is nothing';
    throw toolError(
      'not_found',
      `${what} from offset ${offset} on. It has ${text.length} characters. ${noteOfDropped(text) ?? ''}`.trim(),
    );
  },
});
