/** A run's calls as a list that fits a number of tokens: every write in order, and each distinct read once, where it was last made. */
import type { CallState } from '../journal/run-state.ts';
import { tokensOf, tokensOfJson } from '../models/tokens.ts';
import { sum } from '../system/numbers.ts';
import { shorten, tally } from '../system/text.ts';
import { pairKey } from '../validators/fingerprint.ts';
import { abridge, lastThatFit, pruneArgs, shareOut } from './cut.ts';

/** In tokens. With less than this for each, the earliest calls are only counted. */
const LEAST = { readResult: 40, writeResult: 10, writeArgs: 30 };
const READ_ARGS_TOKENS = 75;

interface Entry {
  call: CallState;
  times: number;
}

interface Line {
  call: CallState;
  head: string;
  /** Absent if there is no room for it. */
  result?: string;
}

const isWrite = ({ intent }: CallState): boolean => intent !== undefined && intent.risk !== 'green';

const sizeOf = ({ head, result }: Line, mostOfResult: number): number =>
  tokensOf(head) + 3 + Math.min(mostOfResult, tokensOf(result ?? ''));

/** Writes have `room.writes` to themselves, and then the first claim on `room.all`. */
export function callList(calls: readonly CallState[], room: { all: number; writes: number }): string {
  const entries = distinct(calls);
  const writes = writeLines(
    entries.filter(({ call }) => isWrite(call)),
    room.all + room.writes,
  );
  const left = Math.min(
    room.all,
    room.all + room.writes - sum(writes.map((line) => sizeOf(line, LEAST.writeResult))),
  );
  const reads = lastThatFit(
    entries.filter(({ call }) => !isWrite(call)).map((entry) => lineOf(entry, READ_ARGS_TOKENS)),
    left,
    (line) => sizeOf(line, LEAST.readResult),
  );
  const lines = new Map([...writes, ...reads].map((line) => [line.call, line]));
  const each = shareOut(
    [...lines.values()].map(({ result }) => tokensOf(result ?? '')),
    left - sum(reads.map((line) => sizeOf(line, 0))),
  );

  const counted = entries.filter(({ call }) => !lines.has(call)).map(({ call }) => shorten(call.tool, 64));
  return [
    ...(counted.length > 0 ? [`- Earlier, and not listed: ${shorten(tally(counted), 400)}`] : []),
    ...entries
      .flatMap(({ call }) => lines.get(call) ?? [])
      .map(({ head, result }) =>
        result === undefined ? head : `${head}\n  → ${abridge(result, Math.max(LEAST.writeResult, each))}`,
      ),
  ].join('\n');
}

/** For want of room they lose their results, then the longest of their arguments, and only then their place. */
function writeLines(writes: Entry[], tokens: number): Line[] {
  const whole = writes.map((entry) => lineOf(entry, Number.POSITIVE_INFINITY));
  if (sum(whole.map((line) => sizeOf(line, LEAST.writeResult))) <= tokens) return whole;

  const terse = ({ call }: Entry, argsTokens: number): Line => {
    const fault = call.result?.fault;
    return { call, head: `- ${callText(call, argsTokens)}${fault ? ` (not ok: ${fault})` : ''}` };
  };
  const each = shareOut(
    writes.map(({ call }) => tokensOfJson(call.args)),
    tokens - sum(writes.map((entry) => sizeOf(terse(entry, 0), 0))),
  );
  const lines = writes.map((entry) => terse(entry, Math.max(LEAST.writeArgs, each)));
  return lastThatFit(lines, tokens, (line) => sizeOf(line, 0));
}

function lineOf({ call, times }: Entry, argsTokens: number): Line {
  const { id, result } = call;
  const notes = [
    isWrite(call) && 'a write',
    times > 1 && `${times} times`,
    result?.fault && `not ok: ${result.fault}`,
    `id ${id}`,
  ];
  return {
    call,
    head: `- ${callText(call, argsTokens)} (${notes.filter(Boolean).join(', ')})`,
    result: result?.text ?? '',
  };
}

const callText = ({ tool, args, unparsed }: CallState, argsTokens: number): string =>
  `${shorten(tool, 64)} ${unparsed === undefined ? JSON.stringify(pruneArgs(args, argsTokens)) : abridge(unparsed, argsTokens)}`;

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
