/** The entries of a file of memories: between `§` lines, or else its Markdown's items and paragraphs. */
export function entriesOf(text = ''): string[] {
  if (/^\s*§\s*$/m.test(text)) return text.split(/^\s*§\s*$/m).flatMap((entry) => entry.trim() || []);
  let heading = '';
  const blocks = text.replace(/<!--.*?-->/gs, '').split(/\n\s*\n|\n(?=[-*+] |\d+\. |#+ )|(?<=^#+ .*)\n/m);
  return blocks.flatMap((block) => {
    const [, depth, title] = /^(#+) (.*)/.exec(block.trim()) ?? [];
    // An item often means nothing without its section. The file's own title adds nothing.
    if (title !== undefined) heading = depth === '#' ? '' : `${title.trim()}: `;
    const entry = block.replace(/^\s*([-*+]|\d+\.) |\*\*/g, '').trim();
    const isBlank = !/[\p{L}\p{N}]/u.test(entry) || /^[^\n]{0,40}:\s*(_\(.*\)_)?$/.test(entry);
    return title !== undefined || isBlank ? [] : heading + entry;
  });
}
