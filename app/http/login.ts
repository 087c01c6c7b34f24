/**
 * Who may come in: a program with the token, or a browser that has logged in. To change something, a page also sends
 * its key: `headers: { 'X-Arnes-Key': localStorage.getItem('arnes-key') ?? '' }`. passes.ts says why.
 */
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { SECOND } from '../../src/config/duration.ts';
import type { Language } from '../../src/config/words.ts';
import { askToLogIn, type Problem, WORDS, welcome } from './login-pages.ts';
import { changesSomething } from './other-sites.ts';
import { bearerOf, isSame, LIFE_MS, type Passes } from './passes.ts';
import { refuse } from './refusal.ts';
import { bodyUpTo } from './size.ts';

const MAX_FORM_BYTES = 4096;

const HOW =
  'Log in first: open the link that `arnes dashboard` prints, or send the contents of data/token as "Authorization: Bearer TOKEN".';
const NO_KEY =
  'This browser may look but not change anything: the request lacks its X-Arnes-Key. Log in again at /login.';

function sessionOf(c: Context, passes: Passes): string | undefined {
  const session = getCookie(c, passes.cookieName) ?? '';
  return passes.accepts('session', session) ? session : undefined;
}

const turnAway = (c: Context, language: Language, problem?: Problem) =>
  c.req.header('Accept')?.includes('text/html')
    ? askToLogIn(c, language, problem)
    : refuse(c, 401, problem ? `${WORDS.en[problem]} ${HOW}` : HOW, { 'WWW-Authenticate': 'Bearer' });

export function loginRoutes(passes: Passes, language: Language): Hono {
  const letIn = (c: Context) => {
    const session = passes.issue('session');
    setCookie(c, passes.cookieName, session, {
      httpOnly: true,
      sameSite: 'Strict',
      secure: c.req.header('X-Forwarded-Proto') === 'https',
      maxAge: LIFE_MS.session / SECOND,
    });
    return welcome(c, language, passes.keyOf(session));
  };
  return new Hono()
    .get('/login', (c) => {
      const code = c.req.query('code');
      if (code === undefined) return turnAway(c, language);
      if (passes.accepts('code', code)) return letIn(c);
      if (sessionOf(c, passes)) return c.redirect('/');
      return turnAway(c, language, 'badLink');
    })
    .post('/login', bodyUpTo(MAX_FORM_BYTES), async (c) => {
      const token = new URLSearchParams(await c.req.text()).get('token') ?? '';
      return passes.isToken(token.trim()) ? letIn(c) : turnAway(c, language, 'badToken');
    })
    .post('/logout', (c) => {
      if (!sessionOf(c, passes)) return turnAway(c, language);
      deleteCookie(c, passes.cookieName);
      return c.json({ loggedOut: true });
    });
}

export const ownerOnly =
  (passes: Passes, language: Language): MiddlewareHandler =>
  async (c, next) => {
    if (passes.isToken(bearerOf(c.req.header('Authorization')))) return next();
    const session = sessionOf(c, passes);
    if (session === undefined) return turnAway(c, language);
    if (!changesSomething(c)) return next();
    const [keys, own] = [c.req.header('X-Arnes-Key')?.split(' ', 8) ?? [], passes.keyOf(session)];
    return keys.some((key) => isSame(key, own)) ? next() : refuse(c, 403, NO_KEY);
  };
