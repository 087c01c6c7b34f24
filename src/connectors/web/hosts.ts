/** What the settings under `web` say of one URL. */
import type { WebSettings } from '../../config/web.ts';
import { type Redact, redactor } from '../../security/redact.ts';
import { portOf } from './urls.ts';

const NOT_SECRET = /^(accept(-.*)?|user-agent|content-type|cache-control|referer|origin)$/i;

const portIn = (host: string): string | undefined => /:(\d+)$/.exec(host)?.[1];
const nameOf = ({ hostname }: URL): string => hostname.replace(/\.$/, '');

function matches(host: string, url: URL): boolean {
  const isSameName = nameOf(new URL(`http://${host}`)) === nameOf(url);
  return isSameName && Number(portIn(host) ?? portOf(url)) === portOf(url);
}

export const isPublishable = (url: URL, { publishable }: WebSettings): boolean =>
  publishable.some((host) => matches(host, url));

/** The model picks the scheme, so a key crosses the internet in the clear only to a port that the owner wrote down. */
export function headersFor(url: URL, isPrivate: boolean, { headers }: WebSettings): Record<string, string> {
  const isExposed = url.protocol === 'http:' && !isPrivate;
  const given = Object.entries(headers)
    .filter(([host]) => matches(host, url))
    .filter(([host]) => !isExposed || (portIn(host) ?? '443') !== '443')
    .toSorted(([a], [b]) => a.length - b.length)
    .flatMap(([, some]) => Object.entries(some));
  return Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), value]));
}

/** A host may repeat what it was sent, and a value written straight into the settings is no secret to the harness. */
export function headerRedactor(sent: Record<string, string>): Redact {
  const values = Object.entries(sent)
    .filter(([name]) => !NOT_SECRET.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic|Token) +/i, ''));
  return redactor(new Set(values));
}
