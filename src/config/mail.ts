/** The settings of the owner's mail account. */
import { isIPv4 } from 'node:net';
import { z } from 'zod';
import { SECOND } from './duration.ts';
import { fields, isUnset, numeric, oneOrMany, text, textLike, timeout } from './fields.ts';

const PROVIDERS = {
  gmail: { imap: { host: 'imap.gmail.com' }, smtp: { host: 'smtp.gmail.com' } },
  fastmail: { imap: { host: 'imap.fastmail.com' }, smtp: { host: 'smtp.fastmail.com' } },
  icloud: { imap: { host: 'imap.mail.me.com' }, smtp: { host: 'smtp.mail.me.com', port: 587 } },
};

const PORTS = { imap: { implicit: 993, plain: 143 }, smtp: { implicit: 465, plain: 587 } };
/** These put what they send in Sent themselves. */
const FILES_ITS_OWN = /^smtp\.(gmail|googlemail)\.com$/i;

const isLoopback = (host: string): boolean =>
  /^(localhost|::1)$/i.test(host) || (isIPv4(host) && host.startsWith('127.'));

const address = textLike(
  /^[^\s@<>(),;:"]+@[^\s@<>(),;:"]+$/,
  'expected a mail address such as ana@example.com, with no name',
);

const serverFields = fields({
  host: textLike(
    /^([\p{L}\p{N}_.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)$/iu,
    'expected a host such as mail.example.com, or { host: mail.example.com, port: 993 }',
  ),
  port: numeric(z.int().min(1).max(65_535)).optional(),
  tls: z.enum(['implicit', 'starttls', 'none']).optional(),
  user: text.optional(),
  password: z.string().min(1).optional(),
}).refine(({ host, tls }) => tls !== 'none' || isLoopback(host) || isUnset(host), {
  path: ['tls'],
  error: '`none` would send the password in clear, so it is only for localhost; use `starttls` or `implicit`',
});

const server = z.preprocess((given) => (typeof given === 'string' ? { host: given } : given), serverFields);

export type MailServer = Required<z.output<typeof server>>;

function complete(
  protocol: keyof typeof PORTS,
  given: z.output<typeof server>,
  login: Pick<MailServer, 'user' | 'password'>,
): MailServer {
  const { implicit, plain } = PORTS[protocol];
  const { host, user = login.user, password = login.password } = given;
  const port = given.port ?? ((given.tls ?? 'implicit') === 'implicit' ? implicit : plain);
  const tls = given.tls ?? (port === implicit ? 'implicit' : isLoopback(host) ? 'none' : 'starttls');
  return { host, port, tls, user, password };
}

const folder = text.optional();

export const mailSettings = fields({
  provider: z.enum(['gmail', 'fastmail', 'icloud']).optional(),
  address,
  password: z.string().min(1, 'must not be empty'),
  /** What recipients see beside the address. */
  name: text.max(200).optional(),
  /** Other addresses of the same account. */
  aliases: oneOrMany(address).default([]),
  user: text.optional(),
  imap: server.optional(),
  smtp: server.optional(),
  /** For a server that does not mark them. */
  folders: fields({ sent: folder, drafts: folder, archive: folder, junk: folder, trash: folder }).prefault(
    {},
  ),
  copyToSent: z.boolean().optional(),
  /** How long a server may stay silent. */
  timeout: timeout.default(30 * SECOND),
}).transform(({ provider, user, password, copyToSent, ...given }, context) => {
  const known = provider && PROVIDERS[provider];
  const [imap, smtp] = [given.imap ?? known?.imap, given.smtp ?? known?.smtp];
  if (!imap || !smtp) {
    const message = 'required, unless `provider` is gmail, fastmail or icloud';
    context.addIssue({ code: 'custom', path: [imap ? 'smtp' : 'imap'], message });
    return z.NEVER;
  }
  const login = { user: user ?? given.address, password };
  return {
    ...given,
    imap: complete('imap', imap, login),
    smtp: complete('smtp', smtp, login),
    copyToSent: copyToSent ?? !FILES_ITS_OWN.test(smtp.host),
  };
});

export type MailSettings = z.output<typeof mailSettings>;
