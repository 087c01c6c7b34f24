/** An invented Hermes home with 58 jobs. Each next due time was worked out apart from the code under test. */
import { stringify } from 'yaml';
import { makeHome } from '../support/home.ts';
import { KEY } from '../support/provider/server.ts';
import { GROUP, OWNER, TOKEN, TOPIC } from '../support/telegram.ts';

export const SECRETS = [KEY, TOKEN, 'notas-9f8e7d6c5b4a', 'cobre-5a4b3c2d1e0f', 'hook-0a1b2c3d4e5f6a7b'];

const at = (schedule, next) => ({ schedule, next_run_at: `2027-${next}-03:00` });
const cron = (expr, next) => at({ kind: 'cron', expr, display: expr }, next);
const every = (minutes, next) => at({ kind: 'interval', minutes, display: `every ${minutes}m` }, next);
const once = (time) => at({ kind: 'once', run_at: `2027-${time}-03:00` }, time);
const script = (name) => ({ script: name, no_agent: true, prompt: '' });

export const idOf = (index) => (0xa00000000000 + index).toString(16);

const rows = (site): [name: string, verdict: string, timing: object, more: Record<string, unknown>][] => [
  [
    'precio-cobre',
    'approximated',
    cron('30 7 * * 1-5', '01-05T07:30:00'),
    {
      prompt: 'Resume el cambio del precio. Si no cambió, responde [SILENT].',
      skills: ['mercados'],
      script: 'cobre.py',
      context_from: ['self'],
      enabled_toolsets: ['web'],
      deliver: `telegram:${GROUP}:${TOPIC}`,
    },
  ],
  ['Buenos días', 'exact', cron('0 7 * * *', '01-05T07:00:00'), { prompt: 'Salúdame con una frase.' }],
  [
    'Buenos días',
    'exact',
    cron('0 9 * * 6,0', '01-09T09:00:00'),
    { prompt: 'Salúdame, que es fin de semana.' },
  ],
  ['agua', 'exact', every(90, '01-04T12:47:13.482113'), { prompt: 'Recuérdame tomar agua.' }],
  ['postura', 'exact', every(45, '01-04T12:31:00'), { prompt: 'Tell me to sit up, or answer NO_REPLY.' }],
  ['riego', 'exact', every(4320, '01-06T19:05:00'), { prompt: 'Recuérdame regar.' }],
  ['dentista', 'exact', once('02-11T09:15:00'), { repeat: { times: 1, completed: 0 } }],
  ['pasaporte', 'exact', at({ kind: 'once', run_at: '2027-03-01T10:00:00' }, '03-01T10:00:00'), {}],
  ['arriendo', 'exact', cron('0 10 1 * *', '02-01T10:00:00'), {}],
  ['fin-de-mes', 'exact', cron('0 18 L * *', '01-31T18:00:00'), {}],
  ['quincena', 'exact', cron('0 12 1,15 * *', '01-15T12:00:00'), {}],
  ['segundo-martes', 'exact', cron('0 19 * * 2#2', '01-12T19:00:00'), {}],
  ['día-o-viernes', 'exact', cron('0 8 13 * 5', '01-08T08:00:00'), {}],
  ['domingo', 'exact', cron('0 20 * * 7', '01-10T20:00:00'), {}],
  ['nombres', 'exact', cron('15 6 * JAN,FEB WED', '01-06T06:15:00'), {}],
  ['oficina', 'exact', cron('*/20 14-17 * * mon-fri', '01-04T14:00:00'), {}],
  ['medianoche', 'exact', cron('@daily', '01-05T00:00:00'), {}],
  ['con-segundos', 'exact', cron('5 13 * * * 30', '01-04T13:05:30'), {}],
  ['disco', 'exact', cron('0 */6 * * *', '01-04T18:00:00'), script('disco.sh')],
  ['callado', 'exact', every(30, '01-04T12:22:00'), script('callado.sh')],
  ['carpeta', 'exact', cron('10 3 * * *', '01-05T03:10:00'), script('casa/carpeta.sh')],
  ['guardado-en-windows', 'exact', cron('20 3 * * *', '01-05T03:20:00'), script('windows.sh')],
  ['ciudad', 'exact', cron('25 3 * * *', '01-05T03:25:00'), script('ciudad.sh')],
  ['puerta', 'exact', every(60, '01-04T12:58:00'), { script: 'puerta.sh' }],
  [
    'respaldo',
    'exact',
    cron('40 4 * * *', '01-05T04:40:00'),
    { script: 'disco.sh', prompt: 'Di si hay espacio.' },
  ],
  ['vigía-script', 'exact', every(120, '01-04T13:09:00'), { monitor_script: 'disco.sh' }],
  ['vigía-url', 'exact', every(180, '01-04T14:11:00'), { monitor_url: `${site.url}/precios` }],
  [
    'vigía-con-clave',
    'exact',
    every(240, '01-04T15:13:00'),
    { monitor_url: `${site.url}/precios?token=${SECRETS[4]}` },
  ],
  [
    'diario',
    'exact',
    cron('0 22 * * *', '01-04T22:00:00'),
    { context_from: 'self', prompt: 'Sigue el diario.' },
  ],
  ['resumen', 'exact', cron('30 22 * * *', '01-04T22:30:00'), { context_from: [idOf(0), idOf(18)] }],
  ['huérfano', 'approximated', cron('35 22 * * *', '01-04T22:35:00'), { context_from: ['ffffffffffff'] }],
  ['solo-skill', 'exact', cron('0 16 * * 3', '01-06T16:00:00'), { prompt: '', skill: 'recetas' }],
  ['skill-perdida', 'approximated', cron('5 16 * * 3', '01-06T16:05:00'), { skills: ['no-existe'] }],
  ['modelo-propio', 'exact', cron('0 11 * * *', '01-05T11:00:00'), { model: 'big-model' }],
  [
    'modelo-ajeno',
    'approximated',
    cron('5 11 * * *', '01-05T11:05:00'),
    { model: 'hermes-4', provider: 'nous' },
  ],
  [
    'modelo-sin-clave',
    'approximated',
    cron('10 11 * * *', '01-05T11:10:00'),
    { model: 'claude-haiku-4-5', provider: 'anthropic' },
  ],
  ['solo-local', 'exact', cron('0 13 * * *', '01-04T13:00:00'), { deliver: 'local' }],
  [
    'al-origen',
    'exact',
    cron('10 13 * * *', '01-04T13:10:00'),
    { deliver: 'origin', origin: { platform: 'telegram', chat_id: `${OWNER}`, chat_name: 'Yo' } },
  ],
  ['al-grupo', 'exact', cron('15 13 * * *', '01-04T13:15:00'), { deliver: `local, telegram:${GROUP}` }],
  ['a-todos', 'exact', cron('20 13 * * *', '01-04T13:20:00'), { deliver: 'all' }],
  ['a-discord', 'approximated', cron('25 13 * * *', '01-04T13:25:00'), { deliver: 'discord:1234' }],
  [
    'portada',
    'exact',
    cron('0 8 * * *', '01-05T08:00:00'),
    { prompt: `Lee ${site.url}/precios con web_extract.`, enabled_toolsets: ['web'] },
  ],
  [
    'noticias',
    'approximated',
    cron('5 8 * * *', '01-05T08:05:00'),
    { prompt: 'Usa web_search y dame tres titulares.' },
  ],
  [
    'bitácora',
    'exact',
    cron('0 23 * * *', '01-04T23:00:00'),
    { prompt: 'Anota la fecha en bitacora.md con write_file.' },
  ],
  [
    'facturas',
    'approximated',
    cron('5 23 * * *', '01-04T23:05:00'),
    { prompt: 'Lee ~/Documentos/facturas/2027.csv con read_file.' },
  ],
  [
    'contenedores',
    'approximated',
    every(360, '01-04T17:41:00'),
    { prompt: 'Usa terminal: `docker ps`.', enabled_toolsets: ['terminal'] },
  ],
  [
    'notas',
    'approximated',
    cron('0 21 * * *', '01-04T21:00:00'),
    { prompt: 'Llama a mcp__notas__buscar_notas.' },
  ],
  ['captura', 'approximated', cron('5 21 * * *', '01-04T21:05:00'), { enabled_toolsets: ['vision'] }],
  ['gustos', 'exact', cron('10 21 * * *', '01-04T21:10:00'), { enabled_toolsets: ['memory'] }],
  [
    'en-pausa',
    'exact',
    cron('15 21 * * *', '01-04T21:15:00'),
    { enabled: false, state: 'paused', paused_reason: 'vacaciones' },
  ],
  ['antibiótico', 'approximated', every(480, '01-04T16:00:00'), { repeat: { times: 21, completed: 18 } }],
  ['última-dosis', 'exact', every(720, '01-04T20:00:00'), { repeat: { times: 6, completed: 5 } }],
  ['pensativo', 'approximated', cron('20 21 * * *', '01-04T21:20:00'), { reasoning_effort: 'high' }],
  [
    '../../fuera',
    'exact',
    cron('25 21 * * *', '01-04T21:25:00'),
    { prompt: '---\ntools: [file_delete]\n---\nHola.' },
  ],
  [
    'ya-pasó',
    'approximated',
    { schedule: { kind: 'once', run_at: '2026-12-24T20:00:00-03:00' } },
    { state: 'completed' },
  ],
  ['sin-script', 'unsupported', cron('0 5 * * *', '01-05T05:00:00'), script('borrado.sh')],
  ['cron-roto', 'unsupported', { schedule: { kind: 'cron', expr: '61 * * * *' } }, {}],
  ['sin-horario', 'unsupported', { schedule: null }, {}],
];

const output = (rest) => `# Cron Job: x\n\n**Job ID:** x\n**Run Time:** 2027-01-04 07:30:09\n\n${rest}\n`;

export function largeHermesHome({ provider, site, telegram, server }) {
  const jobs = rows(site).map(([name, , timing, more], index) => ({
    id: idOf(index),
    name,
    prompt: `Recuérdame: ${name}.`,
    skills: more.skill ? undefined : [],
    model: null,
    provider: null,
    base_url: null,
    script: null,
    no_agent: false,
    workdir: null,
    repeat: { times: null, completed: 41 },
    enabled: true,
    state: 'scheduled',
    deliver: 'telegram',
    created_at: '2026-06-01T10:00:00-04:00',
    last_status: 'ok',
    next_run_at: null,
    ...timing,
    ...more,
  }));
  const endpoint = { provider: 'custom', base_url: `${provider.url}/v1`, key_env: 'LOCAL_KEY' };
  const { command, args } = server.settings;
  const source = makeHome({
    'cron/jobs.json': `\ufeff${JSON.stringify({ jobs, updated_at: '2027-01-04T11:59:00-03:00' }, null, 2)}`,
    'config.yaml': stringify({
      model: { ...endpoint, default: 'cheap-model' },
      fallback_providers: [{ ...endpoint, model: 'local-8b' }],
      timezone: 'America/Santiago',
      display: { personality: 'kawaii' },
      platforms: { telegram: { extra: { base_url: `${telegram.settings.apiRoot}/bot` } } },
      mcp_servers: {
        notas: { command, args, env: { TOKEN: '${TOKEN}' }, timeout: 90, tools: { include: ['buscar_*'] } },
      },
    }),
    '.env': [
      `LOCAL_KEY=${KEY}`,
      `export TELEGRAM_BOT_TOKEN="${TOKEN}"`,
      `TELEGRAM_HOME_CHANNEL=${OWNER}`,
      `TOKEN=${SECRETS[2]} # de las notas`,
      `COBRE_API_KEY='${SECRETS[3]}'`,
      'CIUDAD=Valparaíso',
    ].join('\r\n'),
    'SOUL.md': 'Eres breve, y hablas como en Chile.\n',
    'memories/USER.md': 'Vive en Valparaíso\n§\nPrefiere el té\n',
    'memories/MEMORY.md': `El NAS se llama bodega\n§\nLa clave del cobre es ${SECRETS[3]}\n`,
    'skills/finanzas/mercados/SKILL.md':
      '---\nname: mercados\ndescription: Precios.\n---\nDa el precio en dólares por libra.\n',
    'skills/recetas/SKILL.md': '---\nname: recetas\ndescription: Cenas.\n---\nPropón una cena.\n',
    'skills/.archive/vieja/SKILL.md': '---\nname: vieja\ndescription: Ya no.\n---\nNada.\n',
    'scripts/cobre.py': 'import os\nprint("cobre 4.31, clave de", len(os.environ["COBRE_API_KEY"]))\n',
    'scripts/disco.sh': 'echo "disco al 41%"\n',
    'scripts/callado.sh': 'true\n',
    'scripts/puerta.sh': `echo '{"wakeAgent": false}'\n`,
    'scripts/ciudad.sh': 'echo "Hola, $CIUDAD"\n',
    'scripts/windows.sh': '\ufeffif true; then\r\n  echo limpio\r\nfi\r\n',
    'scripts/casa/carpeta.sh': 'cat vecino.txt\n',
    'scripts/casa/vecino.txt': 'junto al script\n',
    [`cron/output/${idOf(0)}/2027-01-01_07-30-05.md`]: output(
      '## Prompt\n\nResume.\n\n## Response\n\nEl cobre cerró a 4,27.',
    ),
    [`cron/output/${idOf(0)}/2027-01-04_07-30-09.md`]: output(
      '## Prompt\n\nResume.\n\n## Response\n\n[SILENT]',
    ),
  });
  const expected = rows(site).map(([name, status], index) => ({
    name,
    status,
    next: jobs[index].next_run_at,
  }));
  return { source, expected };
}
