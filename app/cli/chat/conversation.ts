/** `arnes chat`: each message is one interactive run in the thread. */
import { newRunId } from '../../../src/journal/admit.ts';
import { listenTo } from '../../../src/journal/live-text.ts';
import type { Run } from '../../../src/journal/run.ts';
import { type ThreadName, turnsIn } from '../../../src/journal/threads.ts';
import { Obstacle, UsageError } from '../../../src/system/errors.ts';
import { count } from '../../../src/system/text.ts';
import { logFailure } from '../../../src/telemetry/log.ts';
import { cancelRun } from '../../operations/brakes.ts';
import { submit } from '../../operations/submit.ts';
import { startAfresh } from '../../operations/threads.ts';
import { exitCodeOf } from '../await-run.ts';
import type { Invocation } from '../invocation.ts';
import { colours, printable } from '../output/terminal.ts';
import type { Waiter } from '../with-worker.ts';
import { Keyboard } from './keyboard.ts';
import { LiveTurn } from './live-turn.ts';

const HELP = '/new starts afresh, /exit or Ctrl-D leaves, and Ctrl-C cancels an answer.';

export async function converse(name: ThreadName, waiter: Waiter, invocation: Invocation): Promise<void> {
  const { fleet, stop, standBy } = waiter;
  const c = colours(process.stderr);
  const tell = (text: string): void => void process.stderr.write(`${c.dim(printable(text))}\n\n`);
  standBy();
  const turns = await turnsIn(fleet.redis, name);
  const keyboard = new Keyboard(c.cyan('› '));
  stop.addEventListener('abort', () => keyboard.close());
  if (keyboard.isTerminal)
    tell(
      `${name.agent} · thread ${name.thread} · ${turns > 0 ? `${count(turns, 'turn')} so far` : 'new'}\n${HELP}`,
    );

  try {
    for (let message = await keyboard.next(); message && !stop.aborted; message = await keyboard.next()) {
      // A path may begin a message too.
      const [, order, task = message] = /^\/([a-z]+)(?:$|(?<=^\/new)\s+(.*))/s.exec(message) ?? [];
      if (order === 'exit' || order === 'quit') break;
      if (order === 'new') await startAfresh(fleet, name);
      if (order) tell(order === 'new' ? 'A new conversation.' : HELP);
      if (order && task === message) continue;

      const run = await takeTurn({ ...name, task }, { waiter, invocation, keyboard });
      // A script needs to know of any turn that went wrong. A person has seen it.
      if (!keyboard.isTerminal) process.exitCode ||= run ? exitCodeOf(run) : 2;
    }
  } finally {
    keyboard.close();
    if (keyboard.isTerminal) process.stderr.write('\n');
  }
}

/** Undefined if the message was refused. */
async function takeTurn(
  { agent, thread, task }: ThreadName & { task: string },
  { waiter, invocation, keyboard }: { waiter: Waiter; invocation: Invocation; keyboard: Keyboard },
): Promise<Run | undefined> {
  const { fleet, stop, busy } = waiter;
  const { place, json, print } = invocation;
  const runId = newRunId();
  const live = json ? undefined : new LiveTurn(runId);
  const listener = live && (await listenTo(fleet.redis, runId, (piece) => live.hear(piece)));
  try {
    await submit(fleet.admissions, { agent, task }, 'interactive', { runId, thread, streams: !json });
    keyboard.onInterrupt = () => {
      keyboard.onInterrupt = undefined;
      cancelRun(fleet, runId).catch((error: unknown) => {
        if (!(error instanceof Obstacle)) logFailure(place.log, 'cancelling')(error);
      });
    };
    const run = await fleet.history.follow(runId, stop, (journal) => live?.update(journal));
    if (live) live.close(run, busy() !== undefined);
    else print(run, () => '');
    return run;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    print({ error: error.message }, () => '');
    place.log.error(error.message);
    return undefined;
  } finally {
    keyboard.onInterrupt = undefined;
    live?.stop();
    await listener?.stop();
  }
}
