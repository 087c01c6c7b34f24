/** A page as a watch reads it: by the rules of `web_fetch`, but what is no text is a failure, since it would never seem to change. */
import { type Caller, Reading } from '../../tools/caller.ts';
import type { ToolContext } from '../../tools/declaration.ts';
import { toolError } from '../../tools/tool.ts';
import type { WebPlace } from './place.ts';

export const pageReader =
  (place: WebPlace) =>
  async (url: string, { signal }: ToolContext, caller: Caller): Promise<Reading> => {
    const [{ fetchPage }, { typeInPlaceOfText }] = await Promise.all([
      import('./fetch.ts'),
      import('./content.ts'),
    ]);
    const page = await fetchPage(url, { place, caller, signal });
    const reading = page instanceof Reading ? page : new Reading(page, ['untrusted']);
    const type = typeInPlaceOfText(reading.text);
    if (type === undefined) return reading;
    throw toolError(
      'failed',
      `it is a file of type ${type}, and not text; watch a command that prints its checksum`,
    );
  };
