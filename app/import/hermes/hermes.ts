/** Reads a home of Hermes Agent, and each of its profiles. */
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import { HOUR, SECOND } from '../../../src/config/duration.ts';
import type { Environment } from '../../../src/config/home.ts';
import { messageOf } from '../../../src/system/errors.ts';
import { isZone, machineZone } from '../../../src/system/zones.ts';
import { type Files, isFolder } from '../read/files.ts';
import { readJobFile } from '../read/json.ts';
import { Loose } from '../read/loose.ts';
import { entriesOf } from '../read/memories.ts';
import type { Profile } from '../read/source.ts';
import { parseEnvFile, Variables } from '../read/variables.ts';
import { readJob } from './job.ts';
import { HermesModels } from './models.ts';

export function readHermes(files: Files, env: Environment): Profile[] {
  const folder = join(files.root, 'profiles');
  const names = files.names(folder).filter((name) => !name.startsWith('.') && isFolder(join(folder, name)));
  return [
    readProfile('', files.root, files, env),
    ...names.map((name) => readProfile(name, join(folder, name), files, env)),
  ];
}

function readProfile(name: string, folder: string, files: Files, env: Environment): Profile {
  const configPath = join(folder, 'config.yaml');
  const config = new Loose(readYaml(files, configPath));
  // Hermes makes a variable of a setting that is written like one.
  const inConfig = Object.keys(config.data).filter((key) => /^[A-Z][A-Z\d_]+$/.test(key));
  const variables = new Variables(
    [
      ...inConfig.map((key): [string, string] => [key, config.text(key) ?? '']),
      ...parseEnvFile(files.text(join(folder, '.env'))),
    ],
    env,
  );
  const zone = variables.own.get('HERMES_TIMEZONE') ?? config.text('timezone');
  const timezone = zone && isZone(zone) ? zone : undefined;
  if (zone && !timezone) files.note(configPath, `names an unknown time zone, so this machine's is used`);

  const models = new HermesModels(config, variables);
  const seconds =
    Number(variables.own.get('HERMES_CRON_SCRIPT_TIMEOUT')) ||
    config.part('cron').amount('script_timeout_seconds');
  const records = readJobFile(files, join(folder, 'cron/jobs.json'));
  const around = {
    files,
    folder,
    variables,
    models,
    dialect: { zone: timezone ?? machineZone(), cronZones: timezone ? [timezone] : [], secondsLast: true },
    scriptTimeoutMs: seconds && seconds > 0 ? seconds * SECOND : HOUR,
    toolsets: config.part('platform_toolsets').list('cron'),
  };
  const bot = config.part('platforms', 'telegram');
  const profile = {
    name,
    folder,
    variables,
    documents: [config.data, ...records.map(({ record }) => record.data)],
    timezone,
    models: models.chain,
    chat: { models: models.chatChain, allowed: config.part('platform_toolsets').list('telegram') },
    servers: config.members('mcp_servers'),
    telegram: {
      token: variables.own.get('TELEGRAM_BOT_TOKEN') ?? variables.expand(bot.text('token')),
      users: ['TELEGRAM_ALLOWED_USERS', 'TELEGRAM_HOME_CHANNEL'].flatMap(
        (key) => variables.own.get(key)?.match(/-?\d+(?=\s*(,|$))/g) ?? [],
      ),
      apiRoot: bot
        .part('extra')
        .text('base_url')
        ?.replace(/\/bot\/?$/, ''),
    },
    search: {
      brave: variables.own.get('BRAVE_SEARCH_API_KEY') ?? variables.own.get('BRAVE_API_KEY'),
      searxng: variables.own.get('SEARXNG_URL'),
    },
    personas: [join(folder, 'SOUL.md')],
    skills: [
      join(folder, 'skills'),
      ...(config.part('skills').list('external_dirs') ?? []).map((path) => files.resolve(path, folder)),
    ],
    scripts: join(folder, 'scripts'),
    memories: ['USER.md', 'MEMORY.md'].flatMap((file) =>
      entriesOf(files.text(join(folder, 'memories', file))),
    ),
    jobs: records.map((record) => readJob(record, around)),
  };
  const venv = join(folder, 'hermes-agent/venv');
  if (isFolder(venv))
    files.note(
      venv,
      "is not carried over, so Python scripts have only the packages of this machine's python3",
    );
  config.skip('_config_version');
  files.noteUnread(configPath, config);
  return profile;
}

/** As much of it as can be read. Python's parser allows a key twice, and a tab is taken for an indent. */
function readYaml(files: Files, path: string): unknown {
  const text = (files.text(path) ?? '').replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
  const document = parseDocument(text, {
    uniqueKeys: false,
    merge: true,
    prettyErrors: false,
    logLevel: 'silent',
  });
  const [error] = document.errors;
  if (error) {
    const line = text.slice(0, error.pos[0]).split('\n').length;
    files.note(path, `is not valid YAML at line ${line}, so some of its settings may be missing`);
  }
  try {
    return document.toJS();
  } catch (thrown) {
    return files.note(path, `cannot be read: ${messageOf(thrown)}`);
  }
}
