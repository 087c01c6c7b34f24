/** The requests are model-written and model-labelled. docs/context.md has the figures. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { checkHome } from '../../app/operations/check.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { startFleet } from '../support/fleet.ts';
import { placeOf } from '../support/home.ts';
import { exampleFile, exampleHome, shippedHome } from './example.ts';

test('the example passes `check`, with both schedules and at least 42 tools', async () => {
  const { errors, warnings, agents } = await checkHome(placeOf(shippedHome()), loadSetup);
  expect(errors).toEqual([]);
  expect(warnings).toMatchObject([
    { file: 'agents/assistant.md', message: expect.stringMatching(/^it combines/) },
  ]);
  expect(agents.map(({ schedule }) => schedule)).toEqual(['30 7 * * *', '0 12 * * 1-5']);
  expect(agents[0].routes.interactive.length).toBeGreaterThanOrEqual(42);
});

test.each([
  ['assistant-requests.jsonl', 95],
  ['assistant-requests-held-out.jsonl', 90],
])(
  'of the 100 in %s, half in Spanish, the model is shown the needed tool for at least %i',
  async (file, least) => {
    const requests = readFileSync(new URL(file, import.meta.url), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect([requests.length, requests.filter(({ language }) => language === 'es').length]).toEqual([100, 50]);

    const shown = new Map();
    const script = ({ task, tools }) => {
      shown.set(
        requests.find(({ request }) => task.startsWith(request)),
        tools,
      );
      return 'Done.';
    };
    // Of the accounts, only Telegram is reached before a tool is called.
    const settings = stringify({ ...parse(exampleFile('arnes.yaml')), telegram: undefined });
    const fleet = await startFleet(exampleHome({ 'arnes.yaml': settings }), { script, standIn: 'cheap' });
    for (const { request } of requests) await fleet.run('assistant', request);

    expect(
      Math.max(...requests.map((one) => shown.get(one).filter((name) => fleet.setup.tools.has(name)).length)),
    ).toBe(12);
    expect(requests.filter((one) => shown.get(one).includes(one.tool)).length).toBeGreaterThanOrEqual(least);
  },
);
