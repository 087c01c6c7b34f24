import { statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { dueTimes } from '../../app/operations/agents.ts';
import { resumeAgent } from '../../app/operations/brakes.ts';
import { listMemory } from '../../app/operations/memory.ts';
import { pausedAgents } from '../../src/governance/brakes.ts';
import { lastOutput } from '../../src/journal/outputs.ts';
import { settableClock } from '../support/clock.ts';
import { startFleet } from '../support/fleet.ts';
import { makeHome } from '../support/home.ts';
import { plannedServer } from '../support/mcp.ts';
import { startProvider } from '../support/provider/server.ts';
import { GROUP, startTelegram, TOPIC } from '../support/telegram.ts';
import { startSite } from '../support/web.ts';
import { check, contentsOf, fieldsOf, NOW, ownersFiles, runImport } from './desk.ts';
import { SECRETS as HERMES_SECRETS, largeHermesHome } from './hermes-home.ts';
import { SECRETS as OPENCLAW_SECRETS, openClawHome } from './openclaw-home.ts';

/** Imports the home, holds it to all that an import promises, resumes each agent and runs it. */
async function moveIn(product, { source, expected }, secrets) {
  const [home, before] = [makeHome(), contentsOf(source)];
  const report = await runImport(product, source, home);
  expect(report.jobs.map(({ name, status }) => `${name} ${status}`).toSorted()).toEqual(
    expected.map(({ name, status }) => `${name} ${status}`).toSorted(),
  );
  for (const job of report.jobs) expect(job.reasons.length > 0, job.name).toBe(job.status !== 'exact');
  expect(contentsOf(source)).toEqual(before);

  const { '.env': env, ...others } = contentsOf(home);
  expect(statSync(home.secrets).mode & 0o777).toBe(0o600);
  for (const secret of secrets) {
    expect(env).toContain(secret);
    expect(JSON.stringify([report, others])).not.toContain(secret);
  }

  const agents = report.jobs.flatMap(({ agent }) => agent ?? []);
  const all = [...agents, 'assistant'].toSorted();
  const checked = await check(home);
  expect(checked.errors).toEqual([]);
  expect(checked.agents.map(({ name }) => name).toSorted()).toEqual(all);

  const fleet = await startFleet(home, { clock: settableClock(NOW) });
  const nextOf = ({ agent }) => {
    const found = fleet.setup.roster.find(agent);
    return found.schedule && dueTimes(found, Date.parse(`${NOW}Z`), 1)[0];
  };
  const carried = (jobs) => jobs.filter(({ status }) => status !== 'unsupported');
  expect(
    carried(report.jobs)
      .map((job) => `${job.name} ${nextOf(job)}`)
      .toSorted(),
  ).toEqual(
    carried(expected)
      .map(({ name, next }) => `${name} ${Date.parse(next) || undefined}`)
      .toSorted(),
  );

  const files = ownersFiles(home);
  const again = await runImport(product, source, home, { redis: fleet.redis });
  expect(carried(again.jobs).filter(({ file }) => file !== 'kept')).toEqual([]);
  expect(again.jobs.map(({ status }) => status)).toEqual(report.jobs.map(({ status }) => status));
  expect(ownersFiles(home)).toEqual(files);

  expect((await pausedAgents(fleet.redis)).toSorted()).toEqual(all);
  const seeded = (await lastOutput(fleet.redis, agents[0])).text;
  for (const agent of agents) await resumeAgent(fleet.hub.fleet, agent);
  const traces = await Promise.all(
    agents.map(async (agent) => fleet.traceWhenEnded(await fleet.trigger(agent))),
  );
  const runs = Object.fromEntries(traces.map(({ run }) => [run.agent, run]));
  expect(Object.values(runs).filter(({ outcome }) => outcome !== 'done' && outcome !== 'skipped')).toEqual(
    [],
  );
  const { facts } = await listMemory({ redis: fleet.redis, clock: fleet.setup.clock });
  return { home, report, runs, seeded, facts: facts.map(({ text }) => text).toSorted() };
}

const requestWith = ({ requests }, words) =>
  JSON.stringify(requests.find(({ body }) => JSON.stringify(body).includes(words)).body);

test('a Hermes home with 58 jobs moves in', async () => {
  const [provider, telegram] = [await startProvider(['Listo.']), await startTelegram()];
  const [site, server] = [
    await startSite({ '/precios': 'Cobre: 4,31' }),
    plannedServer({ tools: ['buscar_notas'] }),
  ];
  const given = largeHermesHome({ provider, site, telegram, server });
  expect(given.expected).toHaveLength(58);
  const { home, report, runs, seeded, facts } = await moveIn('hermes', given, HERMES_SECRETS);

  expect(runs).toMatchObject({
    disco: { output: 'disco al 41%', steps: 0 },
    callado: { outcome: 'done', steps: 0 },
    carpeta: { output: 'junto al script' },
    'guardado-en-windows': { output: 'limpio' },
    ciudad: { output: 'Hola, Valparaíso' },
    puerta: { reason: 'not_woken', steps: 0 },
  });
  expect(Object.values(runs).filter(({ steps }) => steps === 0)).toHaveLength(6);
  expect(seeded).toBe('El cobre cerró a 4,27.');
  for (const part of ['hablas como en Chile', 'cobre 4.31, clave de 18', seeded, 'the skill mercados'])
    expect(requestWith(provider, 'Resume el cambio del precio')).toContain(part);
  expect(requestWith(provider, 'Tell me to sit up')).toContain('or answer [SILENT].');
  expect(requestWith(provider, 'Recuérdame: modelo-propio')).toContain('"model":"big-model"');
  expect(requestWith(provider, 'Recuérdame: gustos')).toContain('Prefiere el té');
  expect(site.requests.map(({ query }) => query.token)).toContain(HERMES_SECRETS[4]);
  expect(server.starts()[0].env.TOKEN).toBe(HERMES_SECRETS[2]);
  expect(facts).toEqual(['El NAS se llama bodega', 'Prefiere el té', 'Vive en Valparaíso']);

  expect(report.added.skills).toEqual(['mercados', 'recetas']);
  expect(report.added.agents).toEqual(expect.arrayContaining(['buenos-días', 'buenos-días-2', 'fuera']));
  expect(fieldsOf(home, 'fuera').tools).not.toContain('file_delete');
  expect(fieldsOf(home, 'resumen').outputs).toEqual(['precio-cobre', 'disco']);
  expect(fieldsOf(home, 'última-dosis').schedule).toBe('at 2027-01-04T23:00:00Z');
  expect(fieldsOf(home, 'precio-cobre').deliver).toEqual([`telegram:chat${GROUP}-${TOPIC}`]);
  expect(fieldsOf(home, 'solo-local').deliver).toEqual([]);
  await expect.poll(() => telegram.sent.length).toBeGreaterThan(0);
});

describe.each(['SQLite', 'JSON'])('an OpenClaw home with its jobs in %s', (format) => {
  test('moves in', async () => {
    const [provider, telegram] = [await startProvider(['Listo.']), await startTelegram()];
    const given = openClawHome(format, { provider, telegram });
    const { home, runs, seeded, facts } = await moveIn('openclaw', given, OPENCLAW_SECRETS);

    expect(runs.respaldo).toMatchObject({ output: 'bodega 19 - pagar la luz', steps: 0 });
    expect(runs['con-clave'].output).toBe("18 it's in");
    expect(seeded).toBe('Hoy: dentista.');
    expect(facts).toEqual(['Casa: El NAS se llama bodega', 'Ciudad: Valparaíso']);
    expect(fieldsOf(home, 'resumen-agenda')).toMatchObject({
      model: ['cheap-model'],
      persona: ['agents', 'soul'],
      tools: ['file_read', 'file_list', 'file_search'],
      limits: { timeout: '5m' },
    });
    expect(requestWith(provider, 'Resume mi día')).not.toContain('NO_REPLY');
    expect(requestWith(provider, 'Recuérdame: del-taller')).toMatch(/"model":"big-model".*Eres el mecánico/);
    expect(home.read('workspace/pendientes/notas/pendientes.md')).toBe('- pagar la luz\n');
  });
});
