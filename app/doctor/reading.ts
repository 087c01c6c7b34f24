/** Reads as much of a home as can be read. Each layer that is broken leaves those below it to be examined. */
import { ConfigError, describeProblem, type Problem } from '../../src/config/problems.ts';
import { readSecrets } from '../../src/config/secrets.ts';
import { readSettings, type Settings, type SettingsFile } from '../../src/config/settings.ts';
import { readStoreSettings, type StoreSettings } from '../../src/config/store-settings.ts';
import { type Redact, redactor } from '../../src/security/redact.ts';
import { parseAddress } from '../../src/store/address.ts';
import { messageOf } from '../../src/system/errors.ts';
import { count, textsWithin } from '../../src/system/text.ts';
import type { Place, Setup } from '../operations/fleet.ts';
import { type Finding, inTime, ok, problem, skipped } from './finding.ts';

export interface Reading {
  /** Enough to reach Redis. */
  store?: StoreSettings;
  /** All of arnes.yaml. */
  file?: SettingsFile;
  /** The tools and the agents too. */
  setup?: Setup;
  findings: Finding[];
  redact: Redact;
  /** Makes a value secret that the home's files do not hold. */
  hide(this: void, value: string): void;
}

export const MEND = 'Mend it; `arnes check` shows every mistake in the home.';
const OF_TOOLS = 'If a file in tools/ waits for something as it loads, move that into its `run`.';

export async function readHome(
  place: Place,
  load: (place: Place) => Promise<Setup>,
  ms: number,
): Promise<Reading> {
  const { home, env } = place;
  const store = attempt(() => readStoreSettings(home, env));
  const file = attempt(() => readSettings(home, env));
  const loaded = await inTime(ms, () => load(place)).then(
    (setup) => ({ setup, error: undefined }),
    (error: unknown) => ({ setup: undefined, error }),
  );
  const { setup, error } = loaded;

  const ofFile = readSecrets(home, env);
  const known = new Set([
    ...(file ? file.secrets.values : ofFile.ok ? ofFile.value.values : []),
    ...parseAddress(store?.redis ?? '').passwords,
    ...(file ? credentialsIn(file.settings) : []),
  ]);
  const redact = redactor(known);
  return {
    store,
    file,
    setup,
    findings: setup ? ofSetup(setup) : ofFailure(error, { store, file }),
    redact: (text) => redact(setup ? setup.redact(text) : text),
    hide: (value) => void known.add(value),
  };
}

/** The whole load fails for the same reason, and reports it. */
function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** They are secret even where arnes.yaml spells them out. */
const credentialsIn = ({ models, mail, notion, linkedin, telegram, web, mcpServers }: Settings): string[] =>
  textsWithin([
    Object.values(models).map(({ apiKey }) => apiKey),
    Object.values(mcpServers).map(({ headers = {} }) =>
      Object.values(headers).map((value) => value.replace(/^(Bearer|Basic) /i, '')),
    ),
    [mail?.imap.password, mail?.smtp.password, notion?.token, linkedin?.token],
    [telegram?.token, web.search?.brave],
  ]).filter((value) => !value.startsWith('${'));

const mistake = (one: Problem, remedy = MEND): Finding => ({
  area: 'settings',
  subject: one.file,
  ...problem(describeProblem(one), remedy),
});

function ofSetup({ roster, unset }: Setup): Finding[] {
  const entries = roster.all();
  const mistakes = [
    ...unset.map((one) => mistake(one, 'Give it a value in .env. Until then the hub does not start.')),
    ...entries.flatMap(({ problems }) => problems.slice(0, 1).map((one) => mistake(one))),
  ];
  const sound = ok(`The settings, the tools and ${count(entries.length, 'agent')} load.`);
  return mistakes.length > 0 ? mistakes : [{ area: 'settings', subject: 'home', ...sound }];
}

function ofFailure(error: unknown, { store, file }: Pick<Reading, 'store' | 'file'>): Finding[] {
  const unread = [
    ...(store ? [] : ['Redis', 'the hub']),
    ...(file ? [] : ['keys', 'connectors']),
    'the sandbox',
  ];
  const findings: Finding[] =
    error instanceof ConfigError
      ? error.problems.map((one) => mistake(one))
      : [
          {
            area: 'settings',
            subject: 'home',
            ...problem(`It does not load. ${messageOf(error)}`, OF_TOOLS),
          },
        ];
  const rest = skipped(`Not examined until that is mended: ${unread.join(', ')} and the agents.`);
  return [...findings, { area: 'settings', subject: 'the rest', ...rest }];
}

/** Whether a `${NAME}` under this path of the settings has no value. That is reported once, as a mistake. */
export const lacksSecret = ({ unset }: SettingsFile, path: string): boolean =>
  unset.some(({ field = '' }) => `${field}.`.startsWith(`${path}.`));
