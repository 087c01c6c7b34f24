/** Sources as people and old versions leave them. */
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { importText } from '../../app/cli/output/import-text.ts';
import { colours } from '../../app/cli/output/terminal.ts';
import { lastOutput } from '../../app/import/hermes/outputs.ts';
import { Files } from '../../app/import/read/files.ts';
import { makeHome } from '../support/home.ts';
import { check, contentsOf, fieldsOf, hermesHome, hermesJob, ownersFiles, runImport, whys } from './desk.ts';
import { writeDatabase } from './openclaw-home.ts';

const dryRun = (product, source) => runImport(product, source, makeHome(), { dryRun: true });
const verdicts = ({ jobs }) => jobs.map(({ name, status }) => `${name} ${status}`);
const [A, B, C] = ['año', 'b', 'c'].map((name) => hermesJob(name));
const pretty = (value) => JSON.stringify(value, null, 2);

const clawJob = (name, more) => ({
  id: name,
  name,
  schedule: { kind: 'cron', expr: '30 7 * * *', tz: 'UTC' },
  payload: { kind: 'agentTurn', message: 'Hola.' },
  delivery: { mode: 'none' },
  ...more,
});

test('files saved with CRLF, a BOM or in UTF-16 give the same home as clean ones', async () => {
  const files = {
    'config.yaml': 'model:\n\tprovider: deepseek\n\tdefault: deepseek-flash\ntimezone: Europe/Madrid\n',
    'cron/jobs.json': pretty({ jobs: [{ ...A, script: 'a.sh', skills: ['ñu'] }] }),
    '.env': 'DEEPSEEK_API_KEY=sk-0123456789\nnot a line\n',
    'SOUL.md': 'Sé breve.\nY claro.\n',
    'scripts/a.sh': 'echo año\n',
    'skills/ñu/SKILL.md': '\n---\ndescription: Ñus.\n---\nUno.\n',
    'memories/USER.md': 'Toma té\n§\nVive en Ñuñoa\n',
  };
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  const ways = [
    (text) => text,
    (text) => `\ufeff${crlf(text)}`,
    (text) => Buffer.from(`\ufeff${crlf(text)}`, 'utf16le'),
    (text) => Buffer.from(text, 'utf16le').swap16(),
    (text) => Buffer.from(text, 'latin1'),
  ];
  const homes = [];
  for (const save of ways) {
    const home = makeHome();
    const source = makeHome(
      Object.fromEntries(Object.entries(files).map(([file, text]) => [file, save(text)])),
    );
    const { jobs, added } = await runImport('hermes', source, home);
    const { 'imported.json': _ledger, ...written } = ownersFiles(home);
    homes.push({ jobs, added, written });
  }
  expect(homes[0]).toMatchObject({
    jobs: [{ status: 'exact' }],
    added: { facts: 2, secrets: ['DEEPSEEK_API_KEY'] },
  });
  for (const other of homes) expect(other).toEqual(homes[0]);
});

describe('a file of jobs', () => {
  const read = async (text) =>
    verdicts(await dryRun('hermes', hermesHome([], {}, { 'cron/jobs.json': text })));
  const byId = Object.fromEntries([A, B, C].map(({ id, ...job }) => [id, job]));

  test.each([
    ['a bare list', pretty([A, B, C])],
    ['keyed by id', pretty({ jobs: byId })],
    ['raw control characters', pretty([A, B, C]).replace('Haz b', 'Haz\n\t\u0000b')],
    ['a comment and a last comma', `// míos\n${pretty([A, B, C]).replace(/\n\]$/, ',]')}`],
  ])('may have %s', async (_, text) => {
    expect(await read(text)).toEqual(['año exact', 'b exact', 'c exact']);
  });

  test.each([
    ['a stray quote', pretty({ jobs: [A, B, C] }).replace('Haz b', 'Haz "b')],
    ['a lost comma', JSON.stringify([A, B, C]).replace('"Haz b.",', '"Haz b."')],
    ['a schedule of the wrong type', pretty([A, { ...B, schedule: [] }, C])],
    ['a script outside its folder', pretty([A, { ...B, script: '../config.yaml' }, C])],
  ])('loses only the job that has %s', async (_, text) => {
    expect(await read(text)).toEqual(['año exact', 'b unsupported', 'c exact']);
  });

  test('of which nothing can be made stops the import', async () => {
    await expect(read('<html>')).rejects.toThrow(/No job can be read from .*cron\/jobs.json/);
  });

  test('that is cut short keeps the jobs before the cut', async () => {
    expect(await read(pretty({ jobs: [A, B, C] }).slice(0, -60))).toEqual([
      'año exact',
      'b exact',
      'c unsupported',
    ]);
  });
});

test('whatever stands in the records, each is accounted for, and the home passes `check`', async () => {
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.string({ unit: 'binary' }),
    fc.constantFrom(
      '',
      '..',
      '/',
      '../x',
      'self',
      '__proto__',
      'constructor',
      '${X}',
      '$&',
      '---',
      '*',
      '(',
      'a\0b',
      '\ud800',
      'ñ'.repeat(300),
      '𠮷'.repeat(80),
      -1,
      1e21,
      0.5,
      253402300799000,
    ),
  );
  const spoilt = (job, keys) =>
    fc.dictionary(fc.constantFrom(...keys), odd, { maxKeys: 2 }).map((more) => ({ ...job, ...more }));
  const schedule = fc.oneof(
    spoilt({ kind: 'cron', expr: '*/5 * * * *' }, ['expr', 'tz', 'staggerMs']),
    spoilt({ minutes: 5 }, ['minutes', 'everyMs', 'anchorMs']),
    spoilt({ kind: 'at' }, ['at', 'atMs']),
  );
  const hermes = spoilt(
    hermesJob('j'),
    'id name prompt script monitor_url skills model provider base_url deliver origin context_from enabled_toolsets workdir repeat next_run_at last_run_at'.split(
      ' ',
    ),
  );
  const payload = fc.oneof(
    spoilt({ kind: 'agentTurn', message: 'Hola.' }, [
      'message',
      'model',
      'fallbacks',
      'toolsAllow',
      'timeoutSeconds',
    ]),
    spoilt({ kind: 'command', argv: ['true'] }, ['argv', 'cwd', 'env', 'input', 'timeoutSeconds']),
  );
  const claw = fc
    .tuple(
      spoilt(clawJob('j'), ['id', 'name', 'description', 'state', 'agentId', 'sessionTarget']),
      payload,
      spoilt({}, ['mode', 'channel', 'to', 'threadId']),
    )
    .map(([job, one, delivery]) => ({ ...job, payload: one, delivery }));

  const home = makeHome({
    'arnes.yaml': 'telegram: { token: "1:a", owner: 5, apiRoot: "http://127.0.0.1:9" }',
  });
  const seed = Number(process.env.ARNES_TEST_SEED ?? 9);
  for (const [product, job] of [
    ['hermes', hermes],
    ['openclaw', claw],
  ]) {
    const scheduled = fc.tuple(job, schedule).map(([one, when]) => ({ ...one, schedule: when }));
    const jobs = fc.sample(fc.oneof({ arbitrary: scheduled, weight: 20 }, odd), { seed, numRuns: 120 });
    const source = makeHome({ 'cron/jobs.json': JSON.stringify({ jobs }) });
    const report = await runImport(product, source, home);
    expect(report.jobs).toHaveLength(jobs.length);
    expect(report.added.agents.length).toBeGreaterThan(20);
    expect((await runImport(product, source, home, { dryRun: true })).added.agents).toEqual([]);
    const { errors, agents } = await check(home);
    expect(errors).toEqual([]);
    expect(agents.map(({ name }) => name)).toEqual(expect.arrayContaining(report.added.agents));
  }
});

test.each([
  ['Resume mis correos.', /your mail, which it cannot reach/],
  ['Restart nginx if it is down.', /seems to use a shell/],
  ['Revisa el espacio en disco.', /seems to use a shell/],
  ['Dame el pronóstico para hoy.', /searches the web/],
  ['Apaga las luces del salón.', /a device or an account/],
  ['Send a message to the family group.', /sent messages itself/],
])('a job that names no tool is not exact if it needs one: %s', async (prompt, why) => {
  const variants = [{ prompt }, { prompt, enabled_toolsets: ['todo'] }];
  const { jobs } = await dryRun(
    'hermes',
    hermesHome(variants.map((one, index) => hermesJob(`j${index}`, one))),
  );
  expect(jobs.map(whys)).toEqual([expect.stringMatching(why), '']);
});

test('a subject shows no need in a reminder, or where a script brings it', async () => {
  const jobs = [
    hermesJob('a', { prompt: 'Recuérdame cambiar el disco del servidor.' }),
    hermesJob('b', { prompt: 'Dime si algún disco está lleno.', script: 'df.sh' }),
  ];
  const report = await dryRun('hermes', hermesHome(jobs, {}, { 'scripts/df.sh': 'df' }));
  expect(verdicts(report)).toEqual(['a exact', 'b exact']);
});

test('the report gives a reason that many jobs share in full once, and each job its own lines', async () => {
  const jobs = ['a', 'b'].map((name) => hermesJob(name, { prompt: 'Usa terminal.' }));
  const text = importText(await dryRun('hermes', hermesHome(jobs)), colours({ isTTY: false }));
  expect(text.match(/never runs on a schedule|commands:/g)).toHaveLength(2);
  expect(text).toContain('tools: [web_fetch, terminal]   # agents/b.md');
});

test("a last output that Hermes did not send is not the job's last", async () => {
  const outputs = { '01_07-30-00': 'Subió.', '02_07-30-00': 'Sigue igual.\n[silent]' };
  const files = Object.entries(outputs).map(([at, text]) => [`2027-01-${at}.md`, text]);
  const { root } = makeHome(Object.fromEntries(files));
  expect(lastOutput(new Files(root, '.hermes'), root, 'UTC').text).toBe('Subió.');
});

test('a default model that lacks its key is not called its own stand-in', async () => {
  const source = hermesHome([A], { model: { provider: 'deepseek', default: 'cheap' } });
  expect(whys((await dryRun('hermes', source)).jobs[0])).toMatch(/DEEPSEEK_API_KEY.*add that to .env$/);
});

test('a copy of OpenClaw that lacks its database says where the jobs are', async () => {
  const { jobs, notes } = await dryRun(
    'openclaw',
    makeHome({ 'cron/jobs.json.migrated': pretty([clawJob('a')]) }),
  );
  expect([jobs, notes.at(-1).why]).toEqual([
    [],
    expect.stringContaining('state/openclaw.sqlite, which is missing'),
  ]);
});

describe('the stored due time', () => {
  const importOne = async (expr, next, config) => {
    const job = hermesJob('j', { schedule: { kind: 'cron', expr }, next_run_at: next });
    return (await dryRun('hermes', hermesHome([job], config))).jobs[0];
  };

  test('decides what a sixth field means', async () => {
    expect(await importOne('0 5 13 * * *', '2027-01-04T13:05:00-03:00')).toMatchObject({
      status: 'exact',
      schedule: '0 5 13 * * *',
    });
    expect(await importOne('0 5 13 * * *', '2027-01-13T05:00:00-03:00')).toMatchObject({
      status: 'exact',
      schedule: '* 0 5 13 * *',
    });
  });

  // Each time is the one that croniter gives.
  test.each([
    ['0 22-2 * * *', '2027-01-05T01:00:00.000Z'],
    ['0 9 * * FRI-MON', '2027-01-08T12:00:00.000Z'],
    ['0 9 1 nov-feb *', '2027-02-01T12:00:00.000Z'],
    ['0 9 * * L5', '2027-01-29T12:00:00.000Z'],
    ['*/90 * * * *', '2027-01-04T16:00:00.000Z'],
  ])("is ours too for %s, which only Hermes's library reads", async (expr, next) => {
    expect(await importOne(expr, next)).toMatchObject({ status: 'exact', nextRunAt: next });
  });

  test('stands in for a zone that is not named', async () => {
    const job = await importOne('30 7 * * *', '2027-01-05T07:30:00-11:00', { timezone: '' });
    expect([job.nextRunAt, whys(job)]).toEqual([
      '2027-01-04T18:30:00.000Z',
      expect.stringContaining('Etc/GMT+11'),
    ]);
  });

  test('is reported when it is none of ours', async () => {
    expect(whys(await importOne('30 7 * * *', '2027-01-05T08:00:00-03:00'))).toContain(
      '2027-01-05T11:00:00Z, is not one of',
    );
  });

  test("shows OpenClaw's stagger, also from the file that holds the state apart", async () => {
    const source = makeHome({
      'cron/jobs.json': pretty([clawJob('j', { schedule: { kind: 'cron', expr: '0 * * * *', tz: 'UTC' } })]),
      'cron/jobs-state.json': pretty({
        jobs: { j: { state: { nextRunAtMs: Date.UTC(2027, 0, 4, 16, 2) } } },
      }),
    });
    expect(whys((await dryRun('openclaw', source)).jobs[0])).toContain('put off by 2m');
  });
});

describe("OpenClaw's database", () => {
  test('goes over the older file, and a damaged row costs no other', async () => {
    const source = makeHome({ 'cron/jobs.json': pretty([clawJob('viejo')]) });
    writeDatabase(source, [clawJob('a'), { id: 'b', json: '{"name":"b",' }, clawJob('c')]);
    const report = await dryRun('openclaw', source);
    expect(verdicts(report)).toEqual(['a exact', 'b unsupported', 'c exact']);
    expect(report.notes.at(-1).why).toMatch(/cron\/jobs.json is no longer read.*viejo/);
  });

  test('stops the import if it cannot be read', async () => {
    const [source, home] = [makeHome({ 'state/openclaw.sqlite': 'x'.repeat(5000) }), makeHome()];
    await expect(runImport('openclaw', source, home)).rejects.toThrow(/openclaw.sqlite: .*not a database/);
    expect(contentsOf(home)).toEqual({});
  });
});

test('profiles keep their own models, keys, scripts and personas', async () => {
  const root = (who) => ({
    'config.yaml': 'model: anthropic/claude-haiku-4-5\n',
    '.env': `ANTHROPIC_API_KEY=key-of-${who}-0123`,
    'cron/jobs.json': pretty([hermesJob('j', { script: 'a.sh' })]),
    'scripts/a.sh': `echo ${who}`,
    'SOUL.md': who,
  });
  const inProfile = Object.entries(root('work')).map(([file, text]) => [`profiles/work/${file}`, text]);
  const home = makeHome();
  await runImport('hermes', makeHome({ ...root('main'), ...Object.fromEntries(inProfile) }), home);
  expect(fieldsOf(home, 'j-2')).toMatchObject({
    model: ['claude-haiku-4-5-2'],
    persona: ['work-soul'],
    before: { cwd: 'scripts/hermes-work' },
  });
  expect(parse(home.read('arnes.yaml')).models).toEqual({
    'claude-haiku-4-5': { provider: 'anthropic', apiKey: '${ANTHROPIC_API_KEY}', model: 'claude-haiku-4-5' },
    'claude-haiku-4-5-2': {
      provider: 'anthropic',
      apiKey: '${ANTHROPIC_API_KEY_2}',
      model: 'claude-haiku-4-5',
    },
  });
  expect(home.read('.env')).toContain('ANTHROPIC_API_KEY_2=key-of-work-0123');
});

describe('secrets', () => {
  test('go to .env alone, wherever the source has them', async () => {
    const secret = (place) => `${place}-4f9a8b7c6d5e`;
    const source = hermesHome(
      [
        hermesJob('a', {
          name: `a ${secret('env')}`,
          prompt: `Manda Authorization: Bearer ${secret('prompt')} y ${secret('env')}.`,
        }),
        hermesJob('b', { script: 'b.py', no_agent: true }),
      ],
      {
        model: {
          provider: 'custom',
          default: 'm',
          base_url: 'http://127.0.0.1:9/v1',
          api_key: secret('model'),
        },
        mcp_servers: {
          local: {
            command: 'true',
            args: ['--api-key', secret('arg'), `postgres://me:${secret('url')}@db/x`],
            env: { ODD: secret('odd'), CITY: 'Valparaíso' },
          },
          remote: {
            url: `http://127.0.0.1:9/mcp?key=${secret('query')}`,
            headers: { Authorization: `Bearer ${secret('header')}` },
          },
        },
      },
      {
        '.env': `WEATHER=${secret('env')}\nPASS="it's \\"${secret('quoted')}\\""`,
        'SOUL.md': `Mi clave es ${secret('env')}.`,
        'skills/s/SKILL.md': `---\ndescription: S.\n---\nUsa ${secret('model')}.`,
        'skills/s/.env': `X=${secret('left')}`,
        'scripts/b.py': 'import ayuda',
        'scripts/ayuda.py': `API_KEY = "${secret('left')}"`,
        [`cron/output/${hermesJob('a').id}/2027-01-01_00-00-00.md`]: `Falló ${secret('env')}`,
      },
    );
    symlinkSync(join(source.root, '.env'), join(source.root, 'scripts/link.txt'));
    const home = makeHome();
    const report = await runImport('hermes', source, home);

    const { '.env': env, ...others } = contentsOf(home);
    expect(JSON.stringify([report, others])).not.toContain('4f9a8b7c6d5e');
    for (const place of ['env', 'prompt', 'model', 'arg', 'url', 'odd', 'query', 'header', 'quoted'])
      expect(env).toContain(secret(place));
    expect(parse(home.read('arnes.yaml')).mcpServers.local.env.CITY).toBe('Valparaíso');
    expect(whys(report.jobs[0])).toContain('its prompt held a secret');
    expect(whys(report.jobs[1])).toBe(
      'it runs from where it is, since scripts/ayuda.py is not copied: it holds a secret',
    );
    expect(fieldsOf(home, 'b').command.cwd).toBe(join(source.root, 'scripts'));
    expect((await check(home)).errors).toEqual([]);
  });

  test('do not follow a job, or a login, to another host', async () => {
    const source = hermesHome(
      [hermesJob('j', { provider: 'deepseek', model: 'm', base_url: 'https://elsewhere.test/v1' })],
      { model: { provider: 'nous', default: 'h', base_url: 'https://portal.test/v1' } },
      { '.env': 'DEEPSEEK_API_KEY=sk-0123456789\nOPENAI_API_KEY=sk-9876543210' },
    );
    const report = await dryRun('hermes', source);
    expect(whys(report.jobs[0])).toContain('so it is not given that key');
    expect(report.added.settings.filter((path) => path.startsWith('models.'))).toEqual(['models.qwen3']);
  });
});
