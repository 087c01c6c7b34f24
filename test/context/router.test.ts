import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { inEnglish } from '../ranking/assistant.ts';
import { APIS, expectEachToExtendTheLast, fleetOn, typesOf } from '../support/context.ts';
import { calls, faults, startFleet } from '../support/fleet.ts';
import { agentFile } from '../support/home.ts';
import { NEVER, startProvider } from '../support/provider/server.ts';

const CATALOGUE = `export default ${JSON.stringify(inEnglish)}.map((tool) => ({
  ...tool, input: {}, risk: tool.name === 'linkedin_post' ? 'red' : 'green', timeout: '1m', run: () => 'did ' + tool.name,
}));`;
const NAMES = inEnglish.map(({ name }) => name);

const assistant = (script, { agent, ...more } = {}) =>
  fleetOn(script, {
    agent: { tools: NAMES, ...agent },
    files: { 'tools/assistant.mjs': CATALOGUE },
    ...more,
  });

const shown = ({ tools }) => tools.filter((name) => NAMES.includes(name));
const routedBy = ({ events }) =>
  events.find(({ type }) => type === 'routed').detail.match(/shown, (.*?):/)[1];

test('of 42 tools a run is shown 12, chosen once and sorted, with a way to find the rest', async () => {
  const fleet = await assistant([calls(['calendar_list']), calls(['calendar_move']), 'Movida.']);
  const trace = await fleet.run('a', 'Muéveme la reunión de mañana');
  const [{ tools }] = fleet.requests;

  expect([shown({ tools }).length, tools]).toEqual([12, tools.toSorted()]);
  expect(tools).toEqual(expect.arrayContaining(['calendar_move', 'calendar_list', 'find_tools']));
  expect([trace.tools, routedBy(trace)]).toEqual([shown({ tools }), 'by their words']);
  expectEachToExtendTheLast(fleet.requests);
});

test('12 tools are all shown, and there is nothing to find', async () => {
  const fleet = await assistant(['Hi.'], { agent: { tools: NAMES.slice(0, 12) } });
  expect(typesOf(await fleet.run('a'))).toEqual([]);
  expect(fleet.requests[0].tools).toEqual([...NAMES.slice(0, 12), 'read_more'].toSorted());
});

test('over the budget for tools, fewer are shown, but no fewer than five', async () => {
  const fleet = await assistant(['Hi.'], { agent: { tools: NAMES.slice(0, 12), context: { tools: 100 } } });
  await fleet.run('a', 'Cancel the event.');
  expect(shown(fleet.requests[0])).toHaveLength(5);
  expect(fleet.requests[0].tools).toEqual(expect.arrayContaining(['calendar_cancel', 'find_tools']));
});

test.each(APIS)('find_tools adds what it finds from the next step on, through %s', async (api) => {
  const thinking = (text) => (api === 'openai' ? undefined : text);
  const fleet = await assistant(
    [
      { ...calls(['find_tools', { query: 'añadir a una página de Notion' }]), thinking: thinking('one') },
      { ...calls(['notion_append']), thinking: thinking('two') },
      'Hecho.',
    ],
    { model: { api } },
  );
  const trace = await fleet.run('a', 'Muéveme la reunión de mañana');
  const [first, second] = fleet.requests;

  expect([trace.run.outcome, faults(trace)]).toEqual(['done', ['find_tools ok', 'notion_append ok']]);
  expect(first.tools).not.toContain('notion_append');
  expect(second.tools).toEqual(expect.arrayContaining([...first.tools, 'notion_append']));
  expectEachToExtendTheLast(fleet.requests.slice(1));
});

test('a tool that is too large for the window costs no other its place, and find_tools says so', async () => {
  const fat = `export default { name: 'blueprint', description: 'Draws.', input: { type: 'object', description: 'x'.repeat(12_000) }, risk: 'green', timeout: '1m', run: () => '' };`;
  const fleet = await assistant([calls(['find_tools', { query: 'blueprint' }]), 'No.'], {
    model: { window: 6000 },
    agent: { tools: [...NAMES, 'blueprint'] },
    files: { 'tools/assistant.mjs': CATALOGUE, 'tools/fat.mjs': fat },
  });
  await fleet.run('a', 'Draw a blueprint of my meetings.');
  expect(shown(fleet.requests[0]).length).toBeGreaterThanOrEqual(4);
  expect(fleet.requests[1].tools).toEqual(expect.arrayContaining(fleet.requests[0].tools));
  expect(fleet.requests[1].results[0]).toMatch(/^Too large to show in this model's window: blueprint/);
});

test('a search that matches nothing gives the names to choose from', async () => {
  const fleet = await assistant([calls(['find_tools', { query: 'zzz' }]), 'No.']);
  const { steps } = await fleet.run('a');
  const hidden = NAMES.filter((name) => !shown(fleet.requests[0]).includes(name));
  expect(steps[0].calls[0].result.split(': ')[1].split(', ')).toEqual(hidden.toSorted());
});

test('the router is no permission: a hidden tool runs, and one that the run lacks is neither found nor run', async () => {
  const fleet = await assistant([
    calls(['notion_read'], ['find_tools', { query: 'linkedin_post paper' }], ['linkedin_post'], ['paper']),
    'Done.',
  ]);
  const trace = await fleet.run('a', 'Move my meeting.', { route: 'queued' });
  expect(fleet.requests[0].tools).not.toContain('notion_read');
  expect(faults(trace)).toEqual(['notion_read ok', 'find_tools ok', 'linkedin_post denied', 'paper denied']);
  expect(fleet.requests[1].tools.filter((name) => /linkedin|paper/.test(name))).toEqual([]);
});

describe('a follow-up in a thread', () => {
  test.each(['yes, do it', 'sí, dale'])('%j keeps the tools of the turn before', async (words) => {
    const fleet = await assistant([calls(['notion_read']), 'Shall I append it to the page?', 'Done.']);
    await fleet.run('a', 'What does my Notion page on the trip say?', { thread: 't' });
    await fleet.run('a', words, { thread: 't' });
    await fleet.run('a', words, { thread: 'another' });
    expect(shown(fleet.requests[2])).toEqual(expect.arrayContaining(['notion_read', 'notion_append']));
    expect(shown(fleet.requests[3])).not.toContain('notion_append');
  });

  test('on another subject gets its own tools, and keeps the one that was just used', async () => {
    const fleet = await assistant([calls(['notion_read']), 'It says so.', 'Done.']);
    await fleet.run('a', 'What does my Notion page on the trip say?', { thread: 't' });
    await fleet.run('a', 'Mándale un correo a Ana y cancela la reunión', { thread: 't' });
    expect(shown(fleet.requests[2])).toEqual(
      expect.arrayContaining(['notion_read', 'mail_send', 'calendar_cancel']),
    );
  });
});

test("a scheduled run with no task of its own is routed by its agent's instructions", async () => {
  const fleet = await assistant(['Done.']);
  fleet.home.write(
    'agents/a.md',
    agentFile(stringify({ tools: NAMES }), 'List my meetings, and log them with notion_append.'),
  );
  await fleet.traceWhenEnded(await fleet.trigger('a'));
  expect(shown(fleet.requests[0])).toEqual(expect.arrayContaining(['calendar_list', 'notion_append']));
});

describe('with a router model', () => {
  async function routedFleet(answers) {
    const [main, cheap] = [await startProvider(['Done.']), await startProvider(answers)];
    const models = { m: main.model({ price: 'free' }), cheap: cheap.model({ window: 4096 }) };
    const fleet = await assistant([], {
      settings: { models },
      agent: { router: 'cheap', task: 'Do the usual.' },
    });
    const trigger = async (on = fleet) => on.traceWhenEnded(await on.trigger('a'));
    return { ...fleet, main, cheap, runScheduled: trigger };
  }

  test('its pick is shown, made up to five, and paid for; what it invents is dropped', async () => {
    const { run, main, cheap } = await routedFleet([
      'Sure:\n```json\n["notion_append", "teleport", "mail_flag"]\n```',
    ]);
    const trace = await run('a', 'Do the thing.');
    expect(shown(main.requests[0])).toHaveLength(5);
    expect(shown(main.requests[0])).toEqual(expect.arrayContaining(['notion_append', 'mail_flag']));
    expect(cheap.requests).toMatchObject([{ tools: [], task: expect.stringContaining('Do the thing.') }]);
    expect([routedBy(trace), trace.run.costUsd > 0, trace.run.steps]).toEqual([
      "by the router's model",
      true,
      1,
    ]);
  });

  test('its pick for a scheduled task is reused, across a restart, until the task changes', async () => {
    const { home, stop, main, cheap, runScheduled } = await routedFleet([
      '["notion_append"]',
      '["mail_flag"]',
    ]);
    await runScheduled();
    await stop();
    const restarted = await startFleet(home);
    const second = await runScheduled(restarted);
    expect([cheap.requests.length, routedBy(second), second.run.costUsd]).toEqual([
      1,
      'as for this task before',
      0,
    ]);
    expect(main.requests[1].body.tools).toEqual(main.requests[0].body.tools);

    home.write('agents/a.md', agentFile(stringify({ tools: NAMES, router: 'cheap', task: 'Do otherwise.' })));
    await runScheduled(restarted);
    expect([cheap.requests.length, shown(main.requests[2]).includes('mail_flag')]).toEqual([2, true]);
  });

  test.each([
    ['is down', { status: 500, body: {} }],
    ['answers nonsense', 'I cannot help with that.'],
  ])('if it %s, the words decide, and nothing is kept for next time', async (_how, answer) => {
    const { main, cheap, runScheduled } = await routedFleet([answer]);
    const trace = await runScheduled();
    expect([trace.run.outcome, routedBy(trace), shown(main.requests[0]).length]).toEqual([
      'done',
      'by their words',
      12,
    ]);
    await runScheduled();
    expect(cheap.requests).toHaveLength(2);
  });

  test('a run that is stopped while it waits for the pick is routed when it resumes', async () => {
    const { home, begin, abort, cheap } = await routedFleet([NEVER, '["mail_flag"]']);
    const runId = await begin('a');
    await expect.poll(() => cheap.requests).toHaveLength(1);
    await abort();
    expect((await (await startFleet(home)).traceWhenEnded(runId)).tools).toContain('mail_flag');
  });
});
