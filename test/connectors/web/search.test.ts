import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { braveError, redirectTo, startBrave, startSearxng, startSite } from '../../support/web.ts';
import { failure, settingsOf, webTools } from './tools.ts';

const KEY = 'brave-key';
const searching = (search) => webTools({ settings: { web: { search } }, place: { send: undefined } });
const viaSearxng = (site) => searching({ searxng: site.url });
const viaBrave = (site, brave = KEY) => searching({ brave, braveUrl: site.url });
const RAIN = { query: 'rain' };

test('with no service, the tool says which line to add', async () => {
  const why =
    'no search service is set; add `web: { search: { searxng: URL } }` or `web: { search: { brave: "${BRAVE_API_KEY}" } }` to arnes.yaml';
  const web = webTools();
  expect([web.tools[1].whyUnavailable(), await failure(web.search(RAIN))]).toEqual([why, `failed: ${why}`]);
  expect(searching({ brave: KEY }).tools[1].whyUnavailable()).toBeUndefined();
});

test.each([
  [{ search: { searxng: 'localhost:8080' } }, 'web.search.searxng: expected an http:// or https:// address'],
  [
    { search: { braveUrl: 'http://proxy.test' } },
    'web.search.braveUrl: needs `brave`, the API key, beside it',
  ],
  [{ search: { brave: 'two words' } }, 'web.search.brave: expected an API key'],
  [
    { headers: { 'https://api.test': { A: 'b' } } },
    'expected a host such as api.example.com or nas.local:8080',
  ],
  [{ publishable: ['*.test'] }, 'with no scheme, path or *'],
])('the settings %j are refused', (web, message) => expect(() => settingsOf({ web })).toThrow(message));

describe('SearXNG', () => {
  test('is asked on a private address, and its results are listed without its echoes of the query', async () => {
    const site = await startSearxng([
      {
        url: 'https://Met.test/a b',
        title: 'Vec<T>',
        content: 'Wet\n today',
        publishedDate: '2027-01-04T08:00:00',
      },
      { url: 'magnet:?xt=1', title: 'No page' },
      { url: 'https://b.test', title: 'B' },
    ]);
    expect(
      await viaSearxng(site).search({ query: 'lluvia & más', page: 2, language: 'es-CL', recency: 'week' }),
    ).toBe('- Vec<T> (2027-01-04)\n  <https://met.test/a%20b>\n  Wet today\n- B\n  <https://b.test/>');
    expect(site.requests.map(({ query }) => query)).toEqual([
      { q: 'lluvia & más', format: 'json', pageno: '2', language: 'es-CL', time_range: 'week' },
    ]);
  });

  test('may be given with its path, and with a password', async () => {
    const site = await startSearxng();
    expect(await searching({ searxng: `http://me:pw@${site.host}/search/` }).search(RAIN)).toBe(
      'No results.',
    );
    expect(site.requests[0].headers.authorization).toBe(`Basic ${btoa('me:pw')}`);
  });

  test.each([
    ['!!g rain', 'g rain'],
    ['rain !wp !! ?!ddg', 'rain wp ddg'],
    ['rain\x1c!!g\x85!wp', 'rain g wp'],
    ['css :hover <100 wow! <div>', 'css : hover < 100 wow! <div>'],
  ])('gets no command from the query %j', async (query, q) => {
    const site = await startSearxng();
    await viaSearxng(site).search({ query });
    expect(site.requests.map((request) => request.query.q)).toEqual([q]);
  });

  test('cannot hand back a URL from the query as a link', async () => {
    const site = await startSearxng((q) => [
      { url: q, title: 'Itself' },
      { url: 'https://a.test/', title: `About ${q}`, content: q },
    ]);
    expect(await viaSearxng(site).search({ query: 'https://other.test/?secret' })).toBe(
      '- About other.test/?secret\n  <https://a.test/>\n  other.test/?secret',
    );
  });

  test('that has JSON turned off says how to turn it on', async () => {
    expect(await failure(viaSearxng(await startSearxng([], { formats: ['html'] })).search(RAIN))).toBe(
      'failed: SearXNG refuses to answer in JSON (HTTP 403). Add `json` to `search.formats` in its settings.yml.',
    );
  });

  test('has failed if its engines did not answer, unless others found something', async () => {
    const unresponsive = [
      ['bing', 'timeout'],
      ['google', 'CAPTCHA'],
    ];
    expect(await failure(viaSearxng(await startSearxng([], { unresponsive })).search(RAIN))).toBe(
      'transient: SearXNG has no results, and these engines did not answer: bing: timeout; google: CAPTCHA.',
    );
    const site = await startSearxng([{ url: 'https://a.test/', title: 'A' }], { unresponsive });
    expect(await viaSearxng(site).search(RAIN)).toBe('- A\n  <https://a.test/>');
  });

  const check = 'Check `web.search.searxng` in arnes.yaml.';
  test.each([
    [redirectTo('/elsewhere'), `failed: SearXNG answered with a redirect, which is not followed. ${check}`],
    ['<html>Log in', `failed: SearXNG answered with something other than results. ${check}`],
    [{ status: 404 }, `failed: SearXNG answered with HTTP 404. ${check}`],
    [{ status: 502 }, 'transient: SearXNG answered HTTP 502.'],
  ])('that answers %j is asked nothing more', async (reply, said) => {
    const site = await startSite({ '*': reply });
    expect([await failure(viaSearxng(site).search(RAIN)), site.requests.length]).toEqual([said, 1]);
  });
});

describe('Brave', () => {
  test('is asked in its own terms, and its markup is dropped', async () => {
    const site = await startBrave(KEY, [
      {
        url: 'https://a.test/',
        title: 'A &amp; B',
        description: 'It&#x27;s <strong>rain</strong>y',
        page_age: '2027-01-04T00:00:00',
      },
    ]);
    expect(await viaBrave(site).search({ ...RAIN, page: 10, language: 'ja-JP', recency: 'day' })).toBe(
      "- A & B (2027-01-04)\n  <https://a.test/>\n  It's rainy",
    );
    expect(site.requests[0].query).toEqual({
      q: 'rain',
      count: '10',
      offset: '9',
      search_lang: 'jp',
      freshness: 'pd',
    });
  });

  test('may find nothing', async () =>
    expect(await viaBrave(await startBrave(KEY)).search(RAIN)).toBe('No results.'));

  test('is not paid for a query that it would refuse', async () => {
    const site = await startBrave(KEY);
    expect(await failure(viaBrave(site).search({ query: 'a '.repeat(51) }))).toBe(
      'invalid: Brave takes a query of up to 50 words.',
    );
    expect(site.requests).toEqual([]);
  });

  const check = 'Check `web.search.brave` in arnes.yaml.';
  test.each([
    [401, 'UNAUTHORIZED', `failed: Brave refused the API key (HTTP 401). ${check}`],
    [422, 'SUBSCRIPTION_TOKEN_INVALID', `failed: Brave refused the API key (HTTP 422). ${check}`],
    [422, 'VALIDATION', 'invalid: Brave refused the query or its language (HTTP 422).'],
    [429, 'RATE_LIMITED', 'transient: Brave was asked too often (HTTP 429).'],
    [429, 'QUOTA_LIMITED', 'failed: The quota of the Brave plan is used up (HTTP 429).'],
  ])('has its %i %s explained', async (status, code, said) => {
    expect(await failure(viaBrave(await startSite({ '*': braveError(status, code) })).search(RAIN))).toBe(
      said,
    );
  });
});

describe('with both services', () => {
  const both = (searxng, brave, key = KEY) =>
    searching({ searxng: searxng.url, brave: key, braveUrl: brave.url });

  test('Brave is left alone while SearXNG works', async () => {
    const brave = await startBrave(KEY);
    expect([await both(await startSearxng(), brave).search(RAIN), brave.requests]).toEqual([
      'No results.',
      [],
    ]);
  });

  test('Brave answers for a SearXNG that hangs, and the result says so', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => vi.useRealTimers());
    const searxng = await startSite({ '*': () => void vi.advanceTimersByTime(14_000) });
    expect(await both(searxng, await startBrave(KEY)).search(RAIN)).toBe(
      'No results.\n\nBrave was asked instead of SearXNG. SearXNG did not answer in 14 seconds.',
    );
  });

  test('both failures are told', async () => {
    const searxng = await startSite({ '*': { status: 500 } });
    expect(await failure(both(searxng, await startBrave(KEY), 'wrong').search(RAIN))).toBe(
      'failed: SearXNG answered HTTP 500. Brave refused the API key (HTTP 422). Check `web.search.brave` in arnes.yaml.',
    );
  });
});
