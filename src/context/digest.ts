/** What stands for a run's steps once they are compacted. It needs no model, so it cannot fail; a model's summary only adds to it. */
import { aidName, type CallState, type Compaction, type RunState } from '../journal/fold.ts';
import { tokensOf, tokensOfJson } from '../models/tokens.ts';
import { markedBlock } from '../security/marked-block.ts';
import { sum } from '../system/numbers.ts';
import { shorten, tally } from '../system/text.ts';
import { pairKey } from '../validators/fingerprint.ts';
import { abridge, lastThatFit, pruneArgs, shareOut } from './cut.ts';
import type { Layout } from './layout.ts';

/** In tokens. With less than this for each, the earliest calls are only counted. */
const LEAST = { readResult: 40, writeResult: 10, writeArgs: 30 };
const READ_ARGS_TOKENS = 75;
const LINE_TOKENS = 25;

export const SUMMARY_SHARE = 0.4;

interface Entry {
  call: CallState;
  times: number;
}

const isWrite = ({ intent }: CallState): boolean => intent !== undefined && intent.risk !== 'green';

const resultSize = ({ call }: Entry): number => tokensOf(call.result?.text ?? '');

/** Every write in order, verbatim unless the writes alone outgrow their room; and each distinct read once, where it was last made. */
export function digestOf(run: RunState, { step, summary }: Compaction, layout: Layout): string {
  const entries = distinct(run.steps.slice(0, step).flatMap(({ calls }) => calls));
  const notes = summary
    ? `Your summary:\n${abridge(summary, layout.digest * SUMMARY_SHARE)}\n\nYour calls:\n`
    : '';
  const room = layout.digest - tokensOf(notes);

  const writes = entries.filter(({ call }) => isWrite(call));
  const reads = entries.filter(({ call }) => !isWrite(call));
  const writeArgs = shareOut(
    writes.map(({ call }) => tokensOfJson(call.args)),
    layout.writes - writes.length * (LINE_TOKENS + LEAST.writeResult),
  );
  const head = (entry: Entry): string =>
    headOf(entry, isWrite(entry.call) ? Math.max(LEAST.writeArgs, writeArgs) : READ_ARGS_TOKENS);
  const keptReads = lastThatFit(
    reads,
    room,
    (read) => tokensOf(head(read)) + Math.min(LEAST.readResult, resultSize(read)),
  );
  const keptWrites = lastThatFit(writes, layout.writes, (write) => tokensOf(head(write)) + LEAST.writeResult);
  const kept = new Set([...keptReads, ...keptWrites]);
  const each = shareOut([...kept].map(resultSize), room - sum(keptReads.map((read) => tokensOf(head(read)))));

  const counted = entries.filter((entry) => !kept.has(entry)).map(({ call }) => nameOf(call));
  const lines = [
    ...(counted.length > 0 ? [`- Earlier, and not listed: ${shorten(tally(counted), 400)}`] : []),
    ...entries
      .filter((entry) => kept.has(entry))
      .map(
        (entry) => head(entry) + abridge(entry.call.result?.text ?? '', Math.max(LEAST.writeResult, each)),
      ),
  ];
  const pager = aidName(run, 'read_more');
  const more = pager ? `, and ${pager} gives the whole of one by its id` : '';
  return `[arnes] These are the calls that you have made so far, with their results. Long ones are cut${more}.\n${markedBlock(notes + lines.join('\n'))}`;
}

function distinct(calls: readonly CallState[]): Entry[] {
  const entries = new Map<string, Entry>();
  for (const call of calls) {
    const key = isWrite(call) ? call.id : pairKey(call);
    const times = (entries.get(key)?.times ?? 0) + 1;
    entries.delete(key);
    entries.set(key, { call, times });
  }
  return [...entries.values()];
}

const nameOf = (call: CallState): string => shorten(call.tool, 64);

function headOf({ call, times }: Entry, argsTokens: number): string {
  const { id, args, unparsed, result } = call;
  const given =
    unparsed === undefined
      ? JSON.stringify(pruneArgs(args, argsTokens))
      : abridge(unparsed, READ_ARGS_TOKENS);
  const notes = [
    isWrite(call) && 'a write',
    times > 1 && `${times} times`,
    result?.fault && `not ok: ${result.fault}`,
    `id ${id}`,
  ];
  return `- ${nameOf(call)} ${given} (${notes.filter(Boolean).join(', ')})\n  → `;
}
