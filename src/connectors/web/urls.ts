/** Which URLs can be fetched, and how a link is printed so that the harness finds it again. */

const MAX_URL_LENGTH = 4096;

export function parseUrl(text: string, base?: URL): URL | undefined {
  // Encoding a host name that is not ASCII takes quadratic time: a minute, for a link of 3 MB.
  if (text.length > MAX_URL_LENGTH) return undefined;
  return URL.parse(text, base?.href) ?? undefined;
}

/** A string says what is wrong with it. */
export function fetchable(text: string, base?: URL): URL | string {
  const url = parseUrl(text, base);
  if ((url?.href ?? text).length > MAX_URL_LENGTH) return 'is longer than 4,096 characters';
  if (!url || !/^https?:$/.test(url.protocol)) return 'is not a whole http:// or https:// address';
  if (url.username !== '' || url.password !== '') return 'holds a user name or a password';
  return url;
}

export const portOf = (url: URL): number => Number(url.port || (url.protocol === 'https:' ? 443 : 80));

export const holdsAnotherUrl = ({ href }: URL): boolean => /.https?:\/\//i.test(href);

/** The absolute form of a link, if it leads to something that can be fetched. */
export function linkOf(written: string | undefined, base?: URL): string | undefined {
  const target = written?.trim();
  if (!target || target.startsWith('#')) return undefined;
  const url = fetchable(target, base);
  if (typeof url === 'string') return undefined;
  // A relative link inherits a path that the model chose, and a URL tucked into that would pass for one of the page's.
  if (holdsAnotherUrl(url) && !/https?:\/\//i.test(target)) return undefined;
  return url.href;
}

export function markdownLink(text: string, href: string): string {
  if (text === '' || text === href) return `<${href}>`;
  return /[()]/.test(href) ? `[${text}](<${href}>)` : `[${text}](${href})`;
}
