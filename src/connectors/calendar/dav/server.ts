/** The account's server: its credentials, its redirects, and what its refusals mean. */

import type { AccountSettings } from '../../../config/calendar.ts';
import { CutOff, toolError } from '../../../tools/tool.ts';
import { type Reply } from '../../http/exchange.ts';
import { isRedirect, isTransient } from '../../http/wire.ts';
import { exchange, isWrite, type Request } from './http.ts';
import { question, type Resource, readMultistatus } from './multistatus.ts';

const MAX_REDIRECTS = 5;

/** Gives an access token: another than `refused`, if that is given. */
export type Bearer = (refused?: string) => Promise<string>;

export type Answer = Reply & { url: URL };

/** iCloud keeps each account on a numbered host of its own. No other server may send the credentials elsewhere. */
export function isSameServer(url: URL, named: URL): boolean {
  if (url.origin === named.origin) return true;
  const isICloud = ({ hostname }: URL): boolean => /\.icloud\.com(\.cn)?$/.test(hostname);
  return url.protocol === 'https:' && (url.hostname === named.hostname || (isICloud(url) && isICloud(named)));
}

export class Server {
  readonly settings: AccountSettings;
  readonly #bearer?: Bearer;

  constructor(settings: AccountSettings, bearer?: Bearer) {
    this.settings = settings;
    this.#bearer = bearer;
  }

  async ask(first: URL, request: Request): Promise<Answer> {
    let url = first;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const reply = await this.#signed(url, request);
      const next = isRedirect(reply.status) && URL.parse(reply.headers.location ?? '', url.href);
      // A 303 says that the write was taken, and is no reason to make it again.
      if (!next || (isWrite(request) && reply.status === 303)) return { ...reply, url };
      url = next;
    }
    throw toolError(
      'failed',
      'The calendar server redirects in a circle. Check `calendar.url` in arnes.yaml.',
    );
  }

  async #signed(url: URL, request: Request): Promise<Reply> {
    const { user, password, url: named } = this.settings;
    if (!isSameServer(url, new URL(named)))
      throw toolError(
        'failed',
        `The calendar server points to ${url.origin}, which is not given the credentials. If that is your server, put it in \`calendar.url\` in arnes.yaml.`,
      );
    const send = (authorization: string): Promise<Reply> =>
      exchange('the calendar server', url, { ...request, headers: { ...request.headers, authorization } });
    if (!this.#bearer) return send(`Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`);
    const token = await this.#bearer();
    const reply = await send(`Bearer ${token}`);
    return reply.status === 401 ? send(`Bearer ${await this.#bearer(token)}`) : reply;
  }

  query(
    method: 'PROPFIND' | 'REPORT',
    url: URL,
    depth: 0 | 1,
    body: string,
    signal: AbortSignal,
  ): Promise<Answer> {
    const headers = { depth: String(depth), 'content-type': 'application/xml; charset=utf-8' };
    return this.ask(url, { method, headers, body, signal });
  }

  propfind(url: URL, depth: 0 | 1, names: string[], signal: AbortSignal): Promise<Answer> {
    const wanted = `<d:prop>${names.map((name) => `<${name}/>`).join('')}</d:prop>`;
    return this.query('PROPFIND', url, depth, question('d:propfind', wanted), signal);
  }

  async resourcesIn(answer: Answer, signal: AbortSignal): Promise<Resource[]> {
    if (answer.status !== 207) throw this.faultOf(answer);
    return readMultistatus(answer.text, answer.url, signal);
  }

  faultOf({ status, text }: Reply): Error {
    if (isTransient(status)) return toolError('transient', `The calendar server answered HTTP ${status}.`);
    if (/accessNotConfigured/.test(text))
      return toolError(
        'failed',
        "The CalDAV API is not enabled in the Google Cloud project of `calendar.oauth`. Enable it in Google's console.",
      );
    const remedy = this.#bearer
      ? 'Run `arnes login calendar`, and sign in as `calendar.user`'
      : 'Check `calendar.user` and `calendar.password` in arnes.yaml; most providers want an app password';
    return toolError(
      'failed',
      status === 401 || status === 403
        ? `The calendar server refused the sign-in (HTTP ${status}). ${remedy}.`
        : `The calendar server answered HTTP ${status}, and not as CalDAV does. Check \`calendar.url\` in arnes.yaml.`,
    );
  }

  /** With no `text`, it deletes. False if the condition did not hold, and so nothing was written. */
  async write(
    url: URL,
    text: string | undefined,
    condition: Record<string, string>,
    signal: AbortSignal,
  ): Promise<boolean> {
    const headers =
      text === undefined ? condition : { ...condition, 'content-type': 'text/calendar; charset=utf-8' };
    const reply = await this.ask(url, {
      method: text === undefined ? 'DELETE' : 'PUT',
      headers,
      body: text,
      signal,
    });
    const { status } = reply;
    if (status < 300) return true;
    if (status === 412 || (status === 404 && 'if-match' in condition)) return false;
    if (status === 303 || (status >= 500 && status !== 503 && status !== 507))
      throw new CutOff(`the calendar server answered HTTP ${status}`);
    if (status === 507)
      throw toolError('failed', 'The calendar server has no room left, so nothing was written.');
    if (status === 401 || isTransient(status)) throw this.faultOf(reply);
    const broken = /error\b[^<>]{0,300}>\s*<(?:\w+:)?([a-z-]{1,80})/.exec(reply.text.slice(0, 4096))?.[1];
    throw toolError(
      'invalid',
      `The calendar server refused the change (HTTP ${status}${broken ? `, ${broken}` : ''}), so nothing was written. The calendar may be read-only, or only the organiser may change this.`,
    );
  }
}
