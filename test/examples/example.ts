import { readdirSync, readFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { ROOT } from '../support/cli.ts';
import { makeHome } from '../support/home.ts';

const FOLDER = `${ROOT}examples/assistant/`;

export const exampleFile = (name) => readFileSync(FOLDER + name, 'utf8');

const VALUES = { TELEGRAM_OWNER: '5550002', MAIL_ADDRESS: 'marta@home.test' };

/** A copy of the example, with a made-up value for each name in `.env.example`. */
export const shippedHome = (files = {}) =>
  makeHome({
    'arnes.yaml': exampleFile('arnes.yaml'),
    '.env': exampleFile('.env.example').replace(
      /^(\w+)=$/gm,
      (_, name) => `${name}=${VALUES[name] ?? `made-up-${name}`}`,
    ),
    ...Object.fromEntries(
      ['agents', 'evals'].flatMap((folder) =>
        readdirSync(FOLDER + folder).map((name) => [`${folder}/${name}`, exampleFile(`${folder}/${name}`)]),
      ),
    ),
    ...files,
  });

/** For a test that gives it a model. Its `defaults` are left out: they would bring a judge, and a real provider to fall back on. */
export function exampleHome(files = {}) {
  const home = shippedHome(files);
  home.write('arnes.yaml', stringify({ ...parse(home.read('arnes.yaml')), defaults: undefined }));
  return home;
}
