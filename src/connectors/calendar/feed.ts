/** A read-only ICS address. Whoever has the address can read the calendar, so no message quotes it. */

import { interfaceAddresses } from '../../store/endpoint.ts';
import { toolError } from '../../tools/tool.ts';
import type { ConnectorPlace } from '../connector.ts';
import { isPublic } from '../http/addresses.ts';
import { addressesOf, isRedirect, isTransient, networkFault, send } from '../http/wire.ts';
import { bytesOf, textOf } from './dav/http.ts';
import { parseCalendar } from './ical/component.ts';
import { type Export, splitExport } from './ical/export.ts';

const MAX_REDIRECTS = 5;
const MAX_EVENTS = 100_000;

export async function readFeed(
  name: string,
  address: string,
  place: ConnectorPlace,
  signal: AbortSignal,
): Promise<Export> {
  const who = `the address of ${name}`;
  const failure = (what: string): Error =>
    toolError('failed', `The address of ${name} ${what}. Check \`calendar.feeds\` in arnes.yaml.`);
  const named = new URL(address);
  let url: URL | null = named;
  for (let redirects = 0; url && /^https?:$/.test(url.protocol) && redirects <= MAX_REDIRECTS; redirects++) {
    const addresses = await addressesOf(url.hostname, place.resolve, signal).catch(() => {
      signal.throwIfAborted();
      throw toolError('transient', `The host of ${name} could not be looked up.`);
    });
    // The owner chose the first address, and its publisher the others.
    const own = interfaceAddresses();
    if (url.origin !== named.origin && addresses.some((found) => !isPublic(found.address, own)))
      throw failure('redirects to a private address, which is not followed');
    const response = await send({ url, addresses, headers: { accept: 'text/calendar, */*' }, signal }).catch(
      (error: unknown) => {
        throw networkFault(who, error, signal);
      },
    );
    const { statusCode: status = 0, headers } = response;
    if (status === 200) {
      const decode = (bytes: Buffer): string => textOf(bytes, response);
      const split = splitExport(await bytesOf(response, who, signal), MAX_EVENTS);
      if (!split) throw failure(`gives more than ${MAX_EVENTS} events`);
      const text = decode(split.rest);
      const root = parseCalendar(text);
      if (!root) throw failure('gives something other than a calendar');
      if (!/^END:VCALENDAR/im.test(text))
        throw toolError('transient', `The calendar ${name} breaks off before its end.`);
      return { root, pieces: split.pieces, decode };
    }
    response.destroy();
    if (isTransient(status)) throw toolError('transient', `The address of ${name} answered HTTP ${status}.`);
    if (!isRedirect(status)) throw failure(`answered HTTP ${status}`);
    url = URL.parse(headers.location ?? '', url.href);
  }
  throw failure('has a redirect that cannot be followed');
}
