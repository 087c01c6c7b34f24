/**
 * OAuth for an installed program, with PKCE. Google's flow for devices does not give the calendar's scope, so the
 * browser is sent to a loopback address at which nothing listens, and the owner brings that address back.
 */

import { hash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { OAuthSettings } from '../../config/calendar.ts';
import { MINUTE, SECOND } from '../../config/duration.ts';
import { Obstacle, UsageError } from '../../system/errors.ts';
import { oneLine, parseJson } from '../../system/text.ts';
import { withDeadline } from '../../system/timing.ts';
import { toolError } from '../../tools/tool.ts';
import type { ConnectorPlace } from '../connector.ts';
import { isTransient } from '../http/wire.ts';
import { exchange } from './dav/http.ts';
import type { Bearer } from './dav/server.ts';
import { NOT_SIGNED_IN } from './readiness.ts';
import { readSignIn, saveSignIn } from './token-file.ts';

const REDIRECT = 'http://127.0.0.1:7059';
const PATIENCE_MS = 20 * SECOND;

const token = z.string().regex(/^[\x21-\x7e]{1,8192}$/);
const granted = z.object({
  access_token: token,
  refresh_token: token.optional(),
  expires_in: z.coerce.number().positive().catch(3600),
  scope: z.string().optional(),
});

/** `whyInvalid` is said when the code or the refresh token is refused. */
async function askForTokens(client: OAuthSettings, grant: Record<string, string>, whyInvalid: string) {
  const form = new URLSearchParams({ ...grant, client_id: client.clientId });
  if (client.clientSecret) form.set('client_secret', client.clientSecret);
  const late = toolError('transient', 'The sign-in service did not answer.');
  const { status, text } = await withDeadline({ ms: PATIENCE_MS, late }, (signal) =>
    exchange('the sign-in service', new URL(client.tokenUrl), {
      method: 'POST',
      headers: { 'content-type': 'application/x-www-form-urlencoded', accept: 'application/json' },
      body: form.toString(),
      signal,
    }),
  );
  const tokens = granted.safeParse(parseJson(text)).data;
  if (status === 200 && tokens) return tokens;
  if (isTransient(status)) throw toolError('transient', `The sign-in service answered HTTP ${status}.`);
  const why = z.object({ error: z.string().regex(/^\w{1,60}$/) }).safeParse(parseJson(text)).data?.error;
  if (why === 'invalid_grant') throw toolError('failed', whyInvalid);
  throw toolError(
    'failed',
    `The sign-in service refused (${why ?? `HTTP ${status}`}). Check \`calendar.oauth\` in arnes.yaml.`,
  );
}

function codeIn(pasted: string, state: string): string {
  const answer = new URLSearchParams(/\?([^#\s"'>]*)/.exec(pasted)?.[1]);
  const [code, error] = [answer.get('code'), answer.get('error')];
  if (error) throw new Obstacle(`The sign-in was refused (${oneLine(error, 60)}).`);
  if (!code)
    throw new UsageError(
      `That is not the address that the browser ended at, which begins with ${REDIRECT}/?`,
    );
  if (answer.get('state') !== state)
    throw new UsageError('That address belongs to another sign-in. Use the link printed last.');
  return code;
}

/** `ask` shows the link, and resolves to the address that the browser ended at. */
export async function obtainTokens(
  client: OAuthSettings,
  user: string,
  ask: (link: string) => Promise<string>,
) {
  const [verifier, state] = [randomBytes(32).toString('base64url'), randomBytes(12).toString('base64url')];
  const link = new URL(client.authUrl);
  const query = {
    response_type: 'code',
    client_id: client.clientId,
    redirect_uri: REDIRECT,
    scope: client.scope,
    state,
    code_challenge: hash('sha256', verifier, 'base64url'),
    code_challenge_method: 'S256',
    login_hint: user,
    // Without these, a second sign-in may bring no refresh token.
    access_type: 'offline',
    prompt: 'consent',
  };
  for (const [name, value] of Object.entries(query)) link.searchParams.set(name, value);
  const code = codeIn(await ask(link.href), state);
  const {
    access_token,
    refresh_token,
    scope = client.scope,
  } = await askForTokens(
    client,
    { grant_type: 'authorization_code', code, code_verifier: verifier, redirect_uri: REDIRECT },
    'That address has been used, or is too old. Sign in again.',
  );
  if (!client.scope.split(' ').some((wanted) => scope.split(' ').includes(wanted)))
    throw new Obstacle('Access to the calendar was not granted. Sign in again, and tick its box.');
  if (!refresh_token) throw new Obstacle('The service gave no refresh token, so the sign-in would not last.');
  return { accessToken: access_token, refreshToken: refresh_token };
}

/** The file is read for each new token, so that a sign-in takes no restart. */
export function bearerOf(client: OAuthSettings, { home, clock, keepSecret }: ConnectorPlace): Bearer {
  let held: { token: string; until: number } | undefined;
  let renewing: Promise<string> | undefined;
  const forgetters: (() => void)[] = [];

  async function renew(): Promise<string> {
    const signIn = readSignIn(home);
    if (signIn?.clientId !== client.clientId || signIn.tokenUrl !== client.tokenUrl)
      throw toolError('failed', NOT_SIGNED_IN);
    keepSecret(signIn.refreshToken);
    const {
      access_token,
      expires_in,
      refresh_token = signIn.refreshToken,
    } = await askForTokens(
      client,
      { grant_type: 'refresh_token', refresh_token: signIn.refreshToken },
      "The calendar's sign-in has expired or was revoked. Run `arnes login calendar`.",
    );
    keepSecret(refresh_token);
    if (access_token !== held?.token) forgetters.push(keepSecret(access_token));
    // Each secret is searched for in every text, and a hub runs for months.
    if (forgetters.length > 3) forgetters.shift()?.();
    if (refresh_token !== signIn.refreshToken)
      await saveSignIn(home, { ...signIn, refreshToken: refresh_token });
    held = { token: access_token, until: clock() + expires_in * SECOND - MINUTE };
    return access_token;
  }

  return async (refused) => {
    if (held && held.token !== refused && clock() < held.until) return held.token;
    renewing ??= renew().finally(() => (renewing = undefined));
    return renewing;
  };
}
