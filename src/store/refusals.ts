/** Why a Redis cannot be used, in words that name the remedy. */
import { codeOf, messageOf } from '../system/errors.ts';

export const NO_ANSWER = 'it does not answer';

/** What an ACL user needs. */
export const RIGHTS = '~* &arnes:* +@all -@dangerous +info';

export const isWrongPassword = (error: unknown): boolean => messageOf(error).startsWith('WRONGPASS');

export const isForbidden = (error: unknown): boolean => messageOf(error).startsWith('NOPERM');

/** It is not the network's fault, and waiting will not mend it. */
export const isRefusal = (error: unknown): boolean =>
  /WRONGPASS|NOAUTH|NOPERM|CERT|ALERT_|UNABLE_TO_/.test(`${codeOf(error)} ${messageOf(error)}`);

type Remedy = [sign: RegExp, remedy: string];

const CLIENT_CERTIFICATE = 'name yours as `redisTls.cert` and `redisTls.key` in arnes.yaml';
/** A command waits for a server that is away. So it fails in this way only once this process has closed the connection. */
export const isClosedHere = (error: unknown): boolean => /Connection is closed/.test(messageOf(error));

const HUNG_UP = /ECONNRESET|EPIPE|Connection is closed/;

const OF_ANY: Remedy[] = [
  [/WRONGPASS/, 'It refuses the user or the password; write them as USER:PASSWORD@HOST, or :PASSWORD@HOST'],
  [/NOAUTH/, 'It wants a password; write it as USER:PASSWORD@HOST, or :PASSWORD@HOST'],
  [/NOPERM/, `Its user lacks a right; grant those that Arnés needs with: ACL SETUSER NAME ${RIGHTS}`],
  [/ERR_INVALID_URL/, 'Write it as redis://USER:PASSWORD@HOST:PORT/DATABASE, or with rediss:// for TLS'],
];

const OF_TLS: Remedy[] = [
  [
    /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|CERT_SIGNATURE_FAILURE/,
    'No authority known here signed its certificate; name the file of the one that did as `redisTls.ca` in arnes.yaml',
  ],
  [
    /ALTNAME_INVALID/,
    'Its certificate is for another name; use that name in the address, or as `redisTls.servername` in arnes.yaml',
  ],
  [/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, "Renew its certificate, or set this machine's clock"],
  [/ALERT_CERTIFICATE_REQUIRED/, `It wants a client certificate; ${CLIENT_CERTIFICATE}`],
  [
    /ALERT_(UNKNOWN_CA|BAD_CERTIFICATE|CERTIFICATE_|DECRYPT_ERROR)/,
    'It refuses the certificate in `redisTls.cert`; use a current one, signed by the authority in its tls-ca-cert-file',
  ],
  [
    /ERR_OSSL/,
    '`redisTls.cert` and `redisTls.key` must be a certificate and its own key, in PEM and with no passphrase',
  ],
  [
    new RegExp(`WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|before secure TLS|${NO_ANSWER}`),
    'If that port does not speak TLS, use its TLS port, or redis:// in place of rediss://',
  ],
  [
    HUNG_UP,
    `It hung up, as it does when it wants a client certificate that it trusts; ${CLIENT_CERTIFICATE}`,
  ],
];

const OF_PLAIN: Remedy[] = [
  [
    new RegExp(`${HUNG_UP.source}|Protocol error`),
    'It hung up, as a port that speaks TLS does; if it is one, write rediss:// in place of redis://',
  ],
];

export function explained(error: unknown, address: string): string {
  // OpenSSL's messages run on into its own source files.
  const message = messageOf(error).replace(/^.*SSL routines:\w*:([^:]+).*/s, '$1');
  const ofLink = address.startsWith('rediss:') ? OF_TLS : address.startsWith('redis:') ? OF_PLAIN : [];
  const said = `${codeOf(error) ?? ''} ${message}`;
  const remedy = [...OF_ANY, ...ofLink].find(([sign]) => sign.test(said))?.[1];
  return remedy ? `${message.replace(/[.:\s]+$/, '')}. ${remedy}` : message;
}
