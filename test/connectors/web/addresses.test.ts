import dns from 'node:dns';
import { networkInterfaces } from 'node:os';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { isPublic } from '../../../src/connectors/http/addresses.ts';
import { redirectTo, startSite } from '../../support/web.ts';
import { failure, PUBLIC, webTools } from './tools.ts';

const notPublic = (host) =>
  `forbidden: ${host} is not at a public address. To allow it, add \`hosts: [${host}]\` to agents/scout.md.`;
const harness = (host) =>
  `forbidden: ${host} is part of Arnés itself, which no setting lets a web tool reach.`;

describe('an address', () => {
  test.each(
    `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.127.255.255 127.0.0.1 127.255.0.9 169.254.1.1 172.16.0.1 172.31.255.255
    192.0.0.1 192.0.2.1 192.168.1.1 198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1
    ::ffff:127.0.0.1 ::ffff:a00:1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1 100::1
    fc00::1 fd12::1 fe80::1 fe80::1%br-0.5 fec0::1 ff02::1 4000::1`.split(/\s+/),
  )('%s is not public', (address) => expect(isPublic(address, [])).toBe(false));

  test.each([PUBLIC, '100.128.0.1', '172.32.0.1', '2606:4700::1111'])(
    '%s is public, unless it is this machine',
    (address) => {
      expect([isPublic(address, []), isPublic(address, [address])]).toEqual([true, false]);
    },
  );
});

describe('a host that the owner has not named', () => {
  test.each([
    ['2130706433', '127.0.0.1'],
    ['0x7f.1', '127.0.0.1'],
    ['0177.0.0.01', '127.0.0.1'],
    ['127.1.', '127.0.0.1'],
    ['①②⑦。0。0。1', '127.0.0.1'],
    ['%31%30.0.0.1', '10.0.0.1'],
    ['0', '0.0.0.0'],
  ])('is refused when spelt %s', async (spelling, host) => {
    const web = webTools();
    expect(await failure(web.fetch(`http://${spelling}/`))).toBe(notPublic(host));
    expect(web.sent).toEqual([]);
  });

  test('is refused as an IPv6 literal, with a line that is valid YAML', async () => {
    expect(await failure(webTools().fetch('http://[::ffff:127.0.0.1]/'))).toBe(
      'forbidden: [::ffff:7f00:1] is not at a public address. To allow it, add `hosts: ["[::ffff:7f00:1]"]` to agents/scout.md.',
    );
  });

  test('is refused if any one of its addresses is private, and is not told which', async () => {
    const web = webTools({ dns: { 'both.test': [PUBLIC, '10.0.0.7'] } });
    expect(await failure(web.fetch('http://both.test/'))).toBe(notPublic('both.test'));
    expect(web.sent).toEqual([]);
  });

  test("is refused at this machine's public address", async () => {
    const web = webTools({ place: { ownAddresses: () => [PUBLIC] } });
    expect(await failure(web.fetch('http://me.test/'))).toBe(notPublic('me.test'));
  });

  test('is refused at the end of a redirect', async () => {
    const site = await startSite({ '/': redirectTo('http://nas.test/admin?x=1') });
    const web = webTools({ sites: [site], dns: { 'nas.test': '192.168.1.9' } });
    expect(await failure(web.fetch('http://news.test/'))).toBe(notPublic('nas.test'));
    expect(web.sent.map(({ url }) => url)).toEqual(['http://news.test/']);
  });

  test('is looked up again for each request, and refused once it has moved inside', async () => {
    const names = {};
    const site = await startSite({
      '/': () => {
        names['news.test'] = '127.0.0.1';
        return redirectTo('/next');
      },
    });
    const web = webTools({ sites: [site], dns: names });
    expect(await failure(web.fetch('http://news.test/'))).toBe(notPublic('news.test'));
    expect(web.sent.map(({ addresses }) => addresses)).toEqual([[PUBLIC]]);
  });

  test("does not learn which port is the harness's", async () => {
    expect(await failure(webTools().fetch('http://127.0.0.1:7058/'))).toBe(notPublic('127.0.0.1:7058'));
  });
});

describe('the harness', () => {
  const refusal = async (host, address, options = {}) => {
    const web = webTools({ named: ['box.test'], ...options, dns: { 'box.test': address, ...options.dns } });
    return [await failure(web.fetch(`http://${host}/`)), web.sent.length];
  };

  test.each([
    '127.0.0.1',
    '127.3.2.1',
    '0.0.0.0',
    '::',
    '::1',
    '::ffff:127.0.0.1',
    '192.168.1.5',
    '::ffff:c0a8:105',
  ])('is refused at its HTTP port on %s, though the host is named', async (address) => {
    const place = { ownAddresses: () => ['192.168.1.5'] };
    expect(await refusal('box.test:7058', address, { place })).toEqual([harness('box.test:7058'), 0]);
  });

  test("is refused at every address of this machine's real interfaces", async () => {
    for (const { address } of Object.values(networkInterfaces()).flat()) {
      const place = { ownAddresses: undefined };
      expect(await refusal('box.test:7058', address, { place })).toEqual([harness('box.test:7058'), 0]);
    }
  });

  test('is refused at the port of its settings, and at the one that it took', async () => {
    expect(await refusal('box.test', '::1', { settings: { http: { port: 80 } } })).toEqual([
      harness('box.test'),
      0,
    ]);
    const taken = { settings: { http: { port: 0 } }, place: { httpPort: () => 41_000 } };
    expect(await refusal('box.test:41000', '::1', taken)).toEqual([harness('box.test:41000'), 0]);
  });

  test.each([
    ['redis://:pw@store.test', 'box.test:6379', '10.0.0.8'],
    ['rediss://store.test:6380/2', 'box.test:6380', '::ffff:10.0.0.8'],
    ['redis://[::1]:6390', 'box.test:6390', '127.0.0.1'],
    ['redis://cloud.test', 'box.test:6379', PUBLIC],
  ])('is refused at its Redis %s, by whatever name', async (redis, host, address) => {
    const options = { settings: { redis }, dns: { 'store.test': '10.0.0.8' } };
    expect(await refusal(host, address, options)).toEqual([harness(host), 0]);
  });

  test("has its Redis's port refused everywhere while that host cannot be looked up", async () => {
    const options = {
      settings: { redis: 'redis://store.test' },
      dns: { 'store.test': { code: 'EAI_AGAIN' } },
    };
    expect(await refusal('box.test:6379', '10.0.0.8', options)).toEqual([
      'forbidden: Port 6379 is refused for now: Arnés cannot tell whether it leads to itself.',
      0,
    ]);
  });

  test('leaves alone the same ports of other machines, and the other ports of its own', async () => {
    const web = webTools({
      sites: [await startSite({ '/': 'Hello' })],
      settings: { redis: 'redis://10.0.0.8' },
      named: ['10.0.0.8', '10.0.0.9', '127.0.0.1'],
    });
    for (const host of ['10.0.0.9:7058', '10.0.0.9:6379', '10.0.0.8:80', '127.0.0.1:6379'])
      expect((await web.fetch(`http://${host}/`)).text).toBe('Hello');
  });
});

test('a request goes to the address that was checked, after one look-up, on a socket of its own', async () => {
  const site = await startSite({ '/': 'Hello' });
  const system = vi
    .spyOn(dns, 'lookup')
    .mockImplementation((_name, _options, answer) =>
      setImmediate(() => answer(new Error('a second look-up'))),
    );
  onTestFinished(() => system.mockRestore());
  const web = webTools({ dns: { 'nas.test': '127.0.0.1' }, named: ['nas.test'], place: { send: undefined } });
  expect((await web.fetch(`http://nas.test:${site.port}/`)).text).toBe('Hello');
  expect(web.lookedUp).toEqual(['nas.test']);
  expect(site.requests).toMatchObject([
    { method: 'GET', headers: { host: `nas.test:${site.port}`, connection: 'close' } },
  ]);
});
