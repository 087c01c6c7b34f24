/** What stands for a run's steps once they are compacted. It needs no model, so it cannot fail. */
import type { CallState, Step } from '../journal/fold.ts';
import { markedBlock } from '../security/marked-block.ts';
import { shorten } from '../system/text.ts';
import { pairKey } from '../validators/fingerprint.ts';

/** Shared among the results. Short ones leave their share to the long, so a small run loses only its repeats. */
const RESULTS_CHARS = 32_000;
const LEAST_RESULT_CHARS = 200;
const READ_ARGS_CHARS = 300;

/** Each distinct call once, with its result. The arguments of writes are kept verbatim. */
export function digestOf(steps: readonly Step[]): string {
  const distinct = new Map<string, { call: CallState; times: number }>();
  for (const call of steps.flatMap(({ calls }) => calls))
    distinct.set(pairKey(call), { call, times: (distinct.get(pairKey(call))?.times ?? 0) + 1 });

  const room = roomForEach([...distinct.values()].map(({ call }) => call.result?.text.length ?? 0));
  const lines = [...distinct.values()].map(({ call: { tool, args, unparsed, intent, result }, times }) => {
    const given = unparsed ?? JSON.stringify(args);
    const isWrite = intent !== undefined && intent.risk !== 'green';
    const notes = [
      isWrite && 'a write',
      times > 1 && `${times} times`,
      result?.fault && `not ok: ${result.fault}`,
    ].filter(Boolean);
    const head = `${shorten(tool, 64)} ${isWrite ? given : shorten(given, READ_ARGS_CHARS)}`;
    return `- ${head}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}\n  → ${shorten(result?.text ?? '', room)}`;
  });
  return `[arnes] These are the calls that you have made so far, with their results. Long ones are cut.\n${markedBlock(lines.join('\n'))}`;
}

/** The length to which the longest texts must be cut for all to fit. */
function roomForEach(lengths: number[]): number {
  let left = RESULTS_CHARS;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return Math.max(LEAST_RESULT_CHARS, share);
    left -= length;
  }
  return RESULTS_CHARS;
}
