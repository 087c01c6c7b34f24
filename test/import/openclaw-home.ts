/** An invented OpenClaw home, in either of its formats. Each next due time was worked out apart from the code under test. */
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import sqlite from 'node-sqlite3-wasm';
import { makeHome, scratchFolder } from '../support/home.ts';
import { KEY } from '../support/provider/server.ts';
import { GROUP, OWNER, TOKEN, TOPIC } from '../support/telegram.ts';

export const SECRETS = [KEY, TOKEN, 'restic-7c6b5a493827', 'arg-1122334455aabb'];

const cron = (expr, tz = 'America/Santiago') => ({ kind: 'cron', expr, tz });
const turn = (message, more) => ({ payload: { kind: 'agentTurn', message, ...more } });
const command = (argv, more) => ({ payload: { kind: 'command', argv, ...more } });

const ROWS: [name: string, verdict: string, schedule: object, nextInUtc: string | undefined, more: object][] =
  [
    [
      'resumen-agenda',
      'approximated',
      cron('15 7 * * *'),
      '01-05T10:15',
      {
        ...turn('Resume mi día o responde NO_REPLY.', {
          model: 'casa/cheap-model',
          fallbacks: [],
          timeoutSeconds: 300,
          toolsAllow: ['read'],
        }),
        delivery: { mode: 'announce', channel: 'telegram', to: `${GROUP}:topic:${TOPIC}` },
      },
    ],
    ['madrid', 'exact', cron('0 9 * * 1', 'Europe/Madrid'), '01-11T08:00', {}],
    ['segundos', 'exact', cron('30 5 13 * * *'), '01-04T16:05:30', {}],
    [
      'latido',
      'exact',
      { kind: 'every', everyMs: 5_400_000, anchorMs: Date.UTC(2027, 0, 1, 0, 7) },
      '01-04T15:07',
      {},
    ],
    ['cita', 'exact', { kind: 'at', at: '2027-02-01T09:00:00' }, '02-01T09:00', { deleteAfterRun: true }],
    ['con-alias', 'exact', cron('0 10 * * *'), '01-05T13:00', turn('Hola.', { model: 'grande' })],
    ['sin-aviso', 'exact', cron('5 10 * * *'), '01-05T13:05', { delivery: { mode: 'none' } }],
    ['apagado', 'exact', cron('10 10 * * *'), '01-05T13:10', { enabled: false }],
    [
      'aviso',
      'approximated',
      cron('15 10 * * *'),
      '01-05T13:15',
      { sessionTarget: 'main', payload: { kind: 'systemEvent', text: 'Saca la basura.' } },
    ],
    [
      'respaldo',
      'exact',
      cron('0 3 * * *'),
      '01-05T06:00',
      command(['bash', 'scripts/respaldo.sh'], {
        cwd: '/home/pi/.openclaw/workspace',
        env: { RESTIC_PASSWORD: SECRETS[2], DESTINO: 'bodega' },
      }),
    ],
    [
      'con-clave',
      'exact',
      cron('5 3 * * *'),
      '01-05T06:05',
      command(['sh', '-c', 'echo "${#2} $(cat)"', 'sh', '--token', SECRETS[3]], { input: "it's in" }),
    ],
    [
      'pendientes',
      'approximated',
      cron('10 3 * * *'),
      '01-05T06:10',
      turn('Lee notas/pendientes.md y dime el primero.'),
    ],
    [
      'a-slack',
      'approximated',
      cron('15 3 * * *'),
      '01-05T06:15',
      { delivery: { mode: 'announce', channel: 'slack', to: 'channel:C1' } },
    ],
    ['del-taller', 'exact', cron('20 3 * * *'), '01-05T06:20', { agentId: 'taller' }],
    [
      'antiguo',
      'exact',
      { cron: '25 3 * * *', tz: 'UTC' },
      '01-05T03:25',
      {
        id: undefined,
        jobId: 'old-1',
        payload: undefined,
        delivery: undefined,
        message: 'Hola.',
        deliver: true,
        channel: 'telegram',
        to: `${OWNER}`,
      },
    ],
    ['al-salir', 'unsupported', { kind: 'on-exit', command: 'make' }, undefined, {}],
    ['flujo', 'unsupported', { kind: 'stream', command: ['tail'] }, undefined, {}],
    [
      'guion',
      'unsupported',
      cron('0 4 * * *'),
      undefined,
      { payload: { kind: 'script', script: 'return 1' } },
    ],
    [
      'pulso',
      'unsupported',
      { kind: 'every', everyMs: 1_800_000 },
      undefined,
      { payload: { kind: 'heartbeat' } },
    ],
    [
      'gatillo',
      'unsupported',
      cron('0 5 * * *'),
      undefined,
      { trigger: { script: 'return { fire: true }' } },
    ],
  ];

const RUN = { ts: Date.UTC(2027, 0, 4, 10, 15), action: 'finished', status: 'ok', summary: 'Hoy: dentista.' };

/** As a running OpenClaw leaves it: the last job is in the main file, and all else only in the write-ahead log. */
export function writeDatabase(source, jobs) {
  const live = join(scratchFolder(), 'live.sqlite');
  const database = new sqlite.Database(live);
  database.exec(`
    PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE cron_jobs (job_id TEXT, job_json TEXT, state_json TEXT, sort_order INTEGER);
    CREATE TABLE cron_run_logs (job_id TEXT, ts INTEGER, entry_json TEXT)`);
  for (const [order, { state, json, ...job }] of [...jobs.entries()].toReversed()) {
    const row = [job.id ?? job.jobId, json ?? JSON.stringify(job), JSON.stringify(state ?? {}), order];
    database.run('INSERT INTO cron_jobs VALUES (?, ?, ?, ?)', row);
    if (order === jobs.length - 1) database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  }
  database.run('INSERT INTO cron_run_logs VALUES (?, ?, ?)', [jobs[0].id, RUN.ts, JSON.stringify(RUN)]);
  mkdirSync(join(source.root, 'state'), { recursive: true });
  for (const part of ['', '-wal'])
    copyFileSync(live + part, join(source.root, `state/openclaw.sqlite${part}`));
  database.close();
}

export function openClawHome(format, { provider, telegram }) {
  const expected = ROWS.map(([name, status, , next]) => ({ name, status, next: next && `2027-${next}Z` }));
  const jobs = ROWS.map(([name, , schedule, , more], index) => ({
    id: `b7f0c1de-0000-4000-8000-${String(index).padStart(12, '0')}`,
    name,
    enabled: true,
    createdAtMs: Date.UTC(2026, 5, 1),
    sessionTarget: 'isolated',
    wakeMode: 'now',
    ...turn(`Recuérdame: ${name}.`),
    schedule,
    delivery: { mode: 'announce', channel: 'last' },
    state: { nextRunAtMs: Date.parse(expected[index].next) || undefined, lastStatus: 'ok' },
    ...more,
  }));
  const source = makeHome({
    'openclaw.json': `// Escrito a mano.
      {
        agents: {
          defaults: {
            workspace: '~/.openclaw/workspace',
            model: { primary: 'casa/cheap-model', fallbacks: ['casa/big-model'] },
            models: { 'casa/big-model': { alias: 'grande' } },
          },
          list: [{ id: 'main' }, { id: 'taller', model: 'casa/big-model' }],
        },
        models: { providers: { casa: {
          baseUrl: '${provider.url}/v1', api: 'openai-completions',
          models: [{ id: 'big-model', contextWindow: 64000, cost: { input: 0.5, output: 2 } }],
        } } },
        channels: { telegram: { botToken: '${TOKEN}', allowFrom: ['tg:${OWNER}'], apiRoot: '${telegram.settings.apiRoot}' } },
        gateway: { port: 18789 },
      }`,
    '.env': `CASA_API_KEY=${KEY}\n`,
    'workspace/AGENTS.md': '# Reglas\n\nSi no hay nada que decir, responde NO_REPLY.\n',
    'workspace/SOUL.md': 'Eres breve, y hablas como en Chile.\n',
    'workspace/USER.md': '# USER.md\n\n- **Ciudad:** Valparaíso\n- **Pronombres:** _(opcional)_\n',
    'workspace/MEMORY.md': '# Memoria\n\n## Casa\n- El NAS se llama bodega\n',
    'workspace/notas/pendientes.md': '- pagar la luz\n',
    'workspace/scripts/respaldo.sh': 'echo "$DESTINO ${#RESTIC_PASSWORD} $(cat notas/pendientes.md)"\n',
    'workspace/skills/agenda/SKILL.md': '---\nname: agenda\ndescription: El día.\n---\nMira {baseDir}.\n',
    'workspace-taller/SOUL.md': 'Eres el mecánico.\n',
    'cron/jobs.json.migrated': JSON.stringify({ jobs: [{ ...jobs[1], id: 'stale', name: 'rancio' }] }),
  });
  if (format === 'SQLite') writeDatabase(source, jobs);
  else {
    source.write('cron/jobs.json', JSON.stringify({ version: 1, jobs }));
    source.write(`cron/runs/${jobs[0].id}.jsonl`, `${JSON.stringify(RUN)}\n{"ts":`);
  }
  return { source, expected };
}
