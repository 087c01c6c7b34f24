/** The page's files, and the empty document that loads them. */
import { readFile } from 'node:fs/promises';
import { Hono } from 'hono';
import { html, raw } from 'hono/html';
import { languageOf } from '../../supervisors/alerts/phrases.ts';
import type { HubView, Setup } from '../operations/fleet.ts';

const FILES = { 'page.js': 'text/javascript', 'page.css': 'text/css', 'icon.svg': 'image/svg+xml' };

/** In a tagged template, this end tag would make the packer import a package that is not installed. */
const SCRIPT = raw('<script type="module" src="/page.js"></script>');

export function shellRoutes(view: HubView): Hono {
  const routes = new Hono().get('/', (c) => c.html(documentFor(view.fleet.setup)));
  for (const [name, type] of Object.entries(FILES)) {
    const file = new URL(`./page/${name}`, import.meta.url);
    routes.get(`/${name}`, async (c) =>
      c.body(await readFile(file), 200, { 'Content-Type': `${type}; charset=utf-8` }),
    );
  }
  return routes;
}

/** The page reads the settings that it needs from the attributes of the root. */
function documentFor({ settings, env, models }: Setup) {
  const isScripted = models.size > 0 && [...models.values()].every(({ provider }) => provider === 'scripted');
  return html`<!doctype html>
<html lang="${languageOf(settings.language, env)}" data-timezone="${settings.timezone}" data-scripted="${String(isScripted)}">
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta name="color-scheme" content="light dark">
  <title>Arnés</title>
  <link rel="icon" href="/icon.svg">
  <link rel="stylesheet" href="/page.css">
  ${SCRIPT}
  <noscript>The dashboard needs JavaScript.</noscript>
</html>`;
}
