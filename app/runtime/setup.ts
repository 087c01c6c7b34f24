/** Reads a home into everything that runs need. Nothing here touches Redis. */

import { research } from '../../actors/research.ts';
import { requireHome } from '../../src/config/home.ts';
import { loadedDigests } from '../../src/config/home-digests.ts';
import { ConfigError, type Problem } from '../../src/config/problems.ts';
import { settingsProblems } from '../../src/config/references.ts';
import { Roster } from '../../src/config/roster.ts';
import { readSettings, type SettingsFile } from '../../src/config/settings.ts';
import { Shelf } from '../../src/config/shelf.ts';
import { webhookErrors, webhookWarnings } from '../../src/config/webhook-problems.ts';
import { connectorsOf } from '../../src/connectors/connectors.ts';
import { McpServers } from '../../src/connectors/mcp/servers.ts';
import type { WebPlace } from '../../src/connectors/web/place.ts';
import { pageReader } from '../../src/connectors/web/watched-page.ts';
import type { Model } from '../../src/models/model.ts';
import { resolveProfile } from '../../src/models/profile.ts';
import { remoteModel } from '../../src/models/remote.ts';
import { type Redact, redactor } from '../../src/security/redact.ts';
import { parseAddress } from '../../src/store/address.ts';
import { readEndpoint } from '../../src/store/endpoint.ts';
import { readToken } from '../../src/store/token.ts';
import type { Clock } from '../../src/system/clock.ts';
import { hideInLog } from '../../src/telemetry/log.ts';
import { loadRegistry } from '../../src/tools/registry.ts';
import { fleetTools } from '../fleet-tools/fleet-tools.ts';
import type { Fleet, Place, Setup } from '../operations/fleet.ts';
import { destinationNames } from './destinations.ts';

export interface SetupOptions {
  /** They replace the models of the same name, or are added after them. */
  standIns?: Readonly<Record<string, Model>>;
  /** Called once the secrets are known, before any of the owner's code is loaded. */
  onSecrets?: (redact: Redact) => void;
}

/** @throws ConfigError */
export async function loadSetup(
  place: Place,
  { standIns = {}, onSecrets }: SetupOptions = {},
): Promise<Setup> {
  const { home, env, clock } = place;
  requireHome(home);
  const file = readSettings(home, env);
  const { settings, secrets } = file;
  const loaded = settings.redis === undefined ? {} : loadedDigests(home, settings);
  const hideToken = (): void => {
    const token = readToken(home);
    if (token !== undefined) secrets.values.add(token);
  };
  hideToken();
  for (const { secret } of Object.values(settings.webhooks)) secrets.values.add(secret);
  for (const password of parseAddress(settings.redis ?? '').passwords) secrets.values.add(password);
  const redact = redactor(secrets.values);
  hideInLog(place.log, redact);
  onSecrets?.(redact);
  const keepSecret = (value: string): (() => void) => {
    secrets.values.add(value);
    return () => {
      secrets.values.delete(value);
      // The redactor notices a change by the size of the set, which the next secret would restore.
      redact('');
    };
  };
  let working: Fleet | undefined;
  const endpoint = async () => working && readEndpoint(working.redis);
  const site: WebPlace = {
    ...place,
    settings,
    redact,
    keepSecret,
    httpPort: async () => (await endpoint())?.port,
    hubAddresses: async () => (await endpoint())?.addresses,
  };
  const connectors = connectorsOf(site);
  const { tools: ofFleet, lend } = fleetTools();
  const registry = await loadRegistry(file, { home, env, redact }, [
    ...connectors.flatMap(({ tools }) => tools),
    ...ofFleet,
    research,
  ]);
  const { models, errors, unset } = loadModels(file, standIns, clock);
  if (registry.errors.length + errors.length > 0) throw new ConfigError([...errors, ...registry.errors]);

  const mcp = new McpServers(file, site, registry.tools);
  const { timezone, defaults, roles, deny } = settings;
  const destinations = destinationNames(settings);
  const around = {
    destinations,
    models: [...models.keys()],
    get tools() {
      return mcp.toolNames;
    },
    servers: Object.keys(settings.mcpServers),
    builtIns: registry.builtIns,
    personas: home.personas,
    timezone,
    defaults,
    roles,
    deny,
  };
  const problems = [...settingsProblems(around, file.locate), ...webhookErrors(file, readToken(home))];
  if (problems.length > 0) throw new ConfigError(problems);
  const roster = new Roster(home.agents, around);

  return {
    ...place,
    settings,
    secrets,
    redact,
    tools: mcp.registry,
    connectors: [...connectors, mcp],
    mcp,
    readPage: pageReader(site),
    models,
    destinations,
    roster,
    shelf: new Shelf(home),
    warnings: [...registry.warnings, ...webhookWarnings(file, roster)],
    loaded,
    unset,
    lend(fleet) {
      working = fleet;
      // A hub that starts together with this worker may have made it only now.
      hideToken();
      lend(fleet);
    },
  };
}

function loadModels(file: SettingsFile, standIns: Readonly<Record<string, Model>>, clock: Clock) {
  const models = new Map<string, Model>();
  const errors: Problem[] = [];
  const isReplaced = ({ field = '' }: Problem): boolean =>
    Object.keys(standIns).some((name) => field.startsWith(`models.${name}.`));
  const unset = [...file.unset];
  for (const [name, given] of Object.entries(file.settings.models)) {
    const resolved = resolveProfile(given, file.secrets, (path, message) =>
      file.locate(['models', name, ...path], message),
    );
    if (!resolved.ok) {
      errors.push(...resolved.problems);
      continue;
    }
    models.set(name, remoteModel(resolved.value.profile, clock));
    if (resolved.value.unset) unset.push(resolved.value.unset);
  }
  for (const [name, model] of Object.entries(standIns)) models.set(name, model);
  return { models, errors, unset: unset.filter((problem) => !isReplaced(problem)) };
}

/** A process that is about to do work must have every secret. One that only reads or enqueues need not. */
export function requireSecrets({ unset }: Pick<Setup, 'unset'>): void {
  if (unset.length > 0) throw new ConfigError(unset);
}
