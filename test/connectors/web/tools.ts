import { isIP } from 'node:net';
import { readSettings } from '../../../src/config/settings.ts';
import { send } from '../../../src/connectors/http/wire.ts';
import { webConnector } from '../../../src/connectors/web/web.ts';
import { Forbidden } from '../../../src/tools/caller.ts';
import { makeHome } from '../../support/home.ts';
import { startSite } from '../../support/web.ts';

/** Only ever given to the rules. Nothing connects to it. */
export const PUBLIC = '93.184.215.14';

export const settingsOf = (settings) =>
  readSettings(makeHome({ 'arnes.yaml': JSON.stringify(settings) }), {}).settings;

/**
 * The web tools in a world of made-up names. Whatever address the rules let through, the request goes to one of
 * `sites` on loopback or nowhere, so a broken guard shows in `sent` and reaches nothing.
 */
export function webTools({ sites = [], settings = {}, dns = {}, named = [], caller = {}, place = {} } = {}) {
  const sent = [];
  const lookedUp = [];
  const resolve = async (name) => {
    lookedUp.push(name);
    const found = dns[name] ?? PUBLIC;
    if (found.code) throw found;
    return [found].flat().map((address) => ({ address, family: isIP(address) }));
  };
  const sendToSite = async (get) => {
    sent.push({
      url: get.url.href,
      addresses: get.addresses.map(({ address }) => address),
      headers: get.headers,
    });
    const site = sites.find(({ port }) => String(port) === get.url.port) ?? sites[0];
    if (!site) throw new Error('no site');
    const url = new URL(site.url + get.url.pathname + get.url.search);
    return send({ ...get, url, addresses: [{ address: '127.0.0.1', family: 4 }] });
  };
  const { tools } = webConnector({
    settings: settingsOf(settings),
    redact: (text) => text,
    resolve,
    ownAddresses: () => [],
    send: sendToSite,
    ...place,
  });
  const who = {
    agent: { name: 'scout' },
    isNamed: (url) => named.includes(url.hostname),
    mayRedirect: () => true,
    ...caller,
  };
  const call = (tool, args, signal = new AbortController().signal) =>
    tool.run(tool.input.parse(args), { signal }, who);
  return {
    tools,
    sent,
    lookedUp,
    fetch: (url, signal) => call(tools[0], { url }, signal),
    search: (args, signal) => call(tools[1], args, signal),
  };
}

/** What `web_fetch` makes of this reply, at https://news.test/a/b. */
export async function read(reply) {
  return webTools({ sites: [await startSite({ '*': reply })] }).fetch('https://news.test/a/b');
}

/** `kind: message` */
export const failure = (call) =>
  call.then(
    () => 'no failure',
    (error) => `${error instanceof Forbidden ? 'forbidden' : error.kind}: ${error.message}`,
  );
