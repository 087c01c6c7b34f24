import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { findHome } from '../../src/config/home.ts';
import { ifExists } from '../../src/system/errors.ts';

/** No key, no home and no Redis of the person who runs the tests. Nor their certificates, which Node parses at each start. */
export const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^ARNES_|_API_KEY$|^(OPENAI|ANTHROPIC|OTEL)_|^NODE_EXTRA_CA_CERTS$/.test(name),
  ),
);

export function scratchFolder() {
  const folder = mkdtempSync('/tmp/arnes-test-');
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A home with these files, removed when the test ends. */
export function makeHome(files = {}, root = scratchFolder()) {
  const write = (file, content) => {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), content);
  };
  for (const [file, content] of Object.entries(files)) write(file, content);
  const read = (file) => ifExists(() => readFileSync(join(root, file), 'utf8')) ?? '';
  return { ...findHome(root, {}), write, read, lines: (file) => read(file).split('\n').filter(Boolean) };
}

export const agentFile = (frontMatter = '', instructions = 'You are a test agent.') =>
  `---\n${frontMatter}\n---\n${instructions}\n`;

/** A place whose log is kept in `logged`. */
export function placeOf(home, { env = {}, clock = Date.now } = {}) {
  const logged = [];
  const log = pino({ level: 'info' }, { write: (line) => logged.push(JSON.parse(line)) });
  return { home, env: { ...cleanEnv, ...env }, clock, log, logged };
}
