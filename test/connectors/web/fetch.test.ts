import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { builtInTool } from '../../../src/tools/built-in.ts';
import { Reading } from '../../../src/tools/caller.ts';
import { json, redirectTo, startSite } from '../../support/web.ts';
import { failure, read, webTools } from './tools.ts';

const CUT = '\n\n[Cut here: the rest is over the limits of web_fetch.]';
const privately = (text) => new Reading(text, ['untrusted', 'private']);

test('both tools are green, publishable and untrusted, and only web_fetch has an outlet', () => {
  const [fetch, search] = webTools().tools.map((tool) => builtInTool(tool, {}, () => {}).value);
  for (const tool of [fetch, search])
    expect(tool).toMatchObject({ risk: 'green', publishable: true, trusted: false, givesLinks: true });
  expect(fetch.outlet({ url: 'https://a.test/x' })).toEqual({
    destinations: ['https://a.test/x'],
    isPlainGet: true,
  });
  expect(search.outlet({ query: 'x' })).toBeUndefined();
  expect(['https://A.test:8443/x', 'nonsense', 7, undefined].map((url) => fetch.dependency({ url }))).toEqual(
    ['a.test:8443', 'web_fetch', 'web_fetch', 'web_fetch'],
  );
});

describe('a failure', () => {
  test.each([
    ['news.test/a', 'is not a whole http:// or https:// address'],
    ['ftp://news.test/', 'is not a whole http:// or https:// address'],
    ['data:text/plain,x', 'is not a whole http:// or https:// address'],
    ['https://me:pw@news.test/', 'holds a user name or a password'],
    [`https://news.test/${'é'.repeat(700)}`, 'is longer than 4,096 characters'],
  ])('of bad URL %# is invalid, and nothing is looked up', async (url, why) => {
    const web = webTools();
    expect([await failure(web.fetch(url)), web.lookedUp]).toEqual([`invalid: The URL ${why}.`, []]);
  });

  test.each([
    ...[400, 401, 403, 404, 410].map((status) => [status, 'not_found']),
    ...[408, 429, 500, 503].map((status) => [status, 'transient']),
    [302, 'failed'],
  ])('with status %i is %s', async (status, kind) => {
    expect(await failure(read({ status, body: '<p>Sorry' }))).toBe(
      `${kind}: news.test answered HTTP ${status}.`,
    );
  });

  test("quotes a public API's complaint, and never a private one's", async () => {
    const site = await startSite({ '*': json({ error: 'no such city' }, 400) });
    const settings = { web: { headers: { 'keyed.test': { 'X-Key': 'k' } } } };
    const web = webTools({ sites: [site], settings, dns: { 'nas.test': '10.0.0.1' }, named: ['nas.test'] });
    expect(await failure(web.fetch('https://api.test/'))).toBe(
      'not_found: api.test answered HTTP 400. {"error":"no such city"}',
    );
    for (const host of ['nas.test', 'keyed.test'])
      expect(await failure(web.fetch(`https://${host}/`))).toBe(`not_found: ${host} answered HTTP 400.`);
  });

  test('to find a name is an answer, unless the resolver is at fault', async () => {
    const web = webTools({ dns: { 'gone.test': { code: 'ENOTFOUND' }, 'busy.test': { code: 'EAI_AGAIN' } } });
    expect(await failure(web.fetch('http://gone.test/'))).toBe(
      'not_found: There is no host named gone.test.',
    );
    expect(await failure(web.fetch('http://busy.test/'))).toBe(
      'transient: busy.test could not be looked up (EAI_AGAIN).',
    );
  });

  test.each([
    ['before the reply', '', 'ECONNRESET'],
    ['in the body', 'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nHalf', 'ECONNRESET'],
    ['by a change of protocol', 'HTTP/1.1 101 OK\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n', 'closed'],
  ])('of the connection %s is transient', async (_, bytes, code) => {
    expect(await failure(read((_request, { socket }) => void socket.end(bytes)))).toBe(
      `transient: The connection to news.test failed (${code}).`,
    );
  });

  test('of TLS is not worth a retry', async () => {
    const { host } = await startSite();
    const web = webTools({ named: ['127.0.0.1'], place: { send: undefined } });
    expect(await failure(web.fetch(`https://${host}/`))).toBe(
      `failed: No secure connection to ${host} could be made (EPROTO).`,
    );
  });
});

describe('an abort', () => {
  test.each([
    ['before the reply', () => {}],
    [
      'in a body that ends with its connection',
      (_, { socket }) => void socket.write('HTTP/1.0 200 OK\r\n\r\nHalf'),
    ],
  ])('%s ends the call and closes its socket', async (_, route) => {
    const site = await startSite({ '/': route });
    const call = new AbortController();
    const result = webTools({ sites: [site] })
      .fetch('http://news.test/', call.signal)
      .catch((error) => error);
    await expect.poll(() => site.requests.length).toBe(1);
    call.abort('halted');
    expect(await result).toBe('halted');
    await expect.poll(site.openSockets).toBe(0);
  });

  test('does not wait for a look-up', async () => {
    const call = new AbortController();
    const resolve = () => new Promise(() => call.abort('halted'));
    await expect(webTools({ place: { resolve } }).fetch('http://news.test/', call.signal)).rejects.toBe(
      'halted',
    );
  });
});

describe('a redirect', () => {
  test('is followed, and links are taken from where it ends', async () => {
    const site = await startSite({
      '/': redirectTo('//www.news.test/en/', 301),
      '/en/': '<a href="one">One</a>',
    });
    expect(await webTools({ sites: [site] }).fetch('https://news.test/')).toBe(
      'Redirected to <https://www.news.test/en/>\n\n[One](https://www.news.test/en/one)',
    );
  });

  test('is put to the harness with the first URL, before its host is even looked up', async () => {
    const site = await startSite({ '/': redirectTo('/b'), '/b': redirectTo('https://other.test/?secret') });
    const asked = [];
    const mayRedirect = (from, to) => asked.push([from.href, to.href]) === 1;
    const web = webTools({ sites: [site], caller: { mayRedirect } });
    expect(await failure(web.fetch('https://news.test/'))).toBe(
      'forbidden: news.test redirects to other.test, where this run may not go. To allow it, add `hosts: [other.test]` to agents/scout.md.',
    );
    expect(asked).toEqual([
      ['https://news.test/', 'https://news.test/b'],
      ['https://news.test/', 'https://other.test/?secret'],
    ]);
    expect(web.lookedUp).toEqual(['news.test', 'news.test']);
  });

  test('is followed ten times, and only to what could be fetched', async () => {
    const site = await startSite({ '*': redirectTo('/again') });
    expect(await failure(webTools({ sites: [site] }).fetch('http://news.test/'))).toBe(
      'failed: news.test redirects more than 10 times.',
    );
    expect(site.requests).toHaveLength(11);
    expect(await failure(read(redirectTo('ftp://news.test/')))).toBe(
      'failed: news.test redirects to a URL that is not a whole http:// or https:// address.',
    );
  });
});

describe("the owner's headers", () => {
  const keysSent = async (hosts, first, ...hops) => {
    const site = await startSite({ '*': () => (hops.length > 0 ? redirectTo(hops.shift()) : 'Done') });
    const headers = Object.fromEntries(hosts.map((host) => [host, { 'X-Key': host }]));
    await webTools({
      sites: [site],
      settings: { web: { headers } },
      dns: { 'nas.test': '10.0.0.1' },
      named: ['nas.test'],
    }).fetch(first);
    return site.requests.map((request) => request.headers['x-key'] ?? 'none');
  };

  test.each([
    ['go to their host in any case', ['API.test'], ['https://api.TEST./', '/b'], ['API.test', 'API.test']],
    ['skip its subdomains', ['api.test'], ['https://x.api.test/'], ['none']],
    ['keep to their port', ['api.test:8443'], ['https://api.test/'], ['none']],
    ["yield to the port's own", ['api.test:443', 'api.test'], ['https://api.test/'], ['api.test:443']],
    [
      'stop at another host, for good',
      ['a.test', 'b.test'],
      ['https://a.test/', '//b.test/', '//a.test/'],
      ['a.test', 'none', 'none'],
    ],
    ['stop at another port', ['a.test'], ['https://a.test/', '//a.test:8443/'], ['a.test', 'none']],
    ['stop at a downgrade', ['nas.test'], ['https://nas.test/', 'http://nas.test/'], ['nas.test', 'none']],
    ['wait for https on the internet', ['a.test'], ['http://a.test/', 'https://a.test/'], ['none', 'a.test']],
    ['go over http to a port that is written down', ['a.test:80'], ['http://a.test/'], ['a.test:80']],
    ['go over http to a private address', ['nas.test'], ['http://nas.test/'], ['nas.test']],
  ])('%s', async (_, hosts, urls, keys) => expect(await keysSent(hosts, ...urls)).toEqual(keys));

  test('make the result private, and are not shown if the host repeats them', async () => {
    const site = await startSite({ '/': ({ headers }) => json([headers.authorization, headers.accept]) });
    const headers = { 'api.test': { Authorization: 'Bearer 0123456789', Accept: 'application/json' } };
    expect(
      await webTools({ sites: [site], settings: { web: { headers } } }).fetch('https://api.test/'),
    ).toStrictEqual(privately('["Bearer [secret]","application/json"]'));
  });
});

test('a private address at any hop makes the result private, unless that host is publishable', async () => {
  const site = await startSite({ '/': 'Hello', '/out': redirectTo('https://news.test/') });
  const world = {
    sites: [site],
    dns: { 'nas.test': '10.0.0.1', 'wiki.test': '10.0.0.2' },
    named: ['nas.test', 'wiki.test'],
  };
  const web = webTools({ ...world, settings: { web: { publishable: ['Wiki.test', 'news.test'] } } });
  expect(await web.fetch('http://nas.test/')).toStrictEqual(privately('Hello'));
  expect(await web.fetch('http://nas.test/out')).toStrictEqual(
    privately('Redirected to <https://news.test/>\n\nHello'),
  );
  expect(await web.fetch('http://wiki.test/')).toBe('Hello');
});

describe('a body', () => {
  const packed = (encoding, body) => ({ headers: { 'content-encoding': encoding }, body });
  const packers = [
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['deflate', deflateRawSync],
    ['br', brotliCompressSync],
  ];

  test.each(packers)('in %s is unpacked, up to the limit', async (encoding, pack) => {
    expect(await read(packed(encoding, pack('<p>Olé')))).toBe('Olé');
    expect(await read(packed(encoding, pack(`<p>Start${' '.repeat(5_000_000)}End`)))).toBe(`Start${CUT}`);
  });

  test('that is damaged is a failure', async () => {
    expect(await failure(read(packed('gzip', gzipSync('<p>Hello').subarray(0, 14))))).toBe(
      'failed: news.test sent compressed data that is damaged.',
    );
  });

  test.each([
    ['text/html', `Start${CUT}`],
    [
      'application/pdf',
      'This is a file of type application/pdf, which web_fetch cannot read. It reads pages, feeds, JSON and text.',
    ],
  ])('of %s that never ends is left, and its socket closed', async (type, text) => {
    const site = await startSite({
      '/': (_, response) => {
        const more = () => response.write(' '.repeat(100_000));
        response.writeHead(200, { 'content-type': type }).on('drain', more).write('<p>Start');
        more();
      },
    });
    expect(await webTools({ sites: [site] }).fetch('http://news.test/')).toBe(text);
    await expect.poll(site.openSockets).toBe(0);
  });
});
