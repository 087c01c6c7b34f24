import { createInterface } from 'node:readline';
import { pause } from '../../src/system/timing.ts';
import { type Confirm, yesOrNo } from './approver.ts';

/** Long enough for the terminal to hand over what was typed before the question stood there. */
const TYPED_AHEAD_MS = 100;

/** For a command that otherwise reads nothing from its terminal. */
export const confirmOnTerminal: Confirm = async (question, signal) => {
  const { stdin, stderr } = process;
  if (!stdin.isTTY || !stderr.isTTY) return undefined;
  stdin.setRawMode(true).resume();
  await pause(TYPED_AHEAD_MS, signal);
  if (signal.aborted) return void stdin.setRawMode(false).pause();

  const lines = createInterface({ input: stdin, output: stderr, prompt: question, signal });
  lines.on('SIGINT', () => process.kill(process.pid, 'SIGINT')).prompt();
  for await (const line of lines) {
    const answer = yesOrNo(line);
    if (answer === undefined) lines.prompt();
    else {
      lines.close();
      return answer;
    }
  }
  if (!signal.aborted) stderr.write('\n');
  return undefined;
};
