/** Makes a request and follows its redirects, with every rule applied again at each. */
import type { IncomingMessage } from 'node:http';
import { Forbidden } from '../../tools/caller.ts';
import { toolError } from '../../tools/tool.ts';
import { isRedirect, networkFault, send } from '../http/wire.ts';
import { admit, howToAllow } from './gate.ts';
import { headersFor, isPublishable } from './hosts.ts';
import type { Visit } from './place.ts';
import { fetchable } from './urls.ts';

const MAX_REDIRECTS = 10;
const ACCEPT = 'text/html, application/xhtml+xml, application/json;q=0.9, application/xml;q=0.9, */*;q=0.8';

export interface Arrival {
  url: URL;
  response: IncomingMessage;
  /** Some request on the way had the owner's headers or went to a private address. */
  isPrivate: boolean;
  /** The owner's headers that were sent on the way. */
  sent: Record<string, string>;
}

export async function follow(first: URL, visit: Visit): Promise<Arrival> {
  const { place, caller, signal } = visit;
  const { web } = place.settings;
  let url = first;
  let isPrivate = false;
  let hasStrayed = false;
  const sent = {};
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const admitted = await admit(url, visit);
    const given = hasStrayed ? {} : headersFor(url, admitted.isPrivate, web);
    Object.assign(sent, given);
    const isPrivileged = admitted.isPrivate || Object.keys(given).length > 0;
    isPrivate ||= isPrivileged && !isPublishable(url, web);

    const get = { url, addresses: admitted.addresses, headers: { accept: ACCEPT, ...given }, signal };
    const response = await (place.send ?? send)(get).catch((error: unknown) => {
      throw networkFault(get.url.host, error, signal);
    });
    const { location } = response.headers;
    if (!isRedirect(response.statusCode) || !location) return { url, response, isPrivate, sent };
    response.destroy();

    // Node reads a header as Latin-1, and servers write this one in UTF-8.
    const next = fetchable(Buffer.from(location, 'latin1').toString(), url);
    if (typeof next === 'string') throw toolError('failed', `${url.host} redirects to a URL that ${next}.`);
    if (!caller.mayRedirect(first, next))
      throw new Forbidden(
        `${url.host} redirects to ${next.host}, where this run may not go. ${howToAllow(next, caller)}`,
      );
    hasStrayed ||= next.host !== url.host;
    hasStrayed ||= url.protocol === 'https:' && next.protocol === 'http:';
    url = next;
  }
  throw toolError('failed', `${first.host} redirects more than ${MAX_REDIRECTS} times.`);
}
