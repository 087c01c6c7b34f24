/** The two pages that a browser sees before the dashboard. They load nothing, since every other route needs a login. */
import { hash } from 'node:crypto';
import type { Context } from 'hono';
import { html, raw } from 'hono/html';
import type { Language } from '../../src/config/words.ts';
import { contentPolicy } from './headers.ts';

const en = {
  title: 'Log in to Arnés',
  how: html`Open the link that <code>arnes start</code> or <code>arnes dashboard</code> prints, or paste the contents of <code>data/token</code> in its home.`,
  logIn: 'Log in',
  sentHere: 'Already logged in, and sent here by another site?',
  goOn: 'Go to the dashboard',
  loggedIn: 'You are logged in.',
  badLink: 'That link is not valid. A link lasts an hour.',
  badToken: 'That is not the token.',
};

const es: typeof en = {
  title: 'Entrar en Arnés',
  how: html`Abre el enlace que muestra <code>arnes start</code> o <code>arnes dashboard</code>, o pega el contenido de <code>data/token</code>.`,
  logIn: 'Entrar',
  sentHere: '¿Ya habías entrado, y te envió aquí otro sitio?',
  goOn: 'Ir al panel',
  loggedIn: 'Has entrado.',
  badLink: 'Ese enlace no es válido. Un enlace dura una hora.',
  badToken: 'Ese no es el token.',
};

export const WORDS = { en, es };

export type Problem = 'badLink' | 'badToken';

const STYLE = `
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
main { max-width: 26rem; margin: 14vh auto; padding: 0 1.25rem }
form { display: flex; gap: .5rem }
input, button { font: inherit; padding: .5rem .75rem }
input { flex: 1; min-width: 0 }
[role=alert] { border-left: .25rem solid #d9822b; padding-left: .75rem }`;

// Several hubs may take turns at one port, so the last few keys are kept, and all are sent.
const KEEP_KEY = `
try {
  const keys = [document.currentScript.dataset.key, ...(localStorage.getItem('arnes-key')?.split(' ') ?? [])];
  localStorage.setItem('arnes-key', keys.slice(0, 8).join(' '));
} finally {
  location.replace('/' + location.hash);
}`;

const sourceOf = (inline: string): string => `'sha256-${hash('sha256', inline, 'base64')}'`;

const HEADERS = {
  'Content-Security-Policy': contentPolicy({
    'style-src': sourceOf(STYLE),
    'script-src': sourceOf(KEEP_KEY),
  }),
};

// With no referrer at all, a browser would also hide the origin of the form.
const page = (language: Language, body: unknown) => html`<!doctype html>
<html lang="${language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="same-origin">
<title>${WORDS[language].title}</title>
<link rel="icon" href="data:,">
<style>${raw(STYLE)}</style>
<main>${body}</main>
</html>`;

export function askToLogIn(c: Context, language: Language, problem?: Problem) {
  const say = WORDS[language];
  const body = html`<h1>${say.title}</h1>
${problem && html`<p role="alert">${say[problem]}</p>`}
<p>${say.how}</p>
<form method="post" action="/login">
<input name="token" type="password" aria-label="Token" placeholder="Token" autocomplete="current-password" required autofocus>
<button>${say.logIn}</button>
</form>
<p>${say.sentHere} <a href="/">${say.goOn}</a>.</p>`;
  return c.html(page(language, body), 401, { ...HEADERS, 'WWW-Authenticate': 'Bearer' });
}

/** A redirect would still count as coming from the site that had the link, and the browser would hold back the cookie. */
export function welcome(c: Context, language: Language, key: string) {
  const say = WORDS[language];
  const body = html`<p>${say.loggedIn} <a href="/">${say.goOn}</a>.</p>
${raw(`<script data-key="${key}">${KEEP_KEY}</script>`)}`;
  return c.html(page(language, body), 200, HEADERS);
}
