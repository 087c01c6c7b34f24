import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { expandTilde } from '../../../src/config/home.ts';
import { iso } from '../../../src/system/clock.ts';
import { Obstacle, UsageError } from '../../../src/system/errors.ts';
import { count, tally } from '../../../src/system/text.ts';
import { type Decision, decideWaiting } from '../../backup/decide.ts';
import { type RestoreOptions, restore } from '../../backup/restore.ts';
import { inspectBackup } from '../../backup/unpack.ts';
import { countWaiting, listWaiting } from '../../backup/waiting.ts';
import { type Invocation, invocation } from '../invocation.ts';
import { contentsText, restoredText, waitingText } from '../output/backup-text.ts';
import { colours } from '../output/terminal.ts';
import { stopSignals } from '../signals.ts';
import { withFleet } from '../with-fleet.ts';
import { withStore } from '../with-store.ts';

interface Options extends RestoreOptions, Partial<Record<Decision, string[]>> {
  check?: boolean;
  waiting?: boolean;
}

export function define(command: Command): void {
  command
    .description('make a home from a backup; it comes up halted')
    .argument('[file]', 'what `arnes backup` wrote')
    .option('--check', 'only see that the file is whole, and say what it holds')
    .option('--replace', 'if the home is not empty, move what it holds into a folder within it')
    .option(
      '--redis <where>',
      'restore into this Redis, `private` or a URL, and put it in arnes.yaml',
      redisChoice,
    )
    .option('--replace-redis', "if that Redis holds another home's data, back it up and replace it")
    .option('--waiting', 'afterwards: list what waits for your decision')
    .option('--resume <ids...>', 'afterwards: let these go on; or all, runs, tasks or messages')
    .option('--drop <ids...>', 'afterwards: cancel these; or all, runs, tasks or messages')
    .action((file: string | undefined, options: Options) => {
      const invoked = invocation(command);
      const { waiting, resume, drop } = options;
      if ([file, waiting, resume, drop].filter((given) => given !== undefined).length !== 1)
        throw new UsageError('Give one of these: the file of a backup, --waiting, --resume or --drop.');
      if (file !== undefined) return fromFile(invoked, resolve(expandTilde(file)), options);
      if (options.check) throw new UsageError('--check needs the file of a backup.');
      if (waiting) return showWaiting(invoked);
      return decide(invoked, resume ? 'resume' : 'drop', resume ?? drop ?? []);
    });
}

function redisChoice(text: string): string {
  if (/^(private$|rediss?:\/\/|\/|\$\{)/.test(text)) return text;
  throw new InvalidArgumentError(
    'Expected private, redis://HOST:PORT, rediss://HOST:PORT or the path of a socket.',
  );
}

async function fromFile({ place, print }: Invocation, file: string, options: Options): Promise<void> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile())
    throw new UsageError(stats ? `${file} is not a file. Name one backup.` : `There is no file ${file}.`);
  if (options.check) {
    const contents = await inspectBackup(file);
    return print({ ok: true, ...contents, takenAt: iso(contents.takenAt) }, () =>
      contentsText(file, contents),
    );
  }
  const { stop: signal } = stopSignals();
  const restored = await restore(place, file, { ...options, signal }).catch((error: unknown) => {
    throw signal.aborted && !(error instanceof Obstacle)
      ? new Obstacle('The restore was interrupted, and the home is as it was.')
      : error;
  });
  print(restored, () => restoredText(restored, colours(process.stdout)));
}

const showWaiting = ({ place, print }: Invocation): Promise<void> =>
  withStore(place, async ({ redis }) => {
    const waiting = await listWaiting(redis);
    print(waiting, () => waitingText(waiting, colours(process.stdout)));
  });

const decide = ({ place, print }: Invocation, decision: Decision, typed: string[]): Promise<void> =>
  withFleet(place, async (fleet) => {
    const decided = await decideWaiting(fleet, typed, decision);
    const left = await countWaiting(fleet.redis);
    print({ decision, decided, waiting: left }, () => {
      const done = `${decision === 'resume' ? 'Resumed' : 'Dropped'}: ${tally(decided.map(({ kind }) => kind)) || 'nothing'}.`;
      return `${done} Still waiting: ${left > 0 ? count(left, 'item') : 'nothing'}.`;
    });
  });
