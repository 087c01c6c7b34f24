import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cliOf, launch, ROOT } from '../support/cli.ts';
import { makeHome, scratchFolder } from '../support/home.ts';
import { startProvider } from '../support/provider/server.ts';
import { clientOf, outsideRedis } from '../support/redis.ts';

const npmStart = (env, ...args) => launch(['npm', 'start', '--silent', '--', ...args], { env, cwd: ROOT });

test('`npm start` with no home and no key runs 58 agents on a model that it says is scripted', async () => {
  const [home, TMPDIR] = [join(scratchFolder(), 'home'), scratchFolder()];
  const { code, stdout } = await npmStart({ ARNES_HOME: home, TMPDIR }, '--for', '1s').ended;

  expect(code).toBe(0);
  expect(stdout).toMatch(
    /The model is scripted.*This run's outcome is partial: printer_status failed.*58 of 58 agents ran/s,
  );
  expect(existsSync(home)).toBe(false);
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith('arnes'))).toEqual([]);
});

test('`npm start` with a key writes a starter home and starts its hub, with nothing scheduled', async () => {
  const home = makeHome({}, join(scratchFolder(), 'home'));
  const started = npmStart({ ARNES_HOME: home.root, DEEPSEEK_API_KEY: 'sk-never-sent' });
  await expect.poll(() => started.seen.stdout).toContain('running 2 agents, 0 on a schedule');

  expect(home.read('.env')).toContain('DEEPSEEK_API_KEY=sk-never-sent');
  expect(await cliOf(home).json('runs')).toEqual([]);
  expect((await started.kill('SIGTERM')).stderr).toContain('Stopping');
});

test("the demo touches neither the owner's key nor the owner's Redis", async () => {
  const [provider, { url }] = [await startProvider(['Never.']), await outsideRedis()];
  const env = { OPENAI_API_KEY: 'sk-real', OPENAI_BASE_URL: provider.url, ARNES_REDIS_URL: url };
  const summary = await cliOf(makeHome(), env).json('demo', '--for', '1s');

  expect(summary).toMatchObject({ scripted: true, agents: 58, agentsRun: 58, costUsd: 0 });
  expect(summary.outcomes.done).toBeGreaterThanOrEqual(56);
  expect(summary.outcomes.failed).toBeUndefined();
  expect(provider.requests).toEqual([]);
  expect(await (await clientOf(url)).dbsize()).toBe(0);
});
