import type { Call } from '../journal/events.ts';
import type { Redact } from '../security/redact.ts';
import { isRecord, parseJson } from '../system/text.ts';

const MAX_DEPTH = 64;

/** Arguments are read exactly or refused, never repaired. No text at all is how many models write "no arguments". */
export function readArguments(text: string): Record<string, unknown> | string {
  const parsed = text.trim() === '' ? {} : parseJson(text);
  if (!isRecord(parsed)) return 'they were not a JSON object';

  // JSON.parse rounds a long id to the nearest number that it has, which is another thing's id.
  const isRounded = (value: unknown): boolean =>
    typeof value === 'number' &&
    (!Number.isFinite(value) || (Math.abs(value) > Number.MAX_SAFE_INTEGER && /\d{16}/.test(text)));
  let level: unknown[] = [parsed];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_DEPTH) return `they are nested more than ${MAX_DEPTH} deep`;
    if (level.some(isRounded)) return 'a number is too large to be kept exactly; send it as a string';
    level = level.flatMap((value): unknown[] =>
      typeof value === 'object' && value !== null ? Object.values(value) : [],
    );
  }
  return parsed;
}

/** A model's call, as the journal keeps it: with no secret in it. */
export function toCall(id: string, given: { tool: string; args: string }, redact: Redact): Call {
  const [tool, args] = [redact(given.tool), readArguments(given.args)];
  if (typeof args === 'string') return { id, tool, args: {}, unparsed: redact(given.args) };
  const json = JSON.stringify(args);
  const clean = redact(json);
  if (clean === json) return { id, tool, args };
  // A secret that stood as a number leaves no JSON behind.
  const left = parseJson(clean);
  return { id, tool, args: isRecord(left) ? left : {}, hadSecret: true };
}
