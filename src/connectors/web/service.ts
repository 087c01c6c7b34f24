/** One question to a search service. The owner chose its address, so the address rules do not apply. */

import { parseJson } from '../../system/text.ts';
import { withDeadline } from '../../system/timing.ts';
import { toolError } from '../../tools/tool.ts';
import { readBody } from '../http/body.ts';
import { addressesOf, isTransient, networkFault, send } from '../http/wire.ts';
import type { WebPlace } from './place.ts';

/** Half of the tool's time, so that there is some left to ask another service. */
const PATIENCE_MS = 14_000;

export interface Question {
  /** Messages use this and never the address, which may be a secret. */
  service: string;
  url: URL;
  headers?: Record<string, string>;
}

export type Ask = (question: Question) => Promise<{ status: number; json: unknown }>;

/** A result as its service gave it. The title and the extract are HTML. */
export interface Found {
  title: string;
  url: string;
  date: string;
  extract: string;
}

/** Follows no redirect: that would take the query, or a key, to a place that the owner did not choose. */
export const asker =
  (place: WebPlace, outer: AbortSignal): Ask =>
  ({ service, url, headers }) => {
    const late = toolError('transient', `${service} did not answer in ${PATIENCE_MS / 1000} seconds.`);
    return withDeadline({ ms: PATIENCE_MS, late, outer }, async (signal) => {
      const addresses = await addressesOf(url.hostname, place.resolve, signal).catch(() => {
        signal.throwIfAborted();
        throw toolError('transient', `The host of ${service} could not be looked up.`);
      });
      const get = { url, addresses, headers: { accept: 'application/json', ...headers }, signal };
      const response = await (place.send ?? send)(get).catch((error: unknown) => {
        throw networkFault(service, error, signal);
      });
      const { bytes } = await readBody(response, service, signal);
      return { status: response.statusCode ?? 0, json: parseJson(bytes.toString()) };
    });
  };

/** `base` may end in `path` already, and keeps its own parameters. */
export function endpoint(
  base: string,
  path: string,
  parameters: Record<string, string | number | undefined>,
): URL {
  const url = new URL(base);
  const given = url.pathname.replace(/\/$/, '');
  url.pathname = given.endsWith(path) ? given : given + path;
  for (const [name, value] of Object.entries(parameters))
    if (value !== undefined) url.searchParams.set(name, String(value));
  return url;
}

/** For a reply that holds no results. It is not quoted, since it may repeat the query. */
export function unexpected(service: string, status: number, setting: string): Error {
  if (isTransient(status)) return toolError('transient', `${service} answered HTTP ${status}.`);
  const what =
    status < 300
      ? 'something other than results'
      : status < 400
        ? 'a redirect, which is not followed'
        : `HTTP ${status}`;
  return toolError(
    'failed',
    `${service} answered with ${what}. Check \`web.search.${setting}\` in arnes.yaml.`,
  );
}
