/** The settings of the hub's HTTP server and of its webhooks. */
import { isIP } from 'node:net';
import { z } from 'zod';
import { fields, isUnset, numeric, oneOrMany, text } from './fields.ts';

export const DEFAULT_PORT = 7058;

const MIN_SECRET_LENGTH = 16;

const isName = (given: string): boolean =>
  /^[\p{L}\p{N}_.-]+$/u.test(given) && URL.canParse(`http://${given}`);

const host = text
  .transform((given) => given.replace(/^\[(.*)\]$/, '$1'))
  .refine(
    (given) => isIP(given) !== 0 || isName(given),
    'expected an address of this machine, such as 127.0.0.1 or 0.0.0.0, with no scheme or port',
  );

const name = text.refine(isName, 'expected a name such as pi.local, with no scheme, port, path or *');

export const httpSettings = fields({
  host: host.optional(),
  /** Without it, the hub takes the default port, or a free one if that is taken. */
  port: numeric(z.int().min(0).max(65_535)).optional(),
  /** What the hub is called, besides `localhost` and its addresses. */
  names: oneOrMany(name).default([]),
});

export type HttpSettings = z.output<typeof httpSettings>;

const webhook = fields({
  secret: text.refine(
    (secret) => isUnset(secret) || secret.length >= MIN_SECRET_LENGTH,
    `must have at least ${MIN_SECRET_LENGTH} characters; \`openssl rand -hex 32\` makes a good one`,
  ),
  perMinute: numeric(z.int().min(1).max(100_000)).default(60),
});

/** By the agent's name. */
export const webhooksSettings = z.record(z.string(), webhook);
