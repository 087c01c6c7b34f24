/** The command of a `verify`. It is the owner's own act, with a fixed argument list; the answer is only its input. */
import { formatDuration, MINUTE } from '../config/duration.ts';
import { LABELS } from '../config/words.ts';
import type { Draft } from '../journal/events.ts';
import { messageOf } from '../system/errors.ts';
import { shorten } from '../system/text.ts';
import { ExitedBadly, runProgram } from '../tools/program.ts';
import type { Execution } from './execution.ts';
import { invoke } from './invoke.ts';
import { placed } from './own-program.ts';

const MOST_SAID_CHARS = 4000;

export interface Finding extends Pick<Draft<'verified'>, 'said' | 'labels'> {
  flaw: string;
  /** The fault is the check's, so there is nothing for the model to mend. */
  isUnchecked?: boolean;
}

export async function checkByCommand(
  answer: string,
  { command, timeout = MINUTE }: { command: string[]; timeout?: number },
  { toolbox, lease: { run }, signal }: Execution,
): Promise<Finding | undefined> {
  const { redact } = toolbox;
  const [program = ''] = command;
  const { argv, ...place } = { ...placed({ run: command }, toolbox, run), input: `${answer}\n` };
  const ran = await invoke(
    (own) => runProgram(argv, place, { okExit: [0], redact }, own.signal),
    timeout,
    signal,
  );
  if (ran.ending === 'returned') return undefined;

  const unchecked = (why: string): Finding => ({
    flaw: `it could not be checked: ${why}`,
    isUnchecked: true,
  });
  if (ran.ending !== 'threw') return unchecked(`${program} did not end within ${formatDuration(timeout)}`);
  if (!(ran.error instanceof ExitedBadly))
    return unchecked(redact(messageOf(ran.error)).split('\n')[0] ?? '');
  const said = shorten(redact(ran.error.output), MOST_SAID_CHARS);
  const flaw = `${redact(program)} exited with code ${ran.error.exitCode}`;
  return said === '' ? { flaw } : { flaw, said, labels: [...LABELS] };
}
