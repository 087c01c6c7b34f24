/** Text that a model, a tool or a stranger wrote. It only ever becomes text nodes. */
import { useMemo, useState } from 'preact/hooks';
import { visible } from '../../../../src/security/visible.ts';
import { shorten } from '../../../../src/system/text.ts';
import { number } from '../format.ts';
import { say } from '../words/say.ts';

const DISRUPTIVE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;
const CODE = /((?:⟨U\+[0-9A-F]+⟩){1,100})/;

/** Past this many pieces, the codes are shown without a mark each. */
const MOST_MARKED = 1000;

/** A browser takes seconds to lay out a megabyte, so a long text grows on request. */
const FIRST_CHARS = 20_000;

/** For reading: nothing in it can reorder a line or hide as a control character. */
export const legible = (text: string): string => text.replaceAll('\r\n', '\n').replace(DISRUPTIVE, visible);

export const Quoted = ({ text }: { text: string }) => <bdi>{legible(text)}</bdi>;

/** For deciding: the whole of it, with every character that a screen would hide shown as its code. */
export function Exact({ text }: { text: string }) {
  const shown = useMemo(() => visible(text), [text]);
  const pieces = shown.split(CODE, MOST_MARKED);
  return (
    <span class="exact">
      {pieces.length < MOST_MARKED
        ? pieces.map((piece, index) => (index % 2 === 0 ? piece : <mark key={index}>{piece}</mark>))
        : shown}
    </span>
  );
}

export function Passage({ text, isCode = false }: { text: string; isCode?: boolean }) {
  const [limit, setLimit] = useState(FIRST_CHARS);
  return (
    <div class="passage">
      <div class={isCode ? 'code' : 'prose'}>{legible(shorten(text, limit))}</div>
      {text.length > limit && (
        <button type="button" onClick={() => setLimit(limit * 8)}>
          {say.moreText(number(text.length - limit))}
        </button>
      )}
    </div>
  );
}
