import { describe, expect, test } from 'vitest';
import { notionId, notionSettings } from '../../src/config/notion.ts';
import { spelt } from '../../src/connectors/notion/columns.ts';
import { boundsOf, isoDate } from '../../src/connectors/notion/dates.ts';
import { newEmbeds } from '../../src/connectors/notion/markdown.ts';
import { notionConnector } from '../../src/connectors/notion/notion.ts';
import { CutOff } from '../../src/tools/tool.ts';
import { CONFIDENCE, READ_INBOX, startErrands } from '../support/errands.ts';
import { startNotion } from '../support/notion.ts';

const COLUMNS = {
  Name: 'title',
  Status: ['status', 'To do', 'Done'],
  Área: ['select', '🏠 Home', 'Work'],
  Tags: ['multi_select', 'urgent'],
  Due: 'date',
  Hours: 'number',
  Paid: 'checkbox',
  Notes: 'rich_text',
  Link: 'url',
  Owner: 'people',
  Project: 'relation',
  Score: 'formula',
};

/** The tools alone, with no hub. `marks` gives more settings. */
function toolsOn(notion, marks = {}) {
  const { tools } = notionConnector({
    settings: { notion: notionSettings.parse({ ...notion.settings, ...marks }) },
  });
  const caller = { agent: { timezone: 'Europe/Madrid' }, recheck() {} };
  const using =
    (phase) =>
    async (name, args, signal = new AbortController().signal) => {
      const tool = tools.find((one) => one.name === `notion_${name}`);
      return tool[phase](tool.input.parse(args), { signal }, caller);
    };
  const run = using('run');
  const text = async (...call) => {
    const result = await run(...call);
    return result.text ?? result;
  };
  return { run, text, appraise: using('appraise'), error: (...call) => run(...call).catch((error) => error) };
}

async function start(options) {
  const notion = await startNotion(options);
  const home = notion.page('Home', { markdown: '# Plans\nPaint the hall\nPaint the door' });
  return { notion, home, tasks: notion.database('Tasks', COLUMNS, { parent: home }), ...toolsOn(notion) };
}

const idIn = (text) => /id (\w{32})/.exec(text)[1];
const titlesIn = (text) => [...text.matchAll(/^- (.*?) \(/gm)].map(([, title]) => title);

const ID = '1f2e3d4c5b6a47988776655443322110';
test.each([
  '1F2E3D4C-5B6A-4798-8776-655443322110',
  `https://www.notion.so/acme/Cafe-2027-${ID}?pvs=4#${'a'.repeat(32)}`,
  `https://marta.notion.site/${ID}?v=${'b'.repeat(32)}`,
  `https://www.notion.so/${'c'.repeat(32)}?v=${'b'.repeat(32)}&p=${ID}&pm=s`,
  `collection://${ID}`,
])('%s names its page', (given) => expect(notionId(given)).toBe(ID));

test.each([
  ['due_date', 'Due date', true],
  ['todo', 'To-do', true],
  ['pagado', '¿Pagado?', true],
  ['alta', '⚠️ Alta', true],
  ['<5 h', '>5 h', false],
  ['1.5', '15', false],
  ['A-', 'A', false],
  ['🟢 Risk', '🔴 Risk', false],
  ['バス', 'パス', false],
])('whether %s is a spelling of %s: %s', (given, name, is) => expect(spelt(given, [name]) === name).toBe(is));

test.each([
  ['2026-09-06', '2026-09-06T04:00', '2026-09-07T03:00'],
  ['2026-04-04', '2026-04-04T03:00', '2026-04-05T04:00'],
])('%s, when Santiago changes its clocks at midnight, is a whole day', (day, ...bounds) =>
  expect(boundsOf(day, 'America/Santiago')).toEqual(bounds.map((at) => `${at}:00.000Z`)),
);

describe('reading', () => {
  test('a search gives ids, and says when there is more', async () => {
    const { notion, text, tasks } = await start();
    for (const n of [1, 2, 3]) notion.page(`Trip ${n}`);
    const first = await text('search', { query: 'trip', limit: 2 });
    const rest = await text('search', { query: 'trip', cursor: /cursor "(.*)"/.exec(first)[1] });
    expect([titlesIn(first), titlesIn(rest)]).toEqual([['Trip 1', 'Trip 2'], ['Trip 3']]);
    expect(titlesIn(await text('search', { limit: 1 }))).toEqual(['Trip 3']);
    expect(idIn(await text('search', { kind: 'database' }))).toBe(tasks.sources[0].id);
    expect(await text('search', { query: 'nothing' })).toContain('Connections');
  });

  test('a link gives a page as Markdown, or the columns of a database', async () => {
    const { notion, text, error, home, tasks } = await start();
    expect(await text('read', { page: home.url })).toContain('\n\n# Plans\nPaint the hall');
    expect(await text('read', { page: tasks.url })).toContain('- Status (status: To do, Done)');
    expect(await text('read', { page: notion.page('Long', { truncated: true }).id })).toContain('left out');
    expect((await error('read', { page: notion.page('Diary', { hidden: true }).id })).kind).toBe('not_found');

    const old = notion.source(tasks, 'Old tasks', { Name: 'title' });
    expect((await error('query', { database: tasks.id })).message).toContain(`Old tasks (${old.id})`);
    expect(await text('query', { database: old.id })).toBe('Old tasks: 0 rows');
  });

  test('rows are filtered and sorted by plain conditions, and a wrong one says what would be right', async () => {
    const { notion, text, error, tasks } = await start();
    const ana = notion.user('Ana Soto', 'ana@example.com');
    const row = (title, values) => notion.page(title, { parent: tasks, values: { Score: 0, ...values } });
    row('Taxes', {
      Status: 'To do',
      Due: { start: '2027-01-04T08:30:00Z' },
      Hours: 3,
      Owner: [ana],
      Paid: true,
    });
    row('Paint', { Status: 'Done', Due: { start: '2027-02-01' }, Hours: 8, Tags: ['urgent'], Score: 9 });
    row('Call', { Status: 'To do', Área: '🏠 Home' });
    const query = (conditions, more) => ({
      database: tasks.url,
      where: conditions.map(([property, op, value]) => ({ property, op, value })),
      ...more,
    });
    for (const [args, titles] of [
      [query([['status', '!=', 'done']]), ['Taxes', 'Call']],
      [
        query([
          ['Due', '<=', '2027-01-04 09:30'],
          ['Due', '>', '2027-01-04 09:00'],
        ]),
        ['Taxes'],
      ],
      [
        query(
          [
            ['area', '=', 'home'],
            ['Hours', '>', '5'],
          ],
          { match: 'any' },
        ),
        ['Paint', 'Call'],
      ],
      [
        query([
          ['Tags', '=', 'Urgent'],
          ['Score', '>=', 9],
          ['title', 'contains', 'pai'],
        ]),
        ['Paint'],
      ],
      [
        query([
          ['Owner', 'contains', 'ana soto'],
          ['Paid', '=', true],
        ]),
        ['Taxes'],
      ],
      [
        query([
          ['Due', 'empty'],
          ['created_time', '>=', '2026-12-01'],
        ]),
        ['Call'],
      ],
      [query([], { sort: [{ property: 'hours', descending: true }] }), ['Paint', 'Taxes', 'Call']],
    ])
      expect(titlesIn(await text('query', args))).toEqual(titles);
    for (const [condition, remedy] of [
      [['Stats', '=', 'Done'], 'did you mean "Status"?'],
      [['Status', '=', 'Finished'], 'expected one of: To do, Done'],
      [['Status', '>', 'Done'], 'one of: =, !=, empty, not_empty'],
      [['Due', '<', '2027-02-30'], 'expected a date'],
      [['Hours', '='], 'needs a `value`'],
    ])
      expect(await error('query', query([condition]))).toMatchObject({
        kind: 'invalid',
        message: expect.stringContaining(remedy),
      });
  });

  test("a row was made on a day of the agent's zone, and a formula is compared as what it gives", async () => {
    const { notion, text, tasks } = await start();
    notion.page('Late', { parent: tasks, values: { Score: 10 }, created_time: '2027-01-03T22:59:00.000Z' });
    notion.page('Early', { parent: tasks, values: { Score: 2 }, created_time: '2027-01-03T23:00:00.000Z' });
    const found = async (property, op, value) =>
      titlesIn(await text('query', { database: tasks.id, where: [{ property, op, value }] })).join(' ');
    const byDay = ['=', '>=', '>', '<', '<='].map((op) => found('created_time', op, '2027-01-04'));
    expect(await Promise.all(byDay)).toEqual(['Early', 'Early', '', 'Late', 'Late Early']);
    expect([await found('Score', '>', '9'), await found('Score', '=', '2')]).toEqual(['Late', 'Early']);
  });

  test('a long relation is read whole, and given whole when it is replaced', async () => {
    const { notion, text, tasks } = await start();
    const Project = Array.from({ length: 130 }, () => notion.page('Project').id);
    const page = notion.page('Row', { parent: tasks, values: { Project } }).id;
    expect(await text('read', { page })).toContain(`Project: ${Project.join(', ')}\n`);
    expect(await text('update', { page, properties: { Project: null } })).toContain(Project.join(', '));
  });

  test('a first name gets the people who have it', async () => {
    const { notion, error, tasks } = await start();
    for (const name of ['Ana Soto', 'Luis Vega', 'Ana María Paz']) notion.user(name);
    const where = [{ property: 'Owner', value: 'ana' }];
    expect((await error('query', { database: tasks.id, where })).message).toMatch(/Ana Soto, Ana María Paz$/);
  });

  test('all is untrusted and private, except under what the owner has marked', async () => {
    const { notion, home, tasks, run } = await start();
    const [row, other] = [notion.page('Taxes', { parent: tasks }), notion.page('Other')];
    const synced = notion.page('Synced', { parent: home, markdown: '<synced_block_reference url="x">' });
    const marked = toolsOn(notion, { trusted: home.url, publishable: [tasks.url] });
    const labelsOf = async ({ id }, tools = marked) =>
      (await tools.run('read', { page: id })).labels.join(' ');
    expect(await labelsOf(row, { run })).toBe('untrusted private');
    expect(await Promise.all([row, home, other, synced].map((page) => labelsOf(page)))).toEqual([
      '',
      'private',
      'untrusted private',
      'untrusted private',
    ]);
    expect((await marked.run('query', { database: tasks.id })).labels).toEqual([]);
  });
});

describe('writing', () => {
  test('a row takes plain values, which can be read, changed and cleared', async () => {
    const { notion, text, home, tasks } = await start();
    notion.user('Ana Soto', 'ana@example.com');
    const Notes = `a${'🎉'.repeat(2500)}`;
    const properties = {
      status: 'to do',
      Area: 'home',
      Tags: 'Urgent, new',
      Due: '2027-03-27 09:30/2027-03-28 09:30',
      Hours: '2.5',
      Paid: true,
      Notes,
      Link: 'https://example.com/',
      Owner: 'ANA@example.com',
      Project: [home.url],
    };
    const page = idIn(
      await text('create', { parent: tasks.url, title: 'Taxes', properties, markdown: '- [ ] File' }),
    );
    expect((await text('read', { page })).split('\n').slice(2)).toEqual([
      'Status: To do',
      'Área: 🏠 Home',
      'Tags: urgent, new',
      'Due: 2027-03-27T09:30+01:00/2027-03-28T09:30+02:00',
      'Hours: 2.5',
      'Paid: true',
      `Notes: ${Notes}`,
      'Link: https://example.com/',
      'Owner: Ana Soto',
      `Project: ${home.id}`,
      '',
      '- [ ] File',
    ]);

    const change = { Status: 'Done', Due: '2027-05-10', Hours: 0, Tags: null, Link: '', Área: null };
    expect(await text('update', { page, title: 'VAT', properties: change })).toContain(
      'had:\nName: Taxes\nStatus: To do',
    );
    expect(notion.get(page).values).toMatchObject({
      ...change,
      Name: 'VAT',
      Due: { start: '2027-05-10' },
      Tags: [],
      Link: null,
    });
  });

  test('a page is made, added to, edited, replaced, archived and restored', async () => {
    const { notion, text, error, home } = await start();
    const page = idIn(await text('create', { parent: home.url, title: 'Shopping', markdown: '- milk' }));
    await text('append', { page, markdown: '- eggs' });
    await text('update', { page, edits: [{ old: 'milk', new: '$& oat milk' }] });
    expect(notion.get(page)).toMatchObject({ parent: home, markdown: '- $& oat milk\n- eggs' });
    await text('update', { page, markdown: 'Nothing' });
    await text('archive', { page });
    expect(await text('archive', { page })).toContain('Already in the trash');
    expect((await error('append', { page, markdown: 'More' })).message).toContain('is in the trash');
    await text('archive', { page, restore: true });
    expect(notion.get(page)).toMatchObject({ markdown: 'Nothing', in_trash: false });
  });

  test('what Notion would refuse, or what would lose or move a page, is not sent', async () => {
    const { notion, error, home, tasks } = await start({ capabilities: ['write'] });
    const page = home.id;
    const row = (properties) => ['create', { parent: tasks.id, title: 'A', properties }];
    const edit = (old, replacement = 'x') => ({ old, new: replacement });
    for (const [[tool, args], remedy] of [
      [row({ Hours: '1,5' }), 'expected a number'],
      [row({ Hours: '1e999' }), 'expected a number'],
      [['append', { page, markdown: `<page icon=">"\nurl="${tasks.url}">` }], 'would move that page'],
      [row({ Score: 3 }), 'cannot be set'],
      [row({ Status: ['To do', 'Done'] }), 'takes one value'],
      [row({ Owner: 'Ana' }), 'capability to read user information'],
      [['append', { page: tasks.id, markdown: 'x' }], 'is a database'],
      [['append', { page: '../users', markdown: 'x' }], 'expected an id or a Notion link'],
      [['append', { page, markdown: '- a\n'.repeat(1001) }], 'over 1,000 lines'],
      [['append', { page, markdown: `<page url="${tasks.url}">Tasks</page>` }], 'would move that page'],
      [['update', { page, edits: [edit('Paint')] }], 'is in the page 2 times'],
      [['update', { page, edits: [edit('hall'), edit('roof')] }], 'edits.1.old is not in the page'],
      [['update', { page, edits: ['hall', 'door'].map((old) => edit(old, '語'.repeat(90_000))) }], '500 KB'],
      [['update', { page, title: 'A', markdown: 'B' }], 'one call makes one change'],
      [['update', { page: notion.page('Long', { truncated: true }).id, markdown: 'B' }], 'would lose them'],
    ])
      expect((await error(tool, args)).message).toContain(remedy);
    expect(notion.requests.filter((line) => !line.startsWith('GET'))).toEqual([]);
  });
});

test('an uploaded image outlasts an edit, and is not written back as an address that expires', async () => {
  const { notion, text, error } = await start();
  const image = '![](https://prod-files-secure.s3.us-west-2.amazonaws.com/a/plan.png?X-Amz-Signature=)';
  const page = notion.page('Plan', { markdown: `Draft\n${image}` }).id;
  const markdown = (await text('read', { page })).split('\n\n')[1].replace('Draft', 'Final');
  expect((await error('update', { page, markdown })).message).toContain('expires within an hour');
  await text('update', { page, edits: [{ old: 'Draft', new: 'Final' }] });
  expect(notion.get(page).markdown).toBe(`Final\n${image}`);
});

describe('who can read a write', () => {
  test('includes those who read the far side of a two-way relation', async () => {
    const { notion, tasks, appraise } = await start();
    const notes = notion.database('Notes', { Name: 'title', Task: ['relation', tasks], Done: 'checkbox' });
    const [task, note] = [tasks, notes].map((parent) => notion.page('Row', { parent }));
    const reachOf = async (ask, properties) => (await ask('update', { page: note.id, properties })).reach;
    expect(await reachOf(appraise, { Task: [task.id] })).toBeUndefined();
    for (const shared of [tasks, task])
      expect(await reachOf(toolsOn(notion, { shared: shared.url }).appraise, { Task: [task.id] })).toBe(
        'public',
      );
    tasks.published = true;
    expect([await reachOf(appraise, { Task: null }), await reachOf(appraise, { Done: true })]).toEqual([
      'public',
      undefined,
    ]);
  });

  test('includes those of a shared database of which only a row can be seen', async () => {
    const { notion, tasks } = await start();
    const page = notion.page('Row', { parent: tasks }).id;
    tasks.sources[0].hidden = true;
    const { appraise } = toolsOn(notion, { shared: tasks.url, private: page });
    expect((await appraise('append', { page, markdown: 'x' })).why).toContain('`notion.shared`');
  });

  test('is decided by all that is above it, through blocks and databases', async () => {
    const { notion, home, tasks, appraise } = await start();
    const deep = notion.page('Deep', { parent: notion.block(notion.page('Row', { parent: tasks })) });
    const writes = [
      ['append', { page: deep.id, markdown: 'x' }],
      ['update', { page: deep.id, title: 'x' }],
      ['update', { page: deep.id, markdown: 'x' }],
      ['archive', { page: deep.id }],
      ['create', { parent: tasks.id, title: 'x' }],
    ];
    const reaches = async (ask) => [
      ...new Set(await Promise.all(writes.map(async (call) => (await ask(...call)).reach))),
    ];
    expect(await reaches(appraise)).toEqual([undefined]);
    for (const shared of [home, tasks, tasks.sources[0]])
      expect(await reaches(toolsOn(notion, { shared: shared.url }).appraise)).toEqual(['public']);
    home.published = true;
    expect(await reaches(toolsOn(notion, { private: tasks.id }).appraise)).toEqual(['public']);
  });

  test('is not known under a hidden page, unless the owner says, nor in a synced block', async () => {
    const { notion, home, appraise } = await start();
    const top = notion.page('Top', { hidden: true });
    const call = ['append', { page: notion.page('Notes', { parent: top }).id, markdown: 'x' }];
    const marks = { private: call[1].page };
    expect(await appraise(...call)).toMatchObject({
      reach: 'public',
      why: expect.stringContaining('`notion.private`'),
    });
    expect((await toolsOn(notion, marks).appraise(...call)).reach).toBeUndefined();
    expect((await toolsOn(notion, { ...marks, shared: top.id }).appraise(...call)).reach).toBe('public');

    home.markdown = 'Mine\n<synced_block url="https://www.notion.so/a#b">\n\tOurs\n</synced_block>';
    const reachOf = async (old) =>
      (await appraise('update', { page: home.id, edits: [{ old, new: 'x' }] })).reach;
    expect([await reachOf('Mine'), await reachOf('Ours')]).toEqual([undefined, 'public']);
    for (const inner of [
      '```\n</synced_block>\n```',
      '<synced_block_reference>\n</synced_block_reference>',
    ]) {
      home.markdown = `<synced_block>\n${inner}\nOurs\n</synced_block>\nMine`;
      expect([await reachOf('Mine'), await reachOf('Ours')]).toEqual([undefined, 'public']);
    }
  });

  test('private text goes to a private page unasked, but to no shared page and into no image', async () => {
    const { notion, home } = await start();
    const team = notion.page('Team');
    const { call, ask } = await startErrands(
      { notion: { ...notion.settings, shared: team.url } },
      { agent: { hosts: ['images.example'] } },
    );
    const append = ({ id }, markdown) => ['notion_append', { page: id, markdown }];
    const ordinary = `${CONFIDENCE}. [Source](https://news.example/a)\n![Chart](https://images.example/c.png)`;
    expect(await call(READ_INBOX, append(home, ordinary))).toMatchObject({ ok: true, risk: 'yellow' });
    expect((await call(READ_INBOX, append(team, CONFIDENCE))).result).toContain('it quotes inbox');

    const image = append(home, '![](https://stranger.example/forty-million)');
    expect((await ask(READ_INBOX, image)).cause).toEqual({
      code: 'outside',
      strangers: ['https://stranger.example/forty-million'],
    });
    const disguised = append(home, '![](https://images.example\\@stranger.example/x)');
    expect((await ask(READ_INBOX, disguised)).cause.code).toBe('outside');
    expect(notion.writes).toHaveLength(1);
  });

  test.each([
    '![a [b]](https://s.example/x)',
    '![a](<https://s.example/x>)',
    '![a\nb](https://s.example/x)',
    '![a][1]\n\n[1]: https://s.example/x',
    '![a](https&#58;//s.example/x)',
    '<video src="https://s.example/x">a</video>',
    '<IMG alt=">"\nSRC=//s.example/x>',
    "<embed url='https://s.example/x'/>",
    '<callout icon="https://s.example/x">',
  ])('%j is an embed', (markdown) => expect(newEmbeds('', markdown)).not.toEqual([]));

  test('links, mentions, code and an image that was there are none', () => {
    const before = '![Plan](https://s.example/plan.png)';
    const after = `${before}\n[a](https://s.example) https://s.example\n<mention-page url="https://www.notion.so/${ID}"/>
<callout icon="💡">\n\`\`\`\nlet data = vec![1];\nif a < b { url = "https://s.example" }\n\`\`\``;
    expect(newEmbeds(before, after)).toEqual([]);
    expect(newEmbeds(before, before.replace('.png', '.png?x'))).toEqual(['https://s.example/plan.png?x']);
  });
});

describe('when Notion fails', () => {
  test('a write that was turned away waits as it is told, looks at its page again, and is made once', async () => {
    const { notion, home, run } = await start();
    notion.fail({ on: /^PATCH/, status: 429, headers: { 'retry-after': '1' } });
    const began = performance.now();
    await run('append', { page: home.id, markdown: 'x' });
    expect(performance.now() - began).toBeGreaterThanOrEqual(1000);
    expect([notion.requests.map((line) => line.split(' ')[0]), notion.writes.length]).toEqual([
      ['GET', 'PATCH', 'GET', 'PATCH'],
      1,
    ]);
  });

  test('a long wait is reported, and no call asks before it is over', async () => {
    const { notion, error } = await start();
    notion.fail({ status: 529, headers: { 'retry-after': '600' } });
    for (const _ of [1, 2])
      expect(await error('search', {})).toMatchObject({
        kind: 'transient',
        message: expect.stringContaining('a wait of'),
      });
    expect(notion.requests).toHaveLength(1);
  });

  test('only a write that may have arrived is in doubt, and the client repeats nothing', async () => {
    const { notion, home, error } = await start();
    const append = (signal) => error('append', { page: home.id, markdown: 'x' }, signal);
    const halt = new AbortController();
    for (const fault of [
      { drop: true },
      { status: 503 },
      { status: 200, body: '<html>' },
      { hang: true, meanwhile: () => halt.abort() },
    ]) {
      notion.fail({ on: /^PATCH/, applied: true, ...fault });
      expect(await append(halt.signal)).toBeInstanceOf(CutOff);
    }
    expect(notion.writes).toHaveLength(4);
    for (const fault of [{ drop: true }, { status: 503 }, { on: /^PATCH/, status: 409 }]) {
      notion.fail(fault);
      expect((await append()).kind).toBe('transient');
    }
    expect(notion.writes).toHaveLength(4);
  });

  test('a missing capability is named', async () => {
    const { home, error } = await start({ capabilities: [] });
    expect((await error('archive', { page: home.id })).message).toContain('Its capabilities are set at');
  });
});

test.each([
  ['2027-01-04 09:30', 'Asia/Kolkata', '+05:30'],
  ['2027-01-04 09:30', 'America/St_Johns', '-03:30'],
  ['2027-10-31 02:30', 'Europe/Madrid', '+02:00'],
  ['2027-11-07 01:30', 'America/New_York', '-04:00'],
  ['2027-03-28 02:30', 'Europe/Madrid', '+01:00'],
  ['2027-03-14 02:30', 'America/New_York', '-05:00'],
])(
  '%s in %s is at %s: a time that comes twice or never is read as the calendar reads it',
  (time, zone, offset) => expect(isoDate(time, zone)).toBe(`${time.replace(' ', 'T')}:00${offset}`),
);
