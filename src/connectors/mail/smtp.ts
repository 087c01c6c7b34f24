/** Hands one message to the SMTP server, once, and tells a failure from an outcome that is not known. */
import { Readable } from 'node:stream';
import SMTPConnection, { type SMTPConnectionSendInfo as Receipt } from 'nodemailer/lib/smtp-connection';
import type { MailServer } from '../../config/mail.ts';
import { codeOf, propertyOf } from '../../system/errors.ts';
import { CutOff, toolError } from '../../tools/tool.ts';
import type { MailCall } from './call.ts';
import { connectionFault, loginRefused, wordsOf } from './faults.ts';

/** A server may scan a message for a while before it accepts it, and to hang up then leaves the outcome unknown. */
const PATIENCE = 4;

/** Each is such as `ana@example.com (550 no such user)`. */
export const refusalsIn = (errors: unknown): string[] =>
  (Array.isArray(errors) ? errors : []).map(
    (error: unknown) => `${String(propertyOf(error, 'recipient'))} (${wordsOf(error)})`,
  );

export function faultOf(error: unknown, server: MailServer): Error {
  const [code, status] = [codeOf(error), Number(propertyOf(error, 'responseCode'))];
  const isForNow = status >= 400 && status < 500;
  if (status === 530 || (code === 'EAUTH' && !isForNow)) return loginRefused('smtp', server, error);
  if (code !== 'EENVELOPE' && code !== 'EMESSAGE') return connectionFault('smtp', server, error);
  const refusals = refusalsIn(propertyOf(error, 'rejectedErrors')).join(', ');
  return toolError(
    isForNow ? 'transient' : 'invalid',
    `The SMTP server refused ${refusals || `the message (${wordsOf(error)})`}.`,
  );
}

/** The library asks DNS before the hosts file, and no answer from there may send a password in clear to another machine. */
const endpointOf = ({ host }: MailServer) =>
  /^localhost$/i.test(host) ? { host: '127.0.0.1', servername: host } : { host };

export const connectionTo = (smtp: MailServer, timeout: number): SMTPConnection =>
  new SMTPConnection({
    ...endpointOf(smtp),
    port: smtp.port,
    secure: smtp.tls === 'implicit',
    requireTLS: smtp.tls === 'starttls',
    ignoreTLS: smtp.tls === 'none',
    connectionTimeout: timeout,
    greetingTimeout: timeout,
    dnsTimeout: timeout,
    socketTimeout: Math.min(timeout * PATIENCE, 2 ** 31 - 1),
    socketCloseTimeout: 0,
  });

export async function submit(
  envelope: { from: string; to: string[] },
  source: Buffer,
  { account: { smtp, timeout }, signal }: MailCall,
): Promise<Receipt> {
  signal.throwIfAborted();
  const connection = connectionTo(smtp, timeout);
  // The library reads the message only once the server has answered DATA.
  let hasBegun = false;
  const message = new Readable({
    read() {
      hasBegun = true;
      this.push(source);
      this.push(null);
    },
  });
  let abort = (): void => {};
  try {
    return await new Promise<Receipt>((resolve, reject) => {
      abort = () => reject(new Error('the call was stopped'));
      signal.addEventListener('abort', abort);
      connection
        .on('error', reject)
        .on('end', () => setImmediate(reject, new Error('the connection was closed')));
      const send = (): void =>
        connection.send({ ...envelope, size: source.length, use8BitMime: true }, message, (error, receipt) =>
          receipt && !error ? resolve(receipt) : reject(error),
        );
      const logIn = (): void =>
        connection.login({ user: smtp.user, pass: smtp.password }, (error) =>
          error ? reject(error) : send(),
        );
      connection.connect((error) => (error ? reject(error) : connection.allowsAuth ? logIn() : send()));
    });
  } catch (error) {
    if (hasBegun && codeOf(error) !== 'EMESSAGE')
      throw new CutOff(`the SMTP server was given the message and did not confirm it: ${wordsOf(error)}`);
    const fault = faultOf(error, smtp);
    fault.message += ' Nothing was sent.';
    throw fault;
  } finally {
    signal.removeEventListener('abort', abort);
    connection.close();
  }
}
