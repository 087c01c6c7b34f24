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
import { Approver } from '../approver.ts';
import { exitCodeOf } from '../await-run.ts';
import type { Invocation } from '../invocation.ts';
import { colours, printable } from '../output/terminal.ts';
import type { Waiter } from '../with-worker.ts';
import { Keyboard } from './keyboard.ts';
import { LiveTurn } from './live-turn.ts';
import type { Screen } from './screen.ts';

const HELP = '/new starts afresh, /exit or Ctrl-D leaves, and Ctrl-C cancels an answer.';

/** `/new` and `/exit` may have words after them. Any other stands alone, since a path may begin a message too. */
const ORDER = /^\/(?:(new|exit|quit)\s+(.*)|([a-z]+))$/is;

function replyTo(order: string): string {
  if (order === 'new') return 'A new conversation.';
  return order === 'help' ? HELP : `There is no /${order}. ${HELP}`;
}

interface Chat {
  waiter: Waiter;
  invocation: Invocation;
  screen: Screen;
}

export async function converse(name: ThreadName, chat: Chat): Promise<void> {
  const { fleet, stop, standBy } = chat.waiter;
  const { isInteractive } = chat.screen;
  const c = colours(process.stderr);
  const tell = (text: string): void => void process.stderr.write(`${c.dim(printable(text))}\n\n`);
  standBy();
  const turns = await turnsIn(fleet.redis, name);
  if (isInteractive)
    tell(
      `${name.agent} · thread ${name.thread} · ${turns > 0 ? `${count(turns, 'turn')} so far` : 'new'}\n${HELP}`,
    );
  const keyboard = new Keyboard(chat.screen, c.cyan('› '));
  stop.addEventListener('abort', () => keyboard.close());

  try {
    for (let message = await keyboard.next(); message && !stop.aborted; message = await keyboard.next()) {
      const [, first, rest, alone] = ORDER.exec(message) ?? [];
      const order = (first ?? alone)?.toLowerCase();
      if (order === 'exit' || order === 'quit') break;
      if (order === 'new') await startAfresh(fleet, name);
      if (order) tell(replyTo(order));
      if (alone) continue;

      const run = await takeTurn({ ...name, task: rest ?? message }, chat, keyboard);
      // A script needs to know of any turn that went wrong. A person has seen it.
      if (!isInteractive) process.exitCode ||= run ? exitCodeOf(run) : 2;
    }
  } finally {
    keyboard.close();
    if (isInteractive) process.stderr.write('\n');
  }
}

/** Undefined if the message was refused. */
async function takeTurn(
  { agent, thread, task }: ThreadName & { task: string },
  { waiter, invocation, screen }: Chat,
  keyboard: Keyboard,
): Promise<Run | undefined> {
  const { fleet, stop, busy } = waiter;
  const { place, json, print } = invocation;
  const runId = newRunId();
  const live = json ? undefined : new LiveTurn(runId, screen);
  const listener = live && (await listenTo(fleet.redis, runId, (piece) => live.hear(piece)));
  const approver = new Approver(fleet, runId, {
    confirm: (...asking) => keyboard.confirm(...asking),
    hush: () => live?.stop(),
  });
  try {
    await submit(fleet.admissions, { agent, task }, 'interactive', { runId, thread, streams: !json });
    keyboard.onInterrupt = () => {
      // If the run will not end, a second Ctrl-C must still get the owner out.
      keyboard.onInterrupt = () => process.kill(process.pid, 'SIGINT');
      approver.stop();
      live?.cancelling();
      cancelRun(fleet, runId).catch((error: unknown) => {
        if (!(error instanceof Obstacle)) logFailure(place.log, 'cancelling')(error);
      });
    };
    const run = await fleet.history.follow(runId, stop, (journal) =>
      approver.update(journal, () => live?.update(journal)),
    );
    approver.stop();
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
    approver.stop();
    live?.stop();
    await listener?.stop();
  }
}
