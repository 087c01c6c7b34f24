/** Gets a package from a Debian-like system's own signed package sources, as any user, changing nothing in the system. */
import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

const STEP_TIMEOUT_MS = 5 * 60_000;

/** Unpacks the first of `choices` that exists, and whatever libraries the machine lacks, into `work/root`. */
export async function unpackFromApt(
  choices: string[],
  work: string,
  env: NodeJS.ProcessEnv,
): Promise<{ root: string; chosen: string }> {
  const run = async (program: string, ...args: string[]): Promise<string> => {
    const options = { cwd: work, env: { ...env, LC_ALL: 'C' }, timeout: STEP_TIMEOUT_MS };
    return (await promisify(execFile)(program, args, options)).stdout;
  };
  const apt = (...args: string[]): Promise<string> => run('apt-get', '-c', 'apt.conf', ...args);

  for (const folder of ['lists/partial', 'cache/archives/partial'])
    mkdirSync(join(work, folder), { recursive: true });
  // Container images turn the package cache off, and then each command would parse all the lists again.
  writeFileSync(
    join(work, 'apt.conf'),
    `Dir::State::Lists "${work}/lists"; Dir::Cache "${work}/cache"; Debug::NoLocking "true";
     Dir::Cache::pkgcache "pkgcache.bin"; Dir::Cache::srcpkgcache "srcpkgcache.bin";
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

  for (const chosen of choices) {
    const plan = await apt('--simulate', 'install', chosen).catch((error: unknown) => {
      trouble ??= error;
    });
    if (plan === undefined) continue;
    const needed = [...plan.matchAll(/^Inst (\S+)/gm)].map(([, name = '']) => name);
    await apt('download', ...new Set([chosen, ...needed]));
    for (const file of readdirSync(work)) if (file.endsWith('.deb')) await run('dpkg', '-x', file, 'root');
    return { root: join(work, 'root'), chosen };
  }
  throw trouble;
}
