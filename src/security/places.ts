/** The URLs, hosts and mail addresses that stand in a text. */
import { domainToASCII } from 'node:url';

const LABEL = String.raw`[\p{L}\p{N}][\p{L}\p{N}-]{0,62}`;
const HOST = String.raw`(?:(?:${LABEL}\.){1,10}(?:xn--[a-z\d-]{2,59}|\p{L}{2,24})|\d{1,3}(?:\.\d{1,3}){3}|localhost)`;

const URLS = /\b[a-z][a-z\d+]{1,15}:\/\/[^\s<>"`]+/gi;
const ADDRESSES = new RegExp(String.raw`[\p{L}\p{N}_.%+-]{1,64}@${HOST}(?![\p{L}\p{N}-])`, 'giu');
const BARE_HOST = String.raw`(?<![\p{L}\p{N}_./-])${HOST}(?::\d{1,5})?(?![\p{L}\p{N}_-])`;
const HOSTS = new RegExp(BARE_HOST, 'giu');
const PAGES = new RegExp(String.raw`${BARE_HOST}[/?][^\s<>"]+`, 'giu');

/** A word that ends so is a file's name. Those of the second kind also end real domains, which anyone can buy. */
const FILE =
  /\.(txt|pdf|json|csv|tsv|html?|xml|ya?ml|toml|png|jpe?g|gif|svg|webp|mp[34]|docx?|xlsx?|pptx?|m?[jt]s|log|ics|eml|gz|tar|conf|ini|env|sql)$/i;
const FILE_OR_DOMAIN = /(?<!\.(?:com|org|net|gov|edu))\.(md|sh|py|rs|pl|pm|ps|so|cc|tf|zip|mov|java)$/i;

interface Places {
  urls: string[];
  addresses: string[];
  hosts: string[];
  /** URLs that are written with no scheme. Their hosts are among `hosts` too. */
  pages: string[];
}

/** Without the punctuation of the sentence round it. */
function trimmed(url: string): string {
  let end = url.length;
  let unopened = url.split(')').length - url.split('(').length;
  while (/[.,;:!?'*\]}]/.test(url.charAt(end - 1)) || (url.charAt(end - 1) === ')' && unopened-- > 0)) end--;
  return url.slice(0, end);
}

export const urlsIn = (text: string): string[] => (text.match(URLS) ?? []).map(trimmed);

const hostPartOf = (place: string): string => place.replace(/[/?].*/, '');

function placesIn(text: string): Places {
  const rest = text.replace(URLS, ' ');
  const words = rest.replace(ADDRESSES, ' ');
  const isHost = (place: string): boolean => !FILE.test(hostPartOf(place));
  return {
    urls: urlsIn(text),
    addresses: rest.match(ADDRESSES) ?? [],
    hosts: (words.match(HOSTS) ?? []).filter(isHost),
    pages: (words.match(PAGES) ?? []).map(trimmed).filter((page) => isHost(page) && /[/?]/.test(page)),
  };
}

/** In prose a URL also ends at a quotation mark, at the `](` of a link, and where the next of a list begins. */
export const asProse = (text: string): string => text.replace(/[«»“”‘’]|\]\(|[,;](?=https?:)/g, ' ');

/** What the owner names by writing this text. In doubt, a word names nothing. */
export function namesIn(text: string): string[] {
  const { urls, addresses, hosts, pages } = placesIn(asProse(text));
  return [
    ...urls,
    ...addresses,
    ...[...hosts, ...pages].filter((place) => !FILE_OR_DOMAIN.test(hostPartOf(place))),
  ];
}

/** Where these texts may send something. In doubt, a word is a destination. */
export function destinationsIn(texts: readonly string[]): string[] {
  const found = texts.flatMap((text) => {
    const { urls, addresses, hosts } = placesIn(text);
    // One URL may hold others, in a list or for a redirect.
    const inner = urls.flatMap((url) => url.split(/(?=\bhttps?:\/\/)/i).slice(1));
    return [...urls, ...inner, ...addresses, ...hosts];
  });
  return [...new Set(found)];
}

/** What a browser or a mail program would make a link of, with or without a scheme. */
export const urlsWithin = (texts: readonly string[]): string[] => {
  const whole = texts.map((text) => text.replace(/(?<![:\w/])\/\/(?=\S)/g, 'https://'));
  return [
    ...destinationsIn(whole).filter((place) => place.includes('://')),
    ...whole.flatMap((text) => placesIn(text).pages.map((page) => `https://${page}`)),
  ];
};

export interface Host {
  /** In ASCII, and with no `www.`, which a site seldom tells apart. */
  name: string;
  /** Empty if it was not given. */
  port: string;
}

export const isAddress = (place: string): boolean => /^[^\s/@]+@[^\s/@:]+$/.test(place);

/** Of a URL, or of a bare host. Undefined if programs may disagree on which host it means. */
export function hostOf(place: string): Host | undefined {
  const url = place.includes('://') ? place : `http://${place}`;
  if (/^[^/]*\/\/[^/?#]*[\\@%\s]/.test(url) || !URL.canParse(url)) return undefined;
  const { hostname, port } = new URL(url);
  const name = (domainToASCII(hostname) || hostname).replace(/^www\.(?=.+\.)|\.$/g, '');
  return name
    ? { name, port: port || (/^[^/]*\/\/[^/?#]*:(\d+)(?:[/?#]|$)/.exec(url)?.[1] ?? '') }
    : undefined;
}

/** As it is sent: with no fragment. */
export function asRequested(url: string): string | undefined {
  return URL.canParse(url) ? new URL(url).href.replace(/#.*/s, '') : undefined;
}
