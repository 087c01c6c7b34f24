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
