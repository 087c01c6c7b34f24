/** Turns that every API accepts, whatever a model, a tool or a user wrote. */
import type { Label } from '../config/words.ts';
import type { EventOf } from '../journal/events.ts';
import { labelsOf } from '../journal/labels.ts';
import type { CallState } from '../journal/run-state.ts';
import type { Exchange, Turn } from '../models/model.ts';
import { markedBlock } from '../security/marked-block.ts';
import { localMinute } from '../system/clock.ts';
import { isRecord } from '../system/text.ts';

const INTERRUPTED = { fault: 'interrupted', text: 'The run was interrupted before this call had a result.' };

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

export function dateLine({ at, timezone }: EventOf<'prepared'>): string {
  const now = localMinute(at, timezone);
  return `It is ${WEEKDAYS[new Date(now.slice(0, 10)).getUTCDay()]} ${now} in ${timezone}.`;
}

/** Some servers refuse two user turns in a row. */
export function say(turns: Turn[], note: string): void {
  const [last, text] = [turns.at(-1), note.toWellFormed()];
  if (last?.role === 'user') last.text += `\n\n${text}`;
  else turns.push({ role: 'user', text });
}

/** A call with its result, as the model is told it. `show` may cut the result's text. What a stranger wrote goes into a marked block. */
export function exchangeOf(
  { id, tool, args, result }: CallState,
  show: (text: string) => string,
  { marks = true } = {},
): Exchange {
  const { fault, text } = result ?? INTERRUPTED;
  const cut = show(text).toWellFormed();
  const shown = marks && result ? markedIfUntrusted(cut, result) : cut;
  const ok = fault === undefined;
  return soundExchange({
    id,
    tool,
    args,
    ok,
    result: ok ? shown : JSON.stringify({ ok, kind: fault, error: shown }),
  });
}

export const markedIfUntrusted = (text: string, result: { labels?: Label[] }): string =>
  labelsOf(result).includes('untrusted') && text.trim() !== '' ? markedBlock(text.toWellFormed()) : text;

export const soundExchange = ({ id, tool, args, ok, result }: Exchange): Exchange => ({
  id,
  // A name that the model made up must not make the history invalid.
  tool: tool.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed',
  args: wellFormedRecord(args),
  ok,
  result: result.trim() === '' ? '(no output)' : result.toWellFormed(),
});

const wellFormedRecord = (record: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key.toWellFormed(), wellFormed(value)]));

function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wellFormed);
  return isRecord(value) ? wellFormedRecord(value) : value;
}
