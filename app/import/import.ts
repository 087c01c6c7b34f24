/** Brings the jobs of another runtime into a home: reads the source, plans, and unless it is a dry run writes. */
import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Environment, expandTilde } from '../../src/config/home.ts';
import { orThrow } from '../../src/config/problems.ts';
import { readSecrets } from '../../src/config/secrets.ts';
import { readSettings } from '../../src/config/settings.ts';
import { unknown } from '../../src/config/suggest.ts';
import { readTextFile } from '../../src/config/text-file.ts';
import { ifExists, Obstacle, UsageError } from '../../src/system/errors.ts';
import { count } from '../../src/system/text.ts';
import type { Place } from '../operations/fleet.ts';
import { applyPlan, type WithRedis } from './apply.ts';
import { readHermes } from './hermes/hermes.ts';
import { readOpenClaw } from './openclaw/openclaw.ts';
import { type Desk, type Note, note, SETTINGS } from './plan/desk.ts';
import { Draft } from './plan/draft.ts';
import type { JobReport } from './plan/jobs.ts';
import { Ledger } from './plan/ledger.ts';
import { planImport } from './plan/plan.ts';
import { Vault } from './plan/vault.ts';
import { Files, isFolder, isWithin, MOST_FILE_MIB, statOf } from './read/files.ts';
import type { Profile } from './read/source.ts';
import { withSettings } from './settings-text.ts';

interface Product {
  name: string;
  title: string;
  /** The variable that moves its folder from `~/.NAME`. */
  variable: string;
  /** Its folder has at least one of these. */
  signs: string[];
  read(files: Files, env: Environment): Profile[];
}

const PRODUCTS: Product[] = [
  {
    name: 'hermes',
    title: 'Hermes',
    variable: 'HERMES_HOME',
    signs: ['config.yaml', 'profiles', 'SOUL.md', 'memories'],
    read: readHermes,
  },
  {
    name: 'openclaw',
    title: 'OpenClaw',
    variable: 'OPENCLAW_STATE_DIR',
    signs: ['openclaw.json', 'state/openclaw.sqlite'],
    read: readOpenClaw,
  },
];

export interface ImportReport {
  product: string;
  source: string;
  home: string;
  dryRun: boolean;
  /** A hub is running, and lacks the settings that were added. */
  needsRestart: boolean;
  jobs: JobReport[];
  /** What this import adds, or would. */
  added: {
    agents: string[];
    /** Their paths in `arnes.yaml`. */
    settings: string[];
    /** Their names. */
    secrets: string[];
    skills: string[];
    files: string[];
    facts: number;
    outputs: number;
  };
  notes: Note[];
}

export interface ImportRequest {
  product: string;
  folder?: string;
  dryRun?: boolean;
}

/** Also of a path whose end does not exist yet. */
const realPath = (path: string): string =>
  ifExists(() => realpathSync(path)) ?? join(realPath(dirname(path)), basename(path));

function findSource(
  { product: typed, folder }: ImportRequest,
  { home, env }: Place,
): { product: Product; root: string } {
  const product = PRODUCTS.find(({ name }) => name === typed.toLowerCase());
  if (!product)
    throw new UsageError(
      unknown(
        'runtime',
        typed,
        PRODUCTS.map(({ name }) => name),
      ),
    );
  const given = resolve(expandTilde(folder ?? (env[product.variable] || `~/.${product.name}`)));
  const how = `Name its folder: arnes import ${product.name} DIR`;
  if (!isFolder(given)) throw new UsageError(`There is no folder at ${given}. ${how}`);
  const root = realpathSync(given);
  const isOf = ({ signs }: Product): boolean => signs.some((sign) => statOf(join(root, sign)));
  const other = isOf(product) ? undefined : PRODUCTS.find(isOf);
  if (other) throw new UsageError(`${root} is a home of ${other.title}. Use \`arnes import ${other.name}\`.`);
  if (!isOf(product) && !isFolder(join(root, 'cron')))
    throw new UsageError(
      `${root} is no home of ${product.title}: it has neither cron/ nor ${product.signs[0]}. ${how}`,
    );
  if (isWithin(root, realPath(home.root)))
    throw new UsageError(
      `The home ${home.root} lies in ${root}, which an import never changes. Name another with --home.`,
    );
  return { product, root };
}

export async function importHome(
  place: Place,
  request: ImportRequest,
  withRedis: WithRedis,
): Promise<ImportReport> {
  const { home, env, clock } = place;
  const { product, root } = findSource(request, place);
  const settingsText = orThrow(readTextFile(home.settings, SETTINGS));
  const [ledger, draft] = [new Ledger(home), new Draft(home)];
  const desk: Desk = {
    product,
    files: new Files(root, `.${product.name}`),
    home,
    settings: readSettings(home, env).settings,
    hasTimezone: /^["']?timezone["']?\s*:/m.test(settingsText),
    now: clock(),
    searchPath: env.PATH,
    ledger,
    draft,
    // A hub may not have this shell's environment, so only the file counts.
    vault: new Vault(orThrow(readSecrets(home, {})), draft, ledger),
  };
  const profiles = product.read(desk.files, env);
  const [illegible] = desk.files.illegible;
  if (illegible !== undefined && profiles.every(({ jobs }) => jobs.length === 0))
    throw new Obstacle(
      `No job can be read from ${illegible}: it is not JSON, is closed to this user, or is over ${MOST_FILE_MIB} MiB. Nothing was imported.`,
    );
  const plan = planImport(profiles, desk);
  const settings = draft.settings.length > 0 ? withSettings(settingsText, draft.settings) : undefined;
  const applied = request.dryRun ? undefined : await applyPlan(plan, settings, desk, withRedis);

  const passedOver = plan.facts.length - (applied?.facts ?? plan.facts.length);
  const notes = [
    ...plan.notes,
    ...(passedOver > 0
      ? [note(`Memory had ${count(passedOver, 'fact')} already, or has no room left.`)]
      : []),
  ];
  const shown = JSON.stringify({ jobs: plan.jobs, notes }, (_key, value: unknown) =>
    typeof value === 'string' ? desk.vault.redact(value) : value,
  );
  return {
    product: product.name,
    source: root,
    home: home.root,
    dryRun: !applied,
    needsRestart: applied?.hubIsRunning === true && (settings !== undefined || draft.secrets.size > 0),
    ...(JSON.parse(shown) as Pick<ImportReport, 'jobs' | 'notes'>),
    added: {
      agents: plan.agents.map(({ name }) => name),
      settings: draft.settings.map(({ path }) => path.join('.')),
      secrets: [...draft.secrets.keys()],
      skills: plan.skills,
      files: [...draft.files.keys()],
      facts: applied?.facts ?? plan.facts.length,
      outputs: plan.agents.filter(({ lastOutput }) => lastOutput).length,
    },
  };
}
