/** One look-up and one GET, with their faults put into words. */
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { IncomingMessage } from 'node:http';
import { isIP, type LookupFunction } from 'node:net';
import { codeOf } from '../../system/errors.ts';
import { httpRequest } from '../../system/http-request.ts';
import { unlessAborted } from '../../system/timing.ts';
import { toolError } from '../../tools/tool.ts';
import type { Resolver } from '../connector.ts';

const HEADERS = { 'user-agent': 'Mozilla/5.0 (compatible; Arnes)', 'accept-encoding': 'gzip, deflate, br' };

export const OWN_CONNECTION = {
  // The shared agent keeps sockets to addresses that were checked for another request, and may obey proxy variables.
  agent: false,
  autoSelectFamily: true,
  // Node's own 250 ms for each address gives up on a distant host that is merely slow.
  autoSelectFamilyAttemptTimeout: 2500,
};

export interface Get {
  url: URL;
  /** The only ones to connect to. */
  addresses: LookupAddress[];
  headers: Record<string, string>;
  signal: AbortSignal;
}

const system: Resolver = (hostname) => lookup(hostname, { all: true });

export async function addressesOf(
  hostname: string,
  resolve: Resolver | undefined,
  signal: AbortSignal,
): Promise<LookupAddress[]> {
  signal.throwIfAborted();
  const name = hostname.replace(/^\[|\]$/g, '');
  if (isIP(name)) return [{ address: name, family: isIP(name) }];
  const found = await unlessAborted((resolve ?? system)(name), signal).catch((error: unknown) => {
    signal.throwIfAborted();
    if (codeOf(error) === 'ENOTFOUND' || codeOf(error) === 'ENODATA') return [];
    throw toolError('transient', `${name} could not be looked up (${codeOf(error) ?? 'no answer'}).`);
  });
  if (found.length === 0) throw toolError('not_found', `There is no host named ${name}.`);
  return found;
}

/** The caller destroys the response, which closes its socket. */
export function send({ url, addresses, headers, signal }: Get): Promise<IncomingMessage> {
  const checked: LookupFunction = (_name, _options, answer) => setImmediate(answer, null, addresses);
  return httpRequest(url, {
    ...OWN_CONNECTION,
    headers: { ...HEADERS, ...headers },
    lookup: checked,
    maxHeaderSize: 64 * 1024,
    signal,
  });
}

/** Only the code is told: the message of such an error may hold an address, or the names in a certificate. */
export function networkFault(who: string, error: unknown, signal: AbortSignal): unknown {
  if (signal.aborted) return signal.reason;
  const code = codeOf(error) ?? 'closed';
  return /CERT|SIGNATURE|^ERR_(TLS|SSL)_|^EPROTO$/.test(code)
    ? toolError('failed', `No secure connection to ${who} could be made (${code}).`)
    : toolError('transient', `The connection to ${who} failed (${code}).`);
}

export const isTransient = (status: number): boolean => status === 408 || status === 429 || status >= 500;

export const isRedirect = (status = 0): boolean => [301, 302, 303, 307, 308].includes(status);
