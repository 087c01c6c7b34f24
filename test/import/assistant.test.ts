import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { initHome } from '../../app/operations/init.ts';
import { startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { KEY, startProvider } from '../support/provider/server.ts';
import { OWNER, startTelegram, TOKEN } from '../support/telegram.ts';
import { fieldsOf, hermesHome, hermesJob, LOCAL_MODEL, runImport } from './desk.ts';

const FILES = {
  '.env': `TELEGRAM_BOT_TOKEN=${TOKEN}\nTELEGRAM_ALLOWED_USERS=${OWNER}`,
  'SOUL.md': 'Hablas como en Chile.',
  'memories/USER.md': 'Mi hija se llama Ana',
};

const added = async (source, home = makeHome()) =>
  (await runImport('hermes', source, home, { dryRun: true })).added.agents;

test("the bot answers as it did, beside a starter home's assistant, and one that is deleted stays so", async () => {
  const [provider, telegram] = [await startProvider(['Ana.']), await startTelegram()];
  const config = {
    model: { ...LOCAL_MODEL, base_url: `${provider.url}/v1`, api_key: KEY },
    cron: { model: 'for-jobs' },
    platforms: { telegram: { extra: { base_url: telegram.settings.apiRoot } } },
  };
  const [source, home] = [hermesHome([hermesJob('a')], config, FILES), makeHome()];
  initHome(home, {});
  const starter = home.read('agents/assistant.md');
  await runImport('hermes', source, home);
  expect(home.read('agents/assistant.md')).toBe(starter);

  const { redis } = await startFleet(home);
  telegram.write('¿Cómo se llama mi hija?');
  await expect.poll(() => telegram.sent.map(({ text }) => text)).toEqual(['Ana.']);
  expect(JSON.stringify(provider.requests[0].body)).toMatch(
    /"model":"local-8b".*como en Chile.*se llama Ana/,
  );

  rmSync(join(home.agents, 'hermes.md'));
  expect((await runImport('hermes', source, home, { redis })).added.agents).toEqual([]);
});

test('it has no more tools than it had, and no job takes its name', async () => {
  const source = hermesHome([hermesJob('assistant')], { platform_toolsets: { telegram: ['web'] } }, FILES);
  const home = makeHome();
  const { jobs } = await runImport('hermes', source, home);
  expect(jobs[0].agent).toBe('assistant-2');
  expect(fieldsOf(home, 'assistant').tools).toEqual(['web_fetch']);
  expect(fieldsOf(home, 'assistant').memory).toBeUndefined();
});

test("none is made where there was no bot, or where the home's own has someone to answer", async () => {
  const source = hermesHome([], {}, FILES);
  const settings = `telegram: { token: "1:a", owner: ${OWNER} }`;
  expect(await added(hermesHome([]))).toEqual([]);
  expect(await added(source, makeHome({ 'arnes.yaml': settings }))).toEqual(['assistant']);
  expect(
    await added(source, makeHome({ 'arnes.yaml': settings, 'agents/assistant.md': agentFile() })),
  ).toEqual([]);
});
