/** Rewrites a line that YAML cannot read as the line that was meant, where there is only one such. */

const MOST_LINE_CHARS = 4000;

const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:''|[^'])*'`;

/** The indentation, a list's dash and the key; the value; a comment. */
const LINE = new RegExp(String.raw`^( *(?:- +)?(?:([^\s:"'[{]+|${QUOTED}):[ \t]+)?)(.*?)((?<=\s)#.*)?$`);

/** Inside brackets: text in quotes; a figure with commas after a key; a bare value. */
const ITEM = new RegExp(
  String.raw`${QUOTED}|(?<=: )(\d+(?:,\d+)+(?: ?[A-Za-z]+)?)(?= *(?:[,}]|$))|(?![\s"'])((?:\$\{[^\s{}]+\}|[^,:[\]{}]|:(?!\s))+)`,
  'g',
);

const PROSE = /^(task|description|criteria|judge|name|answer)$/;

/** `*name` is left out, since it may be a misspelt alias. */
const beginsWithSign = (value: string): boolean => /^(@|\*(?![A-Za-z]))/.test(value);

const quoted = (value: string): string =>
  JSON.stringify(value.trimEnd()) + value.slice(value.trimEnd().length);

const MENDS: ((line: string) => string)[] = [
  (line) => line.replace(/(^|[:,[{-])[ \u00a0]+/g, (gap) => gap.replaceAll('\u00a0', ' ')),
  // `*: red`
  (line) => line.replace(/^( *)(\*[^\s:]*)(?=: )/, '$1"$2"'),
  // `tools:[a]`
  (line) => line.replace(/^( *(?:- +)?[A-Za-z]\w*:)(?!\s|\/\/|$)/, '$1 '),
  mendValue,
];

/** The line with its first slip mended. One that has none, or is very long, comes back as it is. */
export const mendLine = (line: string): string =>
  (line.length <= MOST_LINE_CHARS ? MENDS : []).map((mend) => mend(line)).find((one) => one !== line) ?? line;

/** YAML's own message seldom names the cause. */
export function explained(message: string, line: string): string {
  if (/^\s*(```|~~~)/.test(line))
    return 'is a Markdown code fence; remove this line, and the one that closes it';
  if (/^\s*\t/.test(line)) return 'is indented with a tab; indent with spaces';
  if (line.startsWith('---'))
    return 'a --- line begins a second YAML document, and only one is read; remove it';
  if (message.endsWith('Map keys must be unique'))
    return `${message}; this key is written twice, so put all that belongs to it under one`;
  if (message.startsWith('not valid YAML: Invalid escape'))
    return `${message}; inside "…" a backslash has a meaning, so use '…'`;
  if (message.startsWith('not valid YAML: Nested mappings'))
    return `${message}; put a value that has ": " in quotes, or check the next line's indentation`;
  return message.startsWith('not valid YAML') &&
    /\$\{|[[,:] *[*@]/.test(line.replace(new RegExp(QUOTED, 'g'), ''))
    ? `${message}; put quotes around a value that has \${NAME} or begins with * or @`
    : message;
}

function mendValue(line: string): string {
  const [, head = '', key = '', value = '', comment = ''] = LINE.exec(line) ?? [];
  if (/^[[{]/.test(value)) return head + value.replace(ITEM, mendItem) + comment;
  const isProseWithColon = PROSE.test(key) && /^[\p{L}\p{N}¿¡].*:(\s|$)/u.test(value);
  return beginsWithSign(value) || isProseWithColon ? head + quoted(value) + comment : line;
}

function mendItem(whole: string, number: string | undefined, bare = ''): string {
  return number !== undefined || beginsWithSign(bare) || /^(?![“”‘’]).*\$\{/.test(bare)
    ? quoted(whole)
    : whole;
}

/** The text as editors show it, with a tab as wide as 2, 4 and 8 spaces. */
export const withoutTabs = (source: string): string[] =>
  [2, 4, 8].map((width) => source.replace(/^\t+/gm, (tabs) => ' '.repeat(width * tabs.length)));
