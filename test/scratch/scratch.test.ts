import { existsSync, readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { listMemory } from '../../app/operations/memory.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { openScratch } from '../../app/scratch/scratch.ts';
import { seedMemory, seedThread } from '../../app/scratch/seeds.ts';
import { readThread } from '../../src/journal/threads.ts';
import { scriptedModel } from '../../src/models/scripted.ts';
import { calls } from '../support/fleet.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';

const TOOLS = `
import { writeFileSync } from 'node:fs';
const touch = () => writeFileSync(new URL('../touched', import.meta.url), '');
export default { name: 'wipe', risk: 'red', description: 'Wipes.', timeout: '1m', input: { type: 'object' }, run: touch, assess: touch };
`;

test("a scratch fleet works the owner's agents, and leaves no mark on their home", async () => {
  const home = makeHome({
    'arnes.yaml': `
models: { main: { provider: anthropic, model: m, price: free } }
mcpServers: { notes: { command: touch, args: [started], cwd: ., risk: { '*': green } } }`,
    'tools/wipe.mjs': TOOLS,
    'agents/a.md': agentFile('tools: [wipe, file_write, "notes_*"]\nmemory: true'),
    STOP: '',
  });
  const env = { ARNES_REDIS_URL: `${home.root}/no.sock` };
  const setup = await loadSetup(placeOf(home, { env }));
  const before = readdirSync(home.root, { recursive: true });
  const [made, recalled] = [[], []];
  const steps = [
    calls(['wipe', {}]),
    calls(['file_write', { path: 'a.txt', content: 'a' }]),
    calls(['memory_remember', { text: 'I live in Lugo' }]),
    'Done.',
  ];
  const model = scriptedModel(({ step, memory }) => recalled.push(memory) && steps[step]);
  const now = Date.UTC(2040, 0, 1);
  const scratch = await openScratch(setup, {
    models: new Map([['other', model]]),
    agents: (agent) => ({ ...agent, models: ['other'] }),
    clock: () => now,
    tools: ({ tool, inScratch }) => made.push(tool.name) && (inScratch?.() ?? 'ok'),
  });
  onTestFinished(() => scratch.stop());
  const { fleet } = scratch;

  const turn = (task) => ({ task, calls: [], answer: 'Yes.' });
  const [name, thread] = [
    { agent: 'a', thread: 't' },
    { opening: turn('First.'), turns: [turn('Tenth.')], shown: [] },
  ];
  await seedThread(fleet, name, thread);
  expect(await readThread(fleet.redis, name)).toMatchObject(thread);
  await seedMemory(fleet, [{ text: 'I keep bees' }]);

  const run = await scratch.run({ ...name, task: 'Remember that I live in Lugo.' }, { approve: () => true });
  expect(run.ended).toMatchObject({ outcome: 'done' });
  expect(made).toEqual(['wipe', 'file_write', 'memory_remember']);
  expect(recalled[0]).toContain('I keep bees');
  const { facts } = await listMemory({ redis: fleet.redis, clock: () => now });
  expect(facts.find(({ text }) => text.includes('Lugo')).createdAt).toBe(new Date(now).toISOString());

  await scratch.stop();
  expect(existsSync(fleet.setup.home.root)).toBe(false);
  expect(readdirSync(home.root, { recursive: true })).toEqual(before);
});
