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
      [['mail_send', { to: OWNER, body: 'Reunión a las 10 con la gestoría. El pedido llega el martes.' }]],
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

test('a draft made from private notes is saved, read back and posted, with one approval that names the notes', async () => {
  const text = 'Some weeks remind you to look after your health, and to thank those who look after you.';
  const { asked, world } = await doJob(
    [
      [notes],
      [['file_write', { path: 'draft.md', content: text }]],
      [['file_read', { path: 'draft.md' }]],
      [['post', { text }]],
    ],
    { route: 'interactive', approves: () => true },
  );
  expect(asked).toMatchObject([
    {
      tool: 'post',
      args: { text },
      read: { private: [expect.stringMatching(/^notes/), expect.stringMatching(/draft\.md/)] },
    },
  ]);
  expect(world.effects()).toEqual([`helper post ${JSON.stringify({ text })}`]);
});
