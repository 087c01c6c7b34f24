import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification, type Vite } from 'vitest/node';

/**
 * A long file that began last would keep the suite waiting. The first measures its heap, so it needs a fresh process.
 * The second has a process of its own, which later on would put an end to one that has warmed up.
 */
const LONGEST = [
  'app/long-run',
  'app/aged-process',
  'app/crash',
  'context/threads',
  'chaos/short',
  'adversarial/attacks',
  'examples/assistant-drill',
  'workers/faults',
  'adversarial/guards',
  'chaos/mutants',
  'dashboard/page',
  'adversarial/connectors/connectors',
  'workers/link',
  'import/policy',
  'import/switching',
  'context/chains',
  'drill/guards',
  'examples/assistant',
  'examples/assistant-router',
];

/** Next go the files that start commands, which take long however short they are. Among equals, the largest is first. */
function rank({ moduleId }: TestSpecification): number {
  const place = LONGEST.findIndex((name) => moduleId.endsWith(`/test/${name}.test.ts`));
  if (place >= 0) return place;
  const text = readFileSync(moduleId, 'utf8');
  return LONGEST.length + (text.includes('/support/cli') ? 0 : 1) + 1 / text.length;
}

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return files.toSorted((a, b) => rank(a) - rank(b));
  }
}

const ROOT = fileURLToPath(new URL('.', import.meta.url));

/** A test names a source file and gets its compiled form, which is what ships, and which Node runs faster by itself. */
function compiled(name: string, importer = ROOT): string | undefined {
  const [, path] =
    /^((?:app|supervisors|queues|actors|src)\/.+)\.ts$/.exec(relative(ROOT, join(dirname(importer), name))) ??
    [];
  return path && join(ROOT, 'dist', `${path}.js`);
}

/**
 * Without Vite's `development`, libraries resolve as they do in the product, and not to their slower builds. A list in
 * the settings would only be added to Vitest's own.
 */
function withoutDevelopment({ ssr }: Vite.ResolvedConfig): void {
  ssr.resolve = { ...ssr.resolve, conditions: ['node'] };
}

const AGED = 'test/app/aged-process.test.ts';

/** Tests run much code for a short while, so inlining it costs more than it saves; and they make much brief garbage. */
const THRIFTY = ['--no-turbo-inlining', '--min-semi-space-size=32', '--max-semi-space-size=32'];

export default defineConfig({
  plugins: [
    { name: 'compiled', enforce: 'pre', resolveId: compiled },
    { name: 'as in the product', configResolved: withoutDevelopment },
  ],
  test: {
    projects: [
      {
        extends: true,
        test: { name: 'all', include: ['test/**/*.test.ts'], exclude: [AGED], execArgv: THRIFTY },
      },
      { extends: true, test: { name: 'aged', include: [AGED], execArgv: ['--no-regexp-optimization'] } },
    ],
    globalSetup: 'test/support/global-setup.ts',
    // These bound a hang. No test asserts on speed.
    testTimeout: 300_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 45_000, interval: 25 } },
    // Most tests wait for a process or a timer for part of their time.
    maxWorkers: 4,
    // A worker loads the product once, for all its files. So a test puts back whatever it changes in its process.
    isolate: false,
    sequence: { sequencer: LongestFirst },
    // The built product, and its mutants, are loaded by Node itself.
    server: { deps: { external: [/\/dist\//] } },
  },
});
