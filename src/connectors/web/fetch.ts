/** `web_fetch`: from a URL to a result or a failure. */
import { oneLine } from '../../system/text.ts';
import { Reading } from '../../tools/caller.ts';
import { toolError } from '../../tools/tool.ts';
import { readBody } from '../http/body.ts';
import { isTransient } from '../http/wire.ts';
import { isBinaryType, mediaTypeOf, notText, readContent } from './content.ts';
import { type Arrival, follow } from './follow.ts';
import { headerRedactor } from './hosts.ts';
import type { Visit } from './place.ts';
import { fetchable, holdsAnotherUrl } from './urls.ts';

const MAX_COMPLAINT_BYTES = 64_000;
const MAX_QUOTE = 300;

export async function fetchPage(given: string, visit: Visit): Promise<string | Reading> {
  const first = fetchable(given);
  if (typeof first === 'string') throw toolError('invalid', `The URL ${first}.`);
  const arrival = await follow(first, visit);
  const { url, response, isPrivate } = arrival;
  try {
    if ((response.statusCode ?? 0) >= 300) throw await failureOf(arrival, visit);
    // What a result holds counts as a link, so the model's own URL is not repeated, nor one tucked into it.
    const moved = url.href === first.href || holdsAnotherUrl(url) ? '' : `Redirected to <${url.href}>\n\n`;
    const text = headerRedactor(arrival.sent)(moved) + (await textOf(arrival, visit));
    return isPrivate ? new Reading(text, ['untrusted', 'private']) : text;
  } finally {
    response.destroy();
  }
}

async function textOf(
  { url, response, sent }: Arrival,
  { place, signal }: Visit,
  limit?: number,
): Promise<string> {
  const contentType = response.headers['content-type'] ?? '';
  const type = mediaTypeOf(contentType);
  if (isBinaryType(type)) return notText(type);
  const body = await readBody(response, url.host, signal, limit);
  const text = await readContent(body, contentType, url, signal);
  return headerRedactor(sent)(place.redact(text));
}

async function failureOf(arrival: Arrival, visit: Visit): Promise<Error> {
  const { statusCode: status = 0, headers } = arrival.response;
  const answered = `${arrival.url.host} answered HTTP ${status}.`;
  if (isTransient(status)) return toolError('transient', answered);
  if (status < 400) return toolError('failed', answered);
  // An API says what was wrong with the request. An error page only repeats its status, among menus.
  const explains = /json$|^text\/plain$/.test(mediaTypeOf(headers['content-type'] ?? ''));
  // A failure is never labelled private, so a private host's words stay out of it.
  if (arrival.isPrivate || !explains) return toolError('not_found', answered);
  const said = await textOf(arrival, visit, MAX_COMPLAINT_BYTES).catch(() => '');
  return toolError('not_found', `${answered} ${oneLine(said, MAX_QUOTE)}`.trim());
}
