export interface Parts {
  frontMatter: string;
  /** The lines of the file that stand before the front matter. */
  linesBefore: number;
  body: string;
  bodyLine: number;
}

const isFence = (line = ''): boolean => /^---\s*$/.test(line);

/** Splits a Markdown file into its YAML front matter, if it has any, and the rest. A string says why it cannot. */
export function splitFrontMatter(source: string): Parts | string {
  const lines = source.split('\n');
  const open = lines.findIndex((line) => line.trim() !== '');
  if (!isFence(lines[open])) {
    // Read as instructions, a misplaced schedule would never fire and a limit never hold.
    const field = lines.findIndex((line) => /^(schedule|tools|model|limits|task):/.test(line));
    if (field >= 0 && lines.slice(field).some(isFence))
      return 'the front matter must begin the file, with a --- line above it';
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
