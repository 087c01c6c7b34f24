/** What the tests of the importer share. All their homes, jobs and keys are model-written. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { importHome } from '../../app/import/import.ts';
import { checkHome } from '../../app/operations/check.ts';
import { attach } from '../../app/runtime/attach.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { splitFrontMatter } from '../../src/config/front-matter.ts';
import { isRecord } from '../../src/system/text.ts';
import { makeHome, placeOf } from '../support/home.ts';
import { skipSyncing } from '../support/redis.ts';

/** A Monday, at noon in Santiago. */
export const NOW = '2027-01-04T15:00:00';

export function runImport(product, source, home = makeHome(), { dryRun, env, redis } = {}) {
  const place = placeOf(home, { env, clock: () => Date.parse(`${NOW}Z`) });
  const withRedis = async (use) => {
    if (redis) return use(redis);
    const attached = await attach({ ...place, settings: { timezone: 'UTC' } });
    await skipSyncing(attached.redis);
    return use(attached.redis).finally(() => attached.stop());
  };
  return importHome(place, { product, folder: source.root, dryRun }, withRedis);
}

export const check = (home) => checkHome(placeOf(home), loadSetup);

export const hermesJob = (name, more) => ({
  id: `f${Buffer.from(name).toString('hex').slice(-11)}`,
  name,
  prompt: `Haz ${name}.`,
  schedule: { kind: 'cron', expr: '30 7 * * *' },
  deliver: 'local',
  ...more,
});

export const LOCAL_MODEL = { provider: 'custom', default: 'local-8b', base_url: 'http://127.0.0.1:9/v1' };

export const hermesHome = (jobs, config = {}, files = {}) =>
  makeHome({
    'config.yaml': stringify({ model: LOCAL_MODEL, timezone: 'America/Santiago', ...config }),
    'cron/jobs.json': JSON.stringify({ jobs }, null, 2),
    ...files,
  });

/** Each file under a folder, with its bytes. */
export const contentsOf = ({ root }, isWanted = () => true) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true })
      .filter((file) => isWanted(file) && statSync(join(root, file), { throwIfNoEntry: false })?.isFile())
      .map((file) => [file, readFileSync(join(root, file), 'latin1')]),
  );

export const ownersFiles = (home) => contentsOf(home, (file) => !file.startsWith('data'));

export const fieldsOf = (home, agent) => parse(splitFrontMatter(home.read(`agents/${agent}.md`)).frontMatter);

export const whys = (job) => job.reasons.map(({ why }) => why).join('\n');

const merged = (there, added) =>
  isRecord(there) && isRecord(added)
    ? Object.fromEntries(
        [...new Set([...Object.keys(added), ...Object.keys(there)])].map((key) => [
          key,
          key in added ? merged(there[key], added[key]) : there[key],
        ]),
      )
    : added;

/** Does as a reason in the report says. */
export function addLines(home, { add }) {
  for (const { file, lines } of add) {
    const { frontMatter, body } = file.endsWith('.md') ? splitFrontMatter(home.read(file)) : {};
    const yaml = stringify(merged(parse(frontMatter ?? home.read(file)), parse(lines)));
    home.write(file, body === undefined ? yaml : `---\n${yaml}---\n${body}\n`);
  }
}
