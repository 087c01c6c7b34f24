/**
 * What stands in for the token where it would leak. Each is signed with the token and cannot be turned back into it,
 * so nothing is stored, and a new token ends them all.
 *
 * - A link's *code* lasts an hour, since links end up in logs and in a browser's history.
 * - A *session* is the cookie. It can only read, since a browser sends it to every port of the host.
 * - A session's *key* lets it change things. The browser keeps it in localStorage, which no other port can read.
 */
import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import { DAY, HOUR } from '../../src/config/duration.ts';
import type { Clock } from '../../src/system/clock.ts';

export const LIFE_MS = { code: HOUR, session: 90 * DAY };

type Kind = keyof typeof LIFE_MS;

/** Its time tells neither where the two differ nor how long the secret is. */
export const isSame = (given: string, secret: string): boolean =>
  timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', secret, 'buffer'));

export const bearerOf = (authorization = ''): string => /^Bearer +(.+)$/i.exec(authorization)?.[1] ?? '';

export class Passes {
  /** Each home has its own, so that two hubs on one host do not log each other out. */
  readonly cookieName: string;
  readonly #token: string;
  readonly #clock: Clock;

  constructor(token: string, clock: Clock) {
    this.#token = token;
    this.#clock = clock;
    this.cookieName = `arnes-${this.#sign('name').slice(0, 8)}`;
  }

  isToken(given: string): boolean {
    return isSame(given, this.#token);
  }

  issue(kind: Kind): string {
    return this.#passUntil(kind, Math.floor(this.#clock() + LIFE_MS[kind]).toString(36));
  }

  linkTo(url: string): string {
    return `${url}/login?code=${this.issue('code')}`;
  }

  accepts(kind: Kind, given: string): boolean {
    const [until = ''] = given.split('.');
    return isSame(given, this.#passUntil(kind, until)) && this.#clock() < Number.parseInt(until, 36);
  }

  keyOf(session: string): string {
    return this.#sign(`key ${session}`);
  }

  #passUntil(kind: Kind, until: string): string {
    return `${until}.${this.#sign(`${kind} ${until}`)}`;
  }

  #sign(text: string): string {
    return createHmac('sha256', this.#token).update(text).digest('hex').slice(0, 32);
  }
}
