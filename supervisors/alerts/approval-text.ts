/** An approval as the owner reads it: the whole of its arguments, exactly, with nothing that could hide or pass for the harness's words. */
import { formatDuration } from '../../src/config/duration.ts';
import type { Approval } from '../../src/journal/approval.ts';
import { visible } from '../../src/security/visible.ts';
import { shortId } from '../../src/system/text.ts';
import { lines } from './desk.ts';
import type { Phrases } from './phrases.ts';

const inLine = (text: string): string => visible(text).replaceAll('\n', '⟨U+000A⟩');

const list = (heading: string, items: string[] = []): string | false =>
  items.length > 0 && lines(heading, ...items.map((item) => `  - ${inLine(item)}`));

/** The arguments come last, next to the answer, and each of their lines begins with a bar that the model cannot leave out. */
export function approvalText(
  { id, runId, agent, tool, args, facts = {}, reason, cause, read, files, restored, expiresAt }: Approval,
  say: Phrases,
  now: number,
): string {
  const given = Object.entries(args).flatMap(([name, value]) => argumentLines(name, value));
  const found = Object.entries(facts).flatMap(([name, value]) => argumentLines(name, value));
  return lines(
    say.asks(
      id,
      agent,
      shortId(runId),
      formatDuration(Math.max(0, Math.round((Date.parse(expiresAt) - now) / 1000) * 1000)),
    ),
    say.whyRed[cause.code],
    restored && say.restored,
    list(say.strangers, cause.strangers),
    list(say.readUntrusted, read.untrusted),
    list(say.readPrivate, read.private),
    list(say.boundTo, files),
    found.length > 0 && lines(say.found, ...found.map((line) => `  │ ${line}`)),
    reason !== null && say.modelsReason(inLine(reason)),
    given.length > 0 ? say.theCall(tool, given.length) : say.theBareCall(tool),
    ...given.map((line) => `  │ ${line}`),
  );
}

function argumentLines(name: string, value: unknown): string[] {
  const key = /^[\w-]+$/.test(name) ? name : visible(JSON.stringify(name));
  if (typeof value === 'string' && value.includes('\n'))
    return [
      `${key}:`,
      ...visible(value)
        .split('\n')
        .map((line) => `  ┆ ${line}`),
    ];
  // Quotes and backslashes stay as the tool will get them. A text is alone on its line, so its end is never in doubt.
  const shown = typeof value === 'string' ? `"${value}"` : JSON.stringify(value, undefined, 2);
  return `${key}: ${visible(shown)}`.split('\n');
}

export const howToAnswer = ({ id }: Approval, say: Phrases): string =>
  say.answerWith(`arnes approve ${id}`, `arnes deny ${id}`);
