import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resumeAgent } from '../../app/operations/brakes.ts';
import { initHome } from '../../app/operations/init.ts';
import { addFact, forgetEntries, listMemory } from '../../app/operations/memory.ts';
import { pausedAgents } from '../../src/governance/brakes.ts';
import { cliOf } from '../support/cli.ts';
import { startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, scratchFolder } from '../support/home.ts';
import {
  check,
  contentsOf,
  fieldsOf,
  hermesHome,
  hermesJob,
  LOCAL_MODEL,
  ownersFiles,
  runImport,
} from './desk.ts';

const OWN = 'models:\n  mine: { provider: ollama, model: qwen3 } # on the shelf\n';

test("a second import adds what is new, and undoes none of the owner's changes", async () => {
  const jobs = ['editado', 'reanudado', 'renombrado', 'borrado'].map((name) => hermesJob(name));
  const source = hermesHome(
    jobs,
    { model: { ...LOCAL_MODEL, key_env: 'LOCAL_KEY' } },
    {
      '.env': 'LOCAL_KEY=old-0123456789',
      'SOUL.md': 'Sé breve.',
      'memories/USER.md': 'Vivo en Madrid\n§\nPrefiere el té',
      'skills/a/SKILL.md': '---\ndescription: A.\n---\nA.',
    },
  );
  const home = makeHome({ 'arnes.yaml': OWN });
  const { redis, hub } = await startFleet(home);
  const desk = { redis, clock: Date.now, by: 'test' };
  const facts = async () => (await listMemory(desk)).facts;
  await addFact(desk, { text: 'Vivo en Lima' }, (text) => text);
  const first = await runImport('hermes', source, home, { redis });
  expect(first.needsRestart).toBe(true);

  await resumeAgent(hub.fleet, 'reanudado');
  await forgetEntries(desk, [(await facts()).find(({ text }) => text.includes('té')).id]);
  home.write('agents/editado.md', agentFile('', 'Mío.'));
  home.write('personas/soul.md', 'Sé largo.');
  home.write('.env', 'LOCAL_KEY=new-0123456789\n');
  renameSync(join(home.agents, 'renombrado.md'), join(home.agents, 'otro.md'));
  rmSync(join(home.agents, 'borrado.md'));
  rmSync(home.skills, { recursive: true });
  const before = ownersFiles(home);
  source.write('cron/jobs.json', JSON.stringify([hermesJob('nuevo'), ...jobs]));

  const second = await runImport('hermes', source, home, { redis });
  expect(second.jobs.map(({ agent, file }) => `${agent} ${file}`)).toEqual([
    'nuevo new',
    'editado differs',
    'reanudado kept',
    'otro kept',
    'borrado new',
  ]);
  const added = expect.any(String);
  expect(ownersFiles(home)).toEqual({
    ...before,
    'agents/nuevo.md': added,
    'agents/borrado.md': added,
    'imported.json': added,
  });
  expect(await pausedAgents(redis)).toEqual(expect.arrayContaining(['nuevo', 'borrado']));
  expect(await pausedAgents(redis)).not.toContain('reanudado');
  expect((await facts()).map(({ text }) => text).toSorted()).toEqual(['Vivo en Lima', 'Vivo en Madrid']);
});

test('each agent is paused before its file is there, and an import that is cut short can be run again', async () => {
  const source = hermesHome(['a', 'b', 'c'].map((name) => hermesJob(name)));
  const home = makeHome({ 'arnes.yaml': OWN });
  const { redis } = await startFleet(home);
  const failing = new Proxy(redis, {
    get(target, key) {
      if (existsSync(join(home.agents, 'a.md'))) throw new Error('the power went');
      return typeof target[key] === 'function' ? target[key].bind(target) : target[key];
    },
  });
  await expect(runImport('hermes', source, home, { redis: failing })).rejects.toThrow('the power went');
  expect([Object.keys(contentsOf({ root: home.agents })), await pausedAgents(redis)]).toEqual([
    ['a.md'],
    ['a'],
  ]);

  const { added } = await runImport('hermes', source, home, { redis });
  expect(added).toMatchObject({ agents: ['b', 'c'], settings: [] });
  expect((await pausedAgents(redis)).toSorted()).toEqual(['a', 'b', 'c']);
});

test("a home's own agents, settings, skills and secrets stay as they are", async () => {
  const home = makeHome();
  initHome(home, { DEEPSEEK_API_KEY: 'mine-0123456789' });
  const settings = `${home.read('arnes.yaml')}  chmod: { description: D., run: [chmod, 0755, 1.10], risk: green, timeout: 1s }\nmcpServers:\n`;
  home.write('arnes.yaml', settings);
  home.write('skills/a/SKILL.md', '---\ndescription: Mine.\n---\nMine.');
  const source = hermesHome(
    [hermesJob('Assistant', { skills: ['a'] })],
    { model: { provider: 'deepseek', default: 'deepseek-v4-pro' }, mcp_servers: { n: { command: 'true' } } },
    {
      '.env': 'DEEPSEEK_API_KEY=theirs-0123456789',
      'skills/a/SKILL.md': '---\nname: a\ndescription: Theirs.\n---\nTheirs.',
    },
  );
  const { 'arnes.yaml': _settings, '.env': env, ...before } = ownersFiles(home);
  await runImport('hermes', source, home);

  expect(ownersFiles(home)).toMatchObject(before);
  expect(home.read('.env')).toBe(`${env}\n# From Hermes\nDEEPSEEK_API_KEY_2=theirs-0123456789\n`);
  expect(home.lines('arnes.yaml')).toEqual(
    expect.arrayContaining(settings.split('\n').filter((line) => /^ *(#|\w+:( [^{]|$))/.test(line))),
  );
  expect(home.read('arnes.yaml')).toContain('[chmod, 0755, 1.10]');
  expect(fieldsOf(home, 'Assistant-2')).toMatchObject({
    model: ['deepseek-v4-pro'],
    skills: ['a-2'],
    timezone: 'America/Santiago',
  });
  const { errors, agents } = await check(home);
  expect(errors).toEqual([]);
  expect(agents.find(({ name }) => name === 'assistant')).toMatchObject({
    models: ['deepseek'],
    skills: ['a', 'a-2'],
  });
});

test('the command reports, writes nothing in a dry run, and names what is wrong with its arguments', async () => {
  const source = hermesHome([hermesJob('bien'), hermesJob('\u001b[2Jmal', { schedule: null })]);
  const home = { root: join(scratchFolder(), 'new') };
  const { arnes, json } = cliOf(home, { HERMES_HOME: source.root });

  const dry = await arnes('import', 'hermes', '--dry-run');
  expect(dry).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 jobs: 1 exact, 0 approximated, 1 unsupported.'),
  });
  expect(dry.stdout).not.toContain('\u001b');
  expect(existsSync(home.root)).toBe(false);
  expect(await json('import', 'hermes', source.root)).toMatchObject({
    dryRun: false,
    added: { agents: ['bien'] },
  });

  await expect(runImport('hermez', source)).rejects.toThrow('did you mean "hermes"');
  await expect(runImport('openclaw', source)).rejects.toThrow('is a home of Hermes');
  await expect(runImport('hermes', makeHome())).rejects.toThrow('is no home of Hermes');
  await expect(runImport('hermes', { root: '/no/such' })).rejects.toThrow('There is no folder at /no/such');
  await expect(runImport('hermes', source, makeHome({}, join(source.root, 'in')))).rejects.toThrow(
    'never changes',
  );
  await expect(runImport('hermes', source, makeHome({ 'arnes.yaml': 'modles: {}' }))).rejects.toThrow(
    'arnes.yaml:1',
  );
});
