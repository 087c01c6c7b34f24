/** What stands for a run's steps once they are compacted. It needs no model, so it cannot fail. */
import type { CallState, Step } from '../journal/fold.ts';
import { markedBlock } from '../security/marked-block.ts';
import { shorten } from '../system/text.ts';
import { pairKey } from '../validators/fingerprint.ts';
import { DIGEST_CHARS } from '../validators/worth.ts';

const LEAST_RESULT_CHARS = 200;
const READ_ARGS_CHARS = 300;

const isWrite = ({ intent }: CallState): boolean => intent !== undefined && intent.risk !== 'green';

/** Every write, verbatim and in order; and each distinct read once, where it was last made. */
export function digestOf(steps: readonly Step[]): string {
  const distinct = new Map<string, { call: CallState; times: number }>();
  for (const call of steps.flatMap(({ calls }) => calls)) {
    const key = isWrite(call) ? call.id : pairKey(call);
    const times = (distinct.get(key)?.times ?? 0) + 1;
    distinct.delete(key);
    distinct.set(key, { call, times });
  }

  const room = roomForEach([...distinct.values()].map(({ call }) => call.result?.text.length ?? 0));
  const lines = [...distinct.values()].map(({ call, times }) => {
    const { tool, args, unparsed, result } = call;
    const given = unparsed ?? JSON.stringify(args);
    const notes = [
      isWrite(call) && 'a write',
      times > 1 && `${times} times`,
      result?.fault && `not ok: ${result.fault}`,
    ].filter(Boolean);
    const head = `${shorten(tool, 64)} ${isWrite(call) ? given : shorten(given, READ_ARGS_CHARS)}`;
    return `- ${head}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}\n  → ${shorten(result?.text ?? '', room)}`;
  });
  return `[arnes] These are the calls that you have made so far, with their results. Long ones are cut.\n${markedBlock(lines.join('\n'))}`;
}

/** The length to which the longest texts must be cut for all to fit. Short ones leave their share to the long. */
function roomForEach(lengths: number[]): number {
  let left = DIGEST_CHARS;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return Math.max(LEAST_RESULT_CHARS, share);
    left -= length;
  }
  return DIGEST_CHARS;
}
