/** The unit for a home, from how this process was started. It loads none of the owner's code and writes nothing, as it may run under sudo. */
import { realpathSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute } from 'node:path';
import { SECOND } from '../../src/config/duration.ts';
import { type Environment, type Home, requireHome } from '../../src/config/home.ts';
import { describeProblem } from '../../src/config/problems.ts';
import { readSettings } from '../../src/config/settings.ts';
import { resolveProfile } from '../../src/models/profile.ts';
import { UsageError } from '../../src/system/errors.ts';
import { askProgram } from './ask-program.ts';
import type { Manager } from './manager.ts';
import type { Origin, Unit } from './unit.ts';

/** What changes how Arnés and its commands behave, and is no secret. Anyone on the machine can read a unit. */
const CARRIED = ['LANG', 'LC_ALL', 'TZ', 'NODE_EXTRA_CA_CERTS', 'ARNES_LOG_LEVEL'];

const USUAL_PATH = ['/usr/local/bin', '/usr/bin', '/bin'];

export async function planUnit(home: Home, role: Origin['role'], { scope, env }: Manager): Promise<Unit> {
  requireHome(home);
  const carried = CARRIED.flatMap((name): [string, string][] => (env[name] ? [[name, env[name]]] : []));
  return {
    role,
    home: home.root,
    node: process.execPath,
    main: realpathSync(process.argv[1] ?? ''),
    user: scope === 'system' ? await ownerOf(home, env) : undefined,
    env: { PATH: lastingPath(env), ...Object.fromEntries(carried) },
  };
}

/** The owner's commands are found as they are in this shell. What npx has put in front is left out. */
function lastingPath({ PATH = '' }: Environment): string {
  const own = PATH.split(delimiter).filter(
    (folder) => isAbsolute(folder) && !/\/(node_modules\/\.bin|node-gyp-bin)$/.test(folder),
  );
  return [...new Set([...own, dirname(process.execPath), ...USUAL_PATH])].join(delimiter);
}

async function ownerOf({ root }: Home, env: Environment): Promise<string> {
  const uid = String(statSync(root).uid);
  const { ok, said } = await askProgram(['id', '-nu', uid], env, 5 * SECOND);
  return ok && /^[a-z_][\w-]*$/i.test(said) ? said : uid;
}

/** Refuses a home that starts from this shell and would not start, or not on the same Redis, as a service. */
export function requireSelfSufficient(home: Home, unit: Unit, shell: Environment): void {
  if (shell.ARNES_REDIS_URL)
    throw new UsageError(
      'The service would not see ARNES_REDIS_URL. Set `redis:` in arnes.yaml, with any password in .env, and unset it.',
    );
  // systemd sets these two by itself.
  const file = readSettings(home, { HOME: shell.HOME, USER: shell.USER, ...unit.env });
  const ofModels = Object.entries(file.settings.models).flatMap(([name, given]) => {
    const resolved = resolveProfile(given, file.secrets, (path, message) =>
      file.locate(['models', name, ...path], message),
    );
    return resolved.ok ? (resolved.value.unset ?? []) : resolved.problems;
  });
  const problems = [...file.unset, ...ofModels].map(describeProblem);
  if (problems.length > 0)
    throw new UsageError(
      [
        `The service would not start. It sees the home's .env, and not this shell's variables.`,
        ...problems,
      ].join('\n'),
    );
}
