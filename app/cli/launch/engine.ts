/**
 * Sets V8 up for a process that shares a small machine for months. It is done from inside, so it holds however the
 * command was started and needs no launcher. None of it limits the heap. See docs/performance.md.
 */
import { createRequire } from 'node:module';

// To import these would load them for the quick commands too.
const require = createRequire(import.meta.url);

/** The commands that run for long. */
const LONG_LIVED = ['start', 'worker', 'demo', 'backup', 'restore'];

/** Each half of the young generation. Left alone it grows to 16 MB or more, for little gain. */
const SEMI_SPACE_MB = 8;

const FLAGS = [
  // V8 would let the heap grow to four times what is alive before it collects.
  '--heap-growing-percent=50',
  // A step runs much code once, so compiling it all costs more than it saves. Only what is truly hot is optimised.
  '--no-turbo-inlining',
  process.versions.v8.startsWith('11.')
    ? '--interrupt-budget=500000'
    : '--invocation-count-for-turbofan=20000',
];

/** All of it, as Node's command line would say it. */
export const ENGINE_FLAGS = [...FLAGS, `--max-semi-space-size=${SEMI_SPACE_MB}`];

/** The flags that were set here. V8 takes compiled code only under those that it was made with. */
export const flagsSet: string[] = [];

let letGrow: (may: boolean) => void = () => {};
let mayGrow = false;

export const commandOf = (args: string[]): string =>
  args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '--home') ?? '';

/** What the owner has given Node is left as it is. */
export function tuneEngineFor(command: string): void {
  if (!LONG_LIVED.includes(command)) return;
  const v8 = require('node:v8') as typeof import('node:v8');
  const { PerformanceObserver } = require('node:perf_hooks') as typeof import('node:perf_hooks');
  const given = `${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS}`.replaceAll('_', '-');
  flagsSet.push(...FLAGS.filter((flag) => !given.includes(flag.replace(/^--(no-)?|=.*/g, ''))));
  for (const flag of flagsSet) v8.setFlagsFromString(flag);
  if (given.includes('semi-space')) return;

  // The young generation's limit is fixed by now, but not the factor by which it grows.
  letGrow = (may) => v8.setFlagsFromString(`--semi-space-growth-factor=${may ? 2 : 1}`);
  letGrow(false);
  new PerformanceObserver(() => {
    const young = v8.getHeapSpaceStatistics().find((space) => space.space_name === 'new_space');
    const isSmall =
      young !== undefined &&
      young.space_used_size + young.space_available_size < 0.6 * SEMI_SPACE_MB * 2 ** 20;
    if (isSmall !== mayGrow) letGrow(isSmall);
    mayGrow = isSmall;
  }).observe({ type: 'gc' });
}

/** Runs `work` under the same flags, whatever the heap's size happens to be. */
export function underSteadyFlags<Result>(work: () => Result): Result {
  if (mayGrow) letGrow(false);
  try {
    return work();
  } finally {
    if (mayGrow) letGrow(true);
  }
}
