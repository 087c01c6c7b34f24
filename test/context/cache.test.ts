import { expect, test } from 'vitest';
import { asksForSummary, fleetOn, paper } from '../support/context.ts';
import { calls } from '../support/fleet.ts';
import { withoutMarks } from '../support/provider/rules.ts';

/** Anthropic's cache: a mark stores all up to it, and finds what was stored up to 20 blocks before it. Gives the blocks read. */
function cacheOfBlocks() {
  const stored = new Set();
  return ({ tools = [], system, messages, tool_choice: choice }) => {
    const blocks = [...tools, ...system, ...messages.flatMap(({ content }) => content)];
    const upTo = (end) => withoutMarks([choice, blocks.slice(0, end)]);
    const marks = blocks.flatMap((block, index) => (block.cache_control ? index + 1 : []));
    const seen = marks.flatMap((mark) =>
      Array.from({ length: Math.min(20, mark) }, (_, back) => mark - back),
    );
    const read = Math.max(0, ...seen.filter((end) => stored.has(upTo(end))));
    for (const mark of marks) stored.add(upTo(mark));
    return { read, all: blocks.length };
  };
}

test("Anthropic's cache has the whole of the last request, even after a step of many calls, and the prefix of the last run", async () => {
  const many = calls(...Array.from({ length: 15 }, (_, index) => paper(index, 100)));
  const fleet = await fleetOn([calls(['look']), many, 'Done.'], { model: { api: 'anthropic' } });
  await fleet.run('a', 'One task.');
  await fleet.run('a', 'Another.');

  const [first, second, third, next] = fleet.requests.map(({ body }) => body).map(cacheOfBlocks());
  expect([first.read, second.read, third.read]).toEqual([0, first.all, second.all]);
  expect(next.read).toBe(next.all - 1);
});

test('the request for a summary is read from the cache too', async () => {
  let made = 0;
  const fleet = await fleetOn(
    (request) => (asksForSummary(request) || made > 7 ? 'So far, so good.' : calls(paper(made++, 8000))),
    { model: { api: 'anthropic', window: 16_000 } },
  );
  await fleet.run('a');
  const reads = fleet.requests.map(({ body }) => body).map(cacheOfBlocks());
  const { read, all } = reads[fleet.requests.findIndex(asksForSummary)];
  expect(all - read).toBeLessThanOrEqual(4);
});

test.each([
  ['Anthropic with `cacheMarks: false`', { api: 'anthropic', cacheMarks: false }, 0],
  [
    "Anthropic with the owner's own mark",
    { api: 'anthropic', extraBody: { cache_control: { type: 'ephemeral', ttl: '1h' } } },
    1,
  ],
  ["Anthropic's model at OpenRouter", { provider: 'openrouter', model: 'anthropic/claude-haiku-4.5' }, 1],
  ['another model there', { provider: 'openrouter', model: 'qwen/qwen3' }, 0],
])('the cache marks of %s', async (_what, model, marks) => {
  const fleet = await fleetOn(['Done.'], { model });
  await fleet.run('a');
  expect(JSON.stringify(fleet.requests[0].body).split('cache_control')).toHaveLength(marks + 1);
});

test("the trace divides each step's tokens by section, and gives the cache's share", async () => {
  const fleet = await fleetOn(
    [
      'Noted.',
      { ...calls(paper(1)), usage: { input: 1000, cached: 200 } },
      { text: 'Done.', usage: { input: 7000, cached: 1000 } },
    ],
    {
      files: { 'skills/s/SKILL.md': '---\ndescription: Helps.\n---\nHelp.' },
    },
  );
  await fleet.run('a', 'Hello.', { thread: 't' });
  const { steps, cacheShare } = await fleet.run('a', 'Read it.', { thread: 't' });

  expect(Object.keys(steps[1].sections)).toEqual([
    'instructions',
    'skills',
    'tools',
    'thread',
    'task',
    'steps',
  ]);
  expect(steps.map(({ sections }) => Object.values(sections).reduce((sum, tokens) => sum + tokens))).toEqual([
    1000, 7000,
  ]);
  expect(steps[1].sections).toMatchObject({
    tools: steps[0].sections.tools,
    steps: expect.closeTo(6000, -1),
  });
  expect([steps[0].cacheShare, steps[1].cacheShare, cacheShare]).toEqual([0.2, 0.143, 0.15]);
});
