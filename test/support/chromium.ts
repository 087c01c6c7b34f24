/** A real Chromium for the tests: the machine's own, or else the headless one from its apt sources. */
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../src/system/programs.ts';
import { rootOf } from './debian.ts';

const NAME = 'chromium-headless-shell';
const UNPACKED = rootOf(NAME);
const FOLDER = 'usr/lib/chromium';

/** With these it makes no connection of its own. */
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
];

function program() {
  if (existsSync(join(UNPACKED, FOLDER)))
    return { executablePath: join(UNPACKED, FOLDER, NAME), env: unpackedEnv() };
  return { executablePath: findProgram([NAME, 'chromium'], process.env.PATH), env: process.env };
}

/** Only what the machine lacked was unpacked. That may be libraries and all of its fonts, and may not be Chromium's data. */
function unpackedEnv() {
  const within = (folder) =>
    existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  for (const data of within(`/${FOLDER}`))
    if (!existsSync(join(UNPACKED, data))) symlinkSync(data, join(UNPACKED, data));
  const libraries = ['lib', 'usr/lib'].flatMap((lib) => within(join(UNPACKED, lib)));
  const fonts = join(UNPACKED, 'fonts.conf');
  if (!existsSync(fonts))
    writeFileSync(
      fonts,
      `<fontconfig><dir>/usr/share/fonts</dir><dir>${UNPACKED}/usr/share/fonts</dir><cachedir>${UNPACKED}/font-cache</cachedir></fontconfig>`,
    );
  return {
    ...process.env,
    LD_LIBRARY_PATH: libraries.flatMap((lib) => [lib, join(lib, 'pulseaudio')]).join(':'),
    FONTCONFIG_FILE: fonts,
  };
}

export function whyNoChromium() {
  const { executablePath, env } = program();
  if (!executablePath) return 'Chromium is not installed';
  const { status, stderr, error } = spawnSync(executablePath, ['--version'], { env, encoding: 'utf8' });
  return status === 0 ? undefined : `Chromium cannot run: ${error?.message ?? stderr.trim()}`;
}

export const CHROMIUM = { name: NAME, suites: "the dashboard's page", whyNot: whyNoChromium };

export async function launchChromium() {
  const { chromium } = await import('playwright-core');
  return chromium.launch({ ...program(), args: FLAGS });
}
