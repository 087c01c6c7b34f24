/** The two pages that a browser sees before the dashboard. They load nothing, since every other route needs a login. */
import { hash } from 'node:crypto';
import type { Context } from 'hono';
import { html, raw } from 'hono/html';
import { contentPolicy } from './headers.ts';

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
const page = (body: unknown) => html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="same-origin">
<title>Log in to Arnés</title>
<link rel="icon" href="data:,">
<style>${raw(STYLE)}</style>
<main>${body}</main>
</html>`;

export const askToLogIn = (c: Context, problem?: string) =>
  c.html(
    page(html`<h1>Log in to Arnés</h1>
${problem && html`<p role="alert">${problem}</p>`}
<p>Open the link that <code>arnes start</code> printed, or paste the contents of <code>data/token</code> in its home.</p>
<form method="post" action="/login">
<input name="token" type="password" aria-label="Token" placeholder="Token" autocomplete="current-password" required autofocus>
<button>Log in</button>
</form>
<p>Already logged in, and sent here by another site? <a href="/">Go to the dashboard</a>.</p>`),
    401,
    { ...HEADERS, 'WWW-Authenticate': 'Bearer' },
  );

/** A redirect would still count as coming from the site that had the link, and the browser would hold back the cookie. */
export const welcome = (c: Context, key: string) =>
  c.html(
    page(html`<p>You are logged in. <a href="/">Go to the dashboard</a>.</p>
${raw(`<script data-key="${key}">${KEEP_KEY}</script>`)}`),
    200,
    HEADERS,
  );
