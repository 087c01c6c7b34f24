export interface Parts {
  frontMatter: string;
  /** The lines of the file that stand before the front matter. */
  linesBefore: number;
  body: string;
  bodyLine: number;
}

const isFence = (line = ''): boolean => /^---\s*$/.test(line);

/** Also what a word processor makes of one, and what other programs take for one. */
const isLikeFence = (line: string): boolean => /^\s*([-–—]{2,}|[–—]|\+\+\+)\s*$/.test(line);

const MAIN_FIELD = /^(schedule|tools|model|limits|task):/;
const FIELD =
  /^\s*(schedule|tools|model|limits|task|command|before|watch|after|outputs|persona|role|deny|hosts|deliver)(:| *=)/;

/** Read as instructions, a misplaced schedule would never fire and a limit never hold. */
function strayField(lines: string[], first: number): number {
  const [top, bottom] = [lines.findIndex(isLikeFence), lines.findLastIndex(isLikeFence)];
  const lastFence = lines.findLastIndex((line) => isFence(line));
  return lines.findIndex((line, index) =>
    top >= 0 && top < index && index < bottom
      ? FIELD.test(line)
      : (index < lastFence && MAIN_FIELD.test(line)) ||
        (index === first && /^(schedule|tools|command|watch):/.test(line)),
  );
}

/** Splits a Markdown file into its YAML front matter, if it has any, and the rest. A string says why it cannot. */
export function splitFrontMatter(source: string): Parts | string {
  const lines = source.split('\n');
  const open = lines.findIndex((line) => line.trim() !== '');
  if (!isFence(lines[open])) {
    const stray = strayField(lines, open);
    if (stray >= 0)
      return `line ${stray + 1} looks like a field, but the front matter must begin the file, between two lines of --- with nothing else on them`;
    return { frontMatter: '', linesBefore: 0, body: source.trim(), bodyLine: 1 };
  }
  const close = lines.findIndex((line, index) => index > open && isFence(line));
  if (close < 0) return 'the front matter has no closing --- line';
  return {
    frontMatter: lines.slice(open + 1, close).join('\n'),
    linesBefore: open + 1,
    body: lines
      .slice(close + 1)
      .join('\n')
      .trim(),
    bodyLine: close + 1,
  };
}
