/** Gets Redis from a Debian-like system's own signed package sources, as any user, changing nothing in the system. */
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Environment } from '../../config/home.ts';

const STEP_TIMEOUT_MS = 5 * 60_000;

/** The `-tools` packages hold the whole server, under the name of its checker, without the system service. */
const FAMILIES = ['redis', 'valkey'];

/** Unpacks the server and whatever libraries the machine lacks into `work/root`, and returns that folder. */
export async function unpackFromApt(work: string, env: Environment): Promise<string> {
  const run = async (program: string, ...args: string[]): Promise<string> => {
    const options = { cwd: work, env: { ...env, LC_ALL: 'C' }, timeout: STEP_TIMEOUT_MS };
    return (await promisify(execFile)(program, args, options)).stdout;
  };
  const apt = (...args: string[]): Promise<string> => run('apt-get', '-c', 'apt.conf', ...args);

  for (const folder of ['lists/partial', 'cache/archives/partial'])
    mkdirSync(join(work, folder), { recursive: true });
  writeFileSync(
    join(work, 'apt.conf'),
    `Dir::State::Lists "${work}/lists"; Dir::Cache "${work}/cache"; Debug::NoLocking "true";
     Acquire::Languages "none"; APT::Install-Recommends "false";
     #clear APT::Update::Pre-Invoke;
     #clear APT::Update::Post-Invoke;
     #clear APT::Update::Post-Invoke-Success;\n`,
  );
  // One unreachable third-party source fails the update, yet the lists that matter may have arrived.
  let trouble: unknown = await apt('update').then(
    () => undefined,
    (error: unknown) => error,
  );

  for (const family of FAMILIES) {
    const plan = await apt('--simulate', 'install', `${family}-tools`).catch((error: unknown) => {
      trouble ??= error;
    });
    if (plan === undefined) continue;
    const needed = [...plan.matchAll(/^Inst (\S+)/gm)].map(([, name = '']) => name);
    await apt('download', ...new Set([`${family}-tools`, ...needed]));
    for (const file of readdirSync(work)) if (file.endsWith('.deb')) await run('dpkg', '-x', file, 'root');
    const root = join(work, 'root');
    const server = join(root, 'usr/bin', `${family}-server`);
    if (!existsSync(server)) symlinkSync(`${family}-check-rdb`, server);
    return root;
  }
  throw trouble;
}
