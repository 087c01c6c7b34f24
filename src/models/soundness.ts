/** Success needs positive proof: a reply counts only if it is a whole answer or whole calls. */
import type { ToolSpec } from '../journal/events.ts';
import type { Reply } from './model.ts';

const MAX_CALLS_PER_STEP = 128;

/** How the chat templates of open models spell a call. A server that fails to parse one passes it on as text. */
const CALL_MARKUP =
  /<\|?tool_calls?(_\w+)?\|?>|<[｜|]+ ?(DSML|tool▁call)|<function(=|_calls?>)|<invoke name=|\[TOOL_CALLS\]|<\|python_tag\|>|\bto=functions\./;

/** What is wrong with the reply, if anything. */
export function flawOf({ text, calls, cut }: Reply, tools: readonly ToolSpec[]): string | undefined {
  if (calls.length > MAX_CALLS_PER_STEP) return `the reply had more than ${MAX_CALLS_PER_STEP} tool calls`;
  if (calls.length > 0)
    return cut ? 'the reply reached the output limit (maxOutput) in the middle of its calls' : undefined;
  if (text.trim() === '')
    return cut ? 'the reply reached the output limit (maxOutput) before any text' : 'the reply was empty';
  return isCallAsText(text, tools) ? 'the reply had a tool call written as plain text' : undefined;
}

/** How thinking or a call in JSON begins; and, at the very end, what may yet become those or markup, or is half a character. */
const DOUBTFUL =
  /^\s*<think>|\{\s*"(name|type|tool|function)"|[<[{][^>\]}]{0,24}$|\bto=[a-z]{0,9}$|[\r\ud800-\udbff]$/;

/** How much of a reply that is still coming can be shown already. The rest waits until the reply is known to be sound. */
export const showableLength = (text: string): number =>
  Math.min(...[CALL_MARKUP, DOUBTFUL].map((doubt) => doubt.exec(text)?.index ?? text.length));

function isCallAsText(text: string, tools: readonly ToolSpec[]): boolean {
  // An answer may quote markup as code. One that is nothing but a block of code is looked at from within.
  const prose = text.replace(/```[\s\S]*?```|`[^`\n]*`/g, '');
  const bare = prose.trim() === '' ? text.replace(/```\w*|`/g, '') : prose;
  if (CALL_MARKUP.test(bare)) return true;
  // An answer that shows a call goes on to say something of it. One that ends with a call to one of its tools meant it.
  const endsInCode =
    /(\}|\]|```|<\/\w+>)\s*$/.test(text.slice(-200)) && /"(arguments|parameters)"\s*:/.test(text);
  const named = [...text.matchAll(/"name"\s*:\s*"([\w-]+)"/g)].map(([, name]) => name);
  return endsInCode && tools.some(({ name }) => named.includes(name));
}
