/** One of the two service managers: the system's, or this user's. */
import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../src/config/home.ts';
import { type Answer, askProgram } from './ask-program.ts';
import { type Origin, originOf } from './unit.ts';

export type Scope = 'user' | 'system';

export interface Manager {
  scope: Scope;
  /** Where its administrator's units are. */
  folder: string;
  env: Environment;
}

export const managerOf = (scope: Scope, env: Environment): Manager => ({
  scope,
  folder:
    scope === 'system'
      ? '/etc/systemd/system'
      : join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), '.config'), 'systemd', 'user'),
  env,
});

export const systemctl = ({ scope, env }: Manager, args: string[], ms: number): Promise<Answer> =>
  askProgram(['systemctl', `--${scope}`, '--no-ask-password', ...args], env, ms);

/** A command of systemd's, as the owner would type it. */
export const typed = ({ scope }: Manager, program: string, rest: string): string =>
  scope === 'user' ? `${program} --user ${rest}` : `sudo ${program} ${rest}`;

/** The units that Arnés wrote there. */
export function unitsIn({ folder }: Manager): (Origin & { unit: string })[] {
  const units = unlessClosed(() => readdirSync(folder))?.filter((file) => file.endsWith('.service')) ?? [];
  return units.flatMap((unit) => {
    const origin = originOf(unlessClosed(() => readFileSync(join(folder, unit), 'utf8')) ?? '');
    return origin ? [{ ...origin, unit }] : [];
  });
}

/** Other programs' units may be closed to this user, or links that lead nowhere. */
function unlessClosed<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
