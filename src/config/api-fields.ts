/** The settings of a service that is reached over HTTP with a bearer token. */
import { secretUrl, textLike } from './fields.ts';

export const bearerToken = textLike(/^[\x21-\x7e]*$/, 'expected the token alone, with no spaces or "Bearer"');

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export const apiUrl = secretUrl
  .refine((given) => {
    const url = URL.parse(given);
    return url?.protocol !== 'http:' || LOOPBACK.test(url.hostname);
  }, 'the token would travel unencrypted; use https://')
  .transform((url) => url.replace(/\/+$/, ''));
