/** Each job is stopped as it comes in, and does its work once the lines of the report are added. */
import { expect, test } from 'vitest';
import { resumeAgent } from '../../app/operations/brakes.ts';
import { bubblewrapEnv, whyNoBubblewrap } from '../support/bubblewrap.ts';
import { calls, startFleet } from '../support/fleet.ts';
import { makeHome } from '../support/home.ts';
import { plannedServer } from '../support/mcp.ts';
import { GROUP, OWNER, startTelegram, TOKEN } from '../support/telegram.ts';
import { startSearxng, startSite } from '../support/web.ts';
import { addLines, check, hermesHome, hermesJob, runImport } from './desk.ts';

const REPORT = 'El saldo de la cuenta corriente bajó de nuevo durante la noche del domingo';

test('the lines that the report gives let each job do what it did', async () => {
  const [telegram, searxng] = [
    await startTelegram({ now: () => performance.now() * 1000 }),
    await startSearxng([{ url: 'http://a.test/', title: 'Cobre' }]),
  ];
  const papers = makeHome({ 'luz.txt': 'pagada' });
  const server = plannedServer({ tools: ['buscar', 'anotar', 'borrar'] });
  const { command, args } = server.settings;
  const key = 'luz-0011223344556677';
  const source = hermesHome(
    [
      hermesJob('consola', {
        prompt: 'Con terminal, mide $LUZ_API_KEY y lee luz.txt.',
        workdir: papers.root,
      }),
      hermesJob('encerrado', { prompt: 'Ejecuta `echo hola`.' }),
      hermesJob('papeles', { prompt: `Lee ${papers.root}/luz.txt y anota el pago en pagos.txt.` }),
      hermesJob('busca', { prompt: 'Usa mcp__mis_notas__buscar.' }),
      hermesJob('anota', { prompt: 'Usa mcp_mis_notas_anotar.' }),
      hermesJob('noticias', { prompt: 'Usa web_search.' }),
      hermesJob('saldo', { script: 'saldo.sh', no_agent: true, deliver: `telegram:${GROUP}` }),
    ],
    {
      mcp_servers: { 'mis-notas': { command, args } },
      platforms: { telegram: { extra: { base_url: telegram.settings.apiRoot } } },
    },
    {
      '.env': `TELEGRAM_BOT_TOKEN=${TOKEN}\nTELEGRAM_ALLOWED_USERS=${OWNER}\nLUZ_API_KEY=${key}`,
      'scripts/saldo.sh': `echo ${REPORT}`,
    },
  );
  const home = makeHome();
  const { jobs } = await runImport('hermes', source, home);
  const reasons = Object.fromEntries(jobs.map((job) => [job.agent, job.reasons]));
  const [, terminal] = /^ {2}(terminal\w*):/m.exec(reasons.consola[1].add[0].lines);
  const tries = {
    consola: [terminal, { command: 'echo "${#LUZ_API_KEY} $(cat luz.txt)"' }],
    ...(!whyNoBubblewrap() && { encerrado: ['sandbox_shell', { command: 'echo hola' }] }),
    papeles: ['file_write', { path: `${papers.root}/pagos.txt`, content: 'luz' }],
    busca: ['mis-notas__buscar', {}],
    anota: ['mis-notas__anotar', {}],
    noticias: ['web_search', { query: 'cobre' }],
  };

  async function tryAll() {
    expect((await check(home)).errors).toEqual([]);
    let next;
    const script = ({ step }) => (step === 0 ? calls(next) : 'Listo.');
    const fleet = await startFleet(home, { script, standIn: 'local-8b', env: bubblewrapEnv });
    const [results, sentBefore] = [{}, telegram.sent.length];
    for (const agent of [...Object.keys(tries), 'saldo']) {
      next = tries[agent];
      await resumeAgent(fleet.hub.fleet, agent);
      const [call] = (await fleet.traceWhenEnded(await fleet.trigger(agent))).steps[0]?.calls ?? [];
      if (agent in tries) results[agent] = call.ok && call.result;
    }
    const told = () => telegram.sent.slice(sentBefore).find(({ text }) => text.includes(REPORT));
    await expect.poll(told).toBeDefined();
    await fleet.stop();
    return { results, chat: told().chat.id };
  }

  const stopped = await tryAll();
  expect(Object.values(stopped.results)).toEqual(Object.keys(tries).map(() => false));
  expect(stopped.chat).toBe(OWNER);

  for (const [agent, all] of Object.entries(reasons))
    for (const reason of agent === 'encerrado' ? all.slice(0, 1) : all) addLines(home, reason);
  home.write('arnes.yaml', home.read('arnes.yaml').replace('http://localhost:8080', searxng.url));
  const allowed = await tryAll();
  expect(Object.values(allowed.results)).not.toContain(false);
  expect(allowed.results.consola).toContain(`${key.length} pagada`);
  expect(allowed.chat).toBe(GROUP);
  expect(papers.read('pagos.txt')).toBe('luz');
  expect(server.calls().map(({ name }) => name)).toEqual(['buscar', 'anotar']);
  const { routes } = (await check(home)).agents.find(({ name }) => name === 'anota');
  expect(routes.scheduled.map(({ tool }) => tool)).not.toContain('mis-notas__borrar');
});

test('a job with private text and no host may fetch once it has the hosts of the report', async () => {
  const site = await startSite({ '*': 'Cobre: 4,31' });
  const source = hermesHome(
    [
      hermesJob('sin-host', { script: 'a.sh', prompt: 'Mira el precio en la web.' }),
      hermesJob('con-host', { script: 'a.sh', prompt: `Mira el precio en ${site.url}/.` }),
    ],
    {},
    { 'scripts/a.sh': 'echo privado' },
  );
  const home = makeHome();
  const { jobs } = await runImport('hermes', source, home);
  expect(jobs.map(({ status }) => status)).toEqual(['approximated', 'exact']);
  const script = ({ step }) => (step === 0 ? calls(['web_fetch', { url: `${site.url}/hoy` }]) : 'Listo.');
  const fleet = await startFleet(home, { script, standIn: 'local-8b' });
  const fetches = async (agent) => (await fleet.traceWhenEnded(await fleet.trigger(agent))).steps[0].calls[0];

  expect(await fetches('con-host')).toMatchObject({ ok: true });
  expect(await fetches('sin-host')).toMatchObject({ risk: 'red', ok: false });
  addLines(home, jobs[0].reasons[0]);
  // The policy now lets it pass. A wildcard still opens no private address, which is all that a test has.
  expect(await fetches('sin-host')).toMatchObject({ risk: 'green' });
  addLines(home, { add: [{ file: 'agents/sin-host.md', lines: `hosts: ["${site.host}"]` }] });
  expect(await fetches('sin-host')).toMatchObject({ ok: true });
});

test("a job's webhook gets its reports once it has the lines of the report", async () => {
  const site = await startSite({ '*': { status: 204 } });
  const job = {
    id: 'j1',
    name: 'eco',
    schedule: { kind: 'every', everyMs: 86_400_000 },
    payload: { kind: 'command', argv: ['echo', 'hola'] },
    delivery: { mode: 'webhook', to: `${site.url}/hook/abc` },
  };
  const home = makeHome();
  const { jobs } = await runImport('openclaw', makeHome({ 'cron/jobs.json': JSON.stringify([job]) }), home);
  expect(JSON.stringify(jobs)).not.toContain('/hook/abc');
  addLines(home, jobs[0].reasons[0]);
  await (await startFleet(home)).trigger('eco');
  await expect.poll(() => site.requests.map(({ path }) => path)).toContain('/hook/abc');
});
