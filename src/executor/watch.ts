/** Holds what a watch has just read against what it last saw. */
import type { Watch } from '../config/job-fields.ts';
import type { Label } from '../config/words.ts';
import type { Sighting } from '../journal/events.ts';
import { sha256 } from '../system/digest.ts';
import { Reading } from '../tools/caller.ts';
import { comparable, differenceOf } from './difference.ts';

/** What a watch reports of a change, with the whole text that the next look is held against. */
export class Change extends Reading {
  readonly seen: Sighting;

  constructor(text: string, labels: Label[], seen: Sighting) {
    super(text, labels);
    this.seen = seen;
  }
}

/** Only a change brings the source's text into the journal, so a watch that looks every minute stays small. */
export async function compared(
  { text, labels }: Reading,
  last: Sighting | undefined,
  { url, run, cwd, ignore }: Watch,
): Promise<Reading> {
  const seen = { source: sha256(JSON.stringify([url, run, cwd])), text };
  const now = comparable(text, ignore);
  const whole = now || '(nothing)';
  if (last?.source !== seen.source)
    return new Change(`This is the first look. It reads:\n${whole}`, labels, seen);

  const before = comparable(last.text, ignore);
  if (before === now) return new Reading('No change.', []);
  const difference = await differenceOf(before, now);
  const told = difference
    ? `It has changed. Lines marked - have gone, and lines marked + are new:\n${difference}`
    : `Most of it has changed. It now reads:\n${whole}`;
  return new Change(told, labels, seen);
}
