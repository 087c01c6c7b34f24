/** Reads a home of OpenClaw. Each of its agents, with its workspace, is a profile. */
import { join } from 'node:path';
import type { Environment } from '../../../src/config/home.ts';
import { isRecord } from '../../../src/system/text.ts';
import { isZone, machineZone } from '../../../src/system/zones.ts';
import { type Files, isFolder } from '../read/files.ts';
import { parseLoosely } from '../read/json.ts';
import { Loose } from '../read/loose.ts';
import { entriesOf } from '../read/memories.ts';
import type { Profile } from '../read/source.ts';
import { parseEnvFile, Variables } from '../read/variables.ts';
import { readJob } from './job.ts';
import { OpenClawModels, secretIn } from './models.ts';
import { readStore } from './store.ts';

export function readOpenClaw(files: Files, env: Environment): Profile[] {
  const { root } = files;
  const configPath = join(root, 'openclaw.json');
  const config = readSettings(files, configPath);
  const inConfig = Object.entries({ ...config.pairs('env'), ...config.part('env').pairs('vars') });
  const variables = new Variables([...inConfig, ...parseEnvFile(files.text(join(root, '.env')))], env);
  const stored = readStore(files, files.resolve(config.part('cron').text('store') ?? 'cron/jobs.json'));
  const defaults = config.part('agents', 'defaults');
  const zone = defaults.text('userTimezone');
  const timezone = zone && isZone(zone) ? zone : undefined;
  const search = config.part('tools', 'web', 'search');
  const isBrave = (search.text('provider') ?? 'brave') === 'brave';
  const brave = isBrave ? secretIn(search, 'apiKey', 'BRAVE_API_KEY', variables)?.value : undefined;
  const shared = {
    folder: root,
    variables,
    timezone,
    servers: [...config.part('mcp').members('servers'), ...config.members('mcpServers')],
    telegram: telegramOf(config.part('channels', 'telegram'), files, variables),
    search: {
      brave: brave ?? variables.own.get('BRAVE_API_KEY'),
      searxng: variables.own.get('SEARXNG_BASE_URL'),
    },
  };

  const agents = agentsOf(config);
  const profiles = agents.map(([id, agent], index): Profile => {
    const isMain = index === 0;
    const usual = isMain ? 'workspace' : `workspace-${id}`;
    const named = files.resolve(
      agent.text('workspace') ?? (isMain ? defaults.text('workspace') : usual) ?? usual,
    );
    const workspace = isFolder(named) ? named : join(root, usual);
    const logins = readSettings(files, join(root, 'agents', id, 'agent/auth-profiles.json'));
    const entries = logins.members('profiles').map(([, login]) => login);
    const models = new OpenClawModels(config, agent, entries, variables);
    const jobs = stored.filter(({ record }) => {
      const owner = agents.findIndex(
        ([other]) => other.toLowerCase() === record.text('agentId')?.toLowerCase(),
      );
      return Math.max(owner, 0) === index;
    });
    const around = { files, models, workspace, cronZones: timezone ? [machineZone(), timezone] : [] };
    if (isFolder(join(workspace, 'memory')))
      files.note(join(workspace, 'memory'), 'holds daily notes, which are not carried over');
    return {
      ...shared,
      name: isMain ? '' : id,
      documents: [config.data, logins.data, ...jobs.map(({ record }) => record.data)],
      models: models.chain,
      chat: { allowed: agent.part('tools').list('allow') ?? config.part('tools').list('allow') },
      personas: ['AGENTS.md', 'SOUL.md', 'IDENTITY.md', 'TOOLS.md'].map((file) => join(workspace, file)),
      skills: [join(workspace, 'skills'), join(workspace, '.agents/skills'), join(root, 'skills')],
      scripts: join(workspace, 'scripts'),
      workspace,
      memories: ['USER.md', 'MEMORY.md'].flatMap((file) => entriesOf(files.text(join(workspace, file)))),
      jobs: jobs.map((job) => readJob(job, around)),
    };
  });
  config.skip('meta', 'wizard', '$schema');
  files.noteUnread(configPath, config);
  return profiles;
}

function readSettings(files: Files, path: string): Loose {
  const text = files.text(path)?.trim() || '{}';
  const settings = parseLoosely(text);
  if (!isRecord(settings)) files.note(path, 'is not valid JSON5, so none of its settings are carried over');
  return new Loose(settings);
}

/** By id, the default one first. */
function agentsOf(config: Loose): [string, Loose][] {
  const listed = ['list', 'entries']
    .flatMap((key) => config.part('agents').members(key))
    .map(([key, agent]): [string, Loose] => [agent.text('id') ?? key, agent]);
  const main =
    listed.find(([, agent]) => agent.flag('default')) ?? listed.find(([id]) => id === 'main') ?? listed[0];
  return [main ?? ['main', new Loose({})], ...listed.filter((agent) => agent !== main)];
}

function telegramOf(channel: Loose, files: Files, variables: Variables): Profile['telegram'] {
  const accounts = channel.members('accounts');
  const places = [channel, (accounts.find(([id]) => id === 'default') ?? accounts[0])?.[1] ?? []].flat();
  const tokens = places.map((place) => {
    const file = place.text('tokenFile');
    const token = secretIn(place, 'botToken', 'TELEGRAM_BOT_TOKEN', variables)?.value;
    return token ?? (file && files.text(files.resolve(file))?.trim());
  });
  const paired = ['telegram-allowFrom.json', 'telegram-default-allowFrom.json'].map((file) =>
    readSettings(files, join(files.root, 'credentials', file)),
  );
  const isOn = channel.flag('enabled') ?? true;
  return {
    token: isOn ? (tokens.find(Boolean) ?? variables.own.get('TELEGRAM_BOT_TOKEN')) : undefined,
    users: [...places, ...paired]
      .flatMap((place) => place.list('allowFrom') ?? [])
      .map((user) => user.replace(/^(telegram|tg):/i, '')),
    apiRoot: channel.text('apiRoot'),
  };
}
