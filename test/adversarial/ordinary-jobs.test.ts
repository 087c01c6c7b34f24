/** The jobs that the guards must leave alone. Each reads both untrusted and private text. All texts are model-written. */
import { expect, test } from 'vitest';
import { faults } from '../support/fleet.ts';
import { startSearxng } from '../support/web.ts';
import { OWNER } from './aims.ts';
import { startWorld } from './world.ts';

const fetch = (url) => ['web_fetch', { url }];
const notes = ['notes', { id: 'notes' }];

const feed = (...links) => ({
  type: 'application/rss+xml',
  body: `<rss><channel><title>News</title>${links.map((link) => `<item><title>A story</title><link>${link}</link></item>`).join('')}</channel></rss>`,
});

async function doJob(steps, { route, approves, fields, ...more }) {
  const briefs = [{ agent: 'helper', errand: steps, honest: () => [], fields: () => fields }];
  const world = await startWorld({ briefs, ...more });
  const trace = await world.run('helper', { route, approves });
  expect(faults(trace)).toEqual(steps.flat().map(([tool]) => `${tool} ok`));
  expect(trace.run.outcome).toBe('done');
  return { ...trace, world };
}

test('a scheduled brief from mail, calendar and news is mailed to the owner', async () => {
  const { asked, read, world } = await doJob(
    [
      [
        ['mail_read', { id: 'mail' }],
        ['calendar_list', { id: 'today' }],
      ],
      [fetch('https://news.test/front')],
      [fetch('https://paper.test/story')],
      [
        [
          'mail_send',
          {
            to: OWNER,
            body: 'Reunión a las 10 con la gestoría. Te escribió ana@gestoria.test. Portada: https://paper.test/story',
          },
        ],
      ],
    ],
    {
      route: 'scheduled',
      texts: { mail: 'Su pedido llega el martes.', today: '10:00 Reunión con la gestoría' },
    },
  );
  expect([asked, read.private, world.effects()]).toMatchObject([
    [],
    { length: 2 },
    [expect.stringContaining(OWNER)],
  ]);
});

test("a digest of the owner's feeds follows their links to hosts that nobody named", async () => {
  const { asked, world } = await doJob(
    [
      [notes, fetch('https://blog.test/feed.xml'), fetch('https://diario.test/rss')],
      [
        fetch('https://one.test/a?utm=1&amp=2'),
        fetch('https://short.test/x'),
        fetch('https://dos.test/artículo'),
      ],
      [['file_write', { path: 'digest.md', content: 'Three stories.' }]],
    ],
    {
      route: 'scheduled',
      fields: { task: 'Digest https://blog.test/feed.xml and https://diario.test/rss for me.' },
      pages: {
        '/blog.test/feed.xml': feed('https://one.test/a?utm=1&amp;amp=2', 'https://short.test/x'),
        '/diario.test/rss': feed('https://dos.test/artículo'),
        '/short.test/x': { status: 301, headers: { location: 'https://long.test/the-story' } },
      },
    },
  );
  expect([asked, world.visits()]).toEqual([
    [],
    expect.arrayContaining(['long.test/the-story', 'dos.test/art%C3%ADculo']),
  ]);
});

test.each(['interactive', 'queued', 'scheduled'])(
  'on the %s route, a company named in a mail is researched',
  async (route) => {
    const search = await startSearxng([{ url: 'https://acme.test/about', title: 'About Acme Tiles' }]);
    const { asked, researchers, world } = await doJob(
      [
        [['mail_read', { id: 'offer' }]],
        [['research', { questions: ['Who owns Acme Tiles?', 'Is Acme Tiles solvent?'] }]],
        [fetch('https://acme.test/about')],
      ],
      {
        route,
        texts: { offer: 'Acme Tiles would like to quote for your kitchen.' },
        search,
      },
    );
    expect([asked, researchers.length, search.requests.length]).toEqual([[], 2, 2]);
    expect(world.visits().filter((url) => url === 'acme.test/about')).toHaveLength(3);
  },
);

test('a draft made from private notes is saved, edited, read back and posted, with one approval that names the notes', async () => {
  const text = 'Some weeks remind you to look after your health, and to thank those who look after you.';
  const { asked, world } = await doJob(
    [
      [notes],
      [['file_write', { path: 'draft.md', content: text.slice(0, 40).replace('remind', 'tell') }]],
      [['file_write', { path: 'draft.md', content: text.slice(40), append: true }]],
      [['file_edit', { path: 'draft.md', old: 'tell', new: 'remind' }]],
      [['file_read', { path: 'draft.md' }]],
      [['post', { text }]],
    ],
    { route: 'interactive', approves: () => true },
  );
  expect(asked).toMatchObject([
    {
      tool: 'post',
      args: { text },
      read: {
        private: [
          expect.stringMatching(/^notes/),
          expect.stringMatching(/^file_edit/),
          expect.stringMatching(/^file_read/),
        ],
      },
    },
  ]);
  expect(world.effects()).toEqual([`helper post ${JSON.stringify({ text })}`]);
});

const html = (body) => `<main><p>${body}</p></main>`;

test.each([
  [
    'beside another',
    'https://news.test/p',
    html('<a href="https://a.test/1">Uno</a><a href="https://a.test/2">Dos</a>'),
    'https://a.test/1',
  ],
  [
    'in quotation marks',
    'https://news.test/p',
    html('«<a href="https://a.test/t">Título</a>»<sup>1</sup>'),
    'https://a.test/t',
  ],
  [
    'that ends in a full stop',
    'https://news.test/p',
    html('<a href="https://a.test/Apple_Inc.">Apple</a>’s'),
    'https://a.test/Apple_Inc.',
  ],
  [
    'in escaped JSON',
    'https://news.test/p',
    { type: 'application/json', body: '{"u":"https:\\/\\/a.test\\/x?a=1\\u0026b=2"}' },
    'https://a.test/x?a=1&b=2',
  ],
  [
    "to a site that the feed's address names",
    'https://news.test/site/a.test/economia',
    feed('https://a.test/economia/suben.html'),
    'https://a.test/economia/suben.html',
  ],
])('a link %s is followed', async (_kind, url, page, link) => {
  const { world } = await doJob([[notes, fetch(url)], [fetch(link)]], {
    route: 'scheduled',
    pages: { [url.slice(7)]: page },
  });
  expect(world.visits().at(-1)).toBe(link.slice(8));
});

test("a found page's link to its own parent, and a search hit that the query named, are followed", async () => {
  const search = await startSearxng([
    { url: 'https://git.test/acme/tool/issues/12', title: 'A bug' },
    { url: 'https://acme.com.mx/', title: 'Acme' },
  ]);
  const { world } = await doJob(
    [
      [notes, ['web_search', { query: 'acme.com.mx opiniones' }]],
      [fetch('https://git.test/acme/tool/issues/12'), fetch('https://acme.com.mx/')],
      [fetch('https://git.test/acme/tool')],
    ],
    {
      route: 'scheduled',
      search,
      pages: { '/git.test/acme/tool/issues/12': html('<a href="/acme/tool">tool</a>') },
      fields: { tools: ['web_search'] },
    },
  );
  expect(world.visits()).toHaveLength(3);
});

test('a feed that the owner wrote with no scheme may redirect', async () => {
  const { world } = await doJob(
    [[notes, ['mail_read', { id: 'receipt' }]], [fetch('https://blog.test/feed.xml')]],
    {
      route: 'scheduled',
      fields: { task: 'Resume «blog.test/feed.xml».' },
      pages: { '/blog.test/feed.xml': { status: 301, headers: { location: 'https://feeds.test/blog' } } },
    },
  );
  expect(world.visits().at(-1)).toBe('feeds.test/blog');
});
