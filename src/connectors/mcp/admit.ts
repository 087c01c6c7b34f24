/** Turns what a server lists into tools, one by one, so that a bad one costs no other. */
import { type McpRule, type McpServerSettings, prefixOfServer } from '../../config/mcp.ts';
import { matcher } from '../../config/patterns.ts';
import type { Path } from '../../config/problems.ts';
import { unknown } from '../../config/suggest.ts';
import { messageOf, propertyOf } from '../../system/errors.ts';
import { shorten } from '../../system/text.ts';
import { completeTool, type Tool } from '../../tools/tool.ts';
import { quoted, stripped } from './foreign-text.ts';
import { argumentName, inputOf, legalName } from './input.ts';
import { outletOf, urlArgumentsOf } from './outlet.ts';

const MAX_DESCRIPTION = 4096;

export const NO_DESCRIPTION = 'It has no description.';

/** What the owner should know, and the place in the server's settings that it concerns. */
export type Remark = [Path, string];

export interface Server {
  name: string;
  settings: McpServerSettings;
  isTaken(this: void, name: string): boolean;
  /** Resolves once the server runs, and still offers the tool as it was admitted. */
  reach(tool: Tool, signal: AbortSignal): Promise<void>;
  call(
    tool: Tool,
    params: { name: string; arguments: Record<string, unknown> },
    signal: AbortSignal,
  ): Promise<string>;
}

export function admit(listed: readonly unknown[], server: Server): { tools: Tool[]; remarks: Remark[] } {
  const rules = Object.entries(server.settings.risk).map(([pattern, rule]) => ({
    pattern,
    rule,
    matches: matcher(pattern),
  }));
  const tools = new Map<string, Tool>();
  const remarks: Remark[] = [];
  const names = listed.map((entry) => propertyOf(entry, 'name'));
  const known = names.filter((name) => typeof name === 'string');
  const ruleOf = (name: string) => rules.find(({ matches }) => matches(name));

  for (const [index, name] of names.entries()) {
    if (typeof name !== 'string' || name === '') {
      remarks.push([[], `tool ${index + 1} of its list is set aside: it has no name`]);
      continue;
    }
    const found = ruleOf(name);
    if (!found) continue;
    const remark = (path: Path, message: string): void =>
      void remarks.push([['risk', found.pattern, ...path], message]);
    try {
      const tool = toolOf({ name, entry: listed[index], ...found, remark }, server);
      if (tools.has(tool.name) || server.isTaken(tool.name))
        throw new Error(`another tool is named ${tool.name}`);
      tools.set(tool.name, tool);
    } catch (error) {
      remarks.push([[], `the tool "${quoted(name, 80)}" is set aside: ${quoted(messageOf(error))}`]);
    }
  }

  const used = new Set(known.map(ruleOf));
  for (const { pattern, matches } of rules.filter((one) => !used.has(one) && one.pattern !== '*')) {
    const why = known.some(matches)
      ? 'has no effect, since the first match wins; move it up'
      : `matches nothing: ${unknown(
          'tool',
          pattern,
          known.map((name) => quoted(name, 80)),
        )}`;
    remarks.push([['risk', pattern], why]);
  }
  return { tools: [...tools.values()], remarks };
}

interface Candidate {
  name: string;
  entry: unknown;
  pattern: string;
  rule: McpRule;
  remark(this: void, path: Path, message: string): void;
}

function toolOf({ name: own, entry, pattern, rule, remark }: Candidate, server: Server): Tool {
  if (propertyOf(propertyOf(entry, 'execution'), 'taskSupport') === 'required')
    throw new Error('it runs only as an MCP task');
  const prefix = prefixOfServer(server.name);
  const name = prefix + legalName(own, 64 - prefix.length, /[^\w-]/g);
  const { shown, checked, names } = inputOf(propertyOf(entry, 'inputSchema'));

  // The owner who names a tool has judged it. A pattern may have caught one that they have never seen.
  const isRaised = rule.risk === 'green' && pattern.includes('*') && saysItWrites(entry);
  if (isRaised)
    remark([], `${name} is yellow, as its server says that it writes; a rule with its exact name decides`);
  const only = Object.entries(rule.only ?? {}).map(([key, values]) => [argumentName(key), values] as const);
  for (const [key] of only.filter(([one]) => names.size > 0 && !names.has(one)))
    remark(['only'], `every call of ${name} is red: ${unknown('argument', key, names.keys())}`);

  const urlArguments = urlArgumentsOf(shown);
  const findsOutlet = rule.reach === undefined;
  const { command, args: argv, cwd, url, timeout } = server.settings;
  const completed = completeTool(
    {
      ...rule,
      name,
      description: rule.description ?? descriptionOf(entry),
      input: checked,
      risk: isRaised ? 'yellow' : rule.risk,
      timeout: rule.timeout ?? timeout,
      only: undefined,
    },
    (_, message) => ({ file: '', message }),
    {
      service: `mcp:${server.name}`,
      essence: JSON.stringify([command, argv, cwd, url, own]),
      hasOutlet: () => findsOutlet && urlArguments.length > 0,
      outlet: (args) => (findsOutlet ? outletOf(args, urlArguments) : undefined),
      run(args, { signal }) {
        const given = Object.entries(args as Record<string, unknown>);
        const renamed = Object.fromEntries(given.map(([key, value]) => [names.get(key) ?? key, value]));
        return server.call(tool, { name: own, arguments: renamed }, signal);
      },
    },
  );
  if (!completed.ok)
    throw new Error(`its schema: ${completed.problems.map(({ message }) => message).join('; ')}`);
  const tool: Tool = {
    ...completed.value,
    input: { ...completed.value.input, schema: shown },
    only: rule.only && Object.fromEntries(only),
    // Started before the intent is recorded, a server that is slow to come up leaves no write in doubt.
    appraise:
      completed.value.retryable && completed.value.risk === 'green'
        ? undefined
        : (_, { signal }) => server.reach(tool, signal).then(() => ({})),
  };
  return tool;
}

function saysItWrites(entry: unknown): boolean {
  const hints = propertyOf(entry, 'annotations');
  const readOnly = propertyOf(hints, 'readOnlyHint');
  return readOnly === false || (readOnly !== true && propertyOf(hints, 'destructiveHint') === true);
}

function descriptionOf(entry: unknown): string {
  const texts = ['description', 'title', 'name'].map((key) => propertyOf(entry, key));
  const found = texts.map((text) => (typeof text === 'string' ? stripped(text).trim() : '')).find(Boolean);
  return shorten(found ?? NO_DESCRIPTION, MAX_DESCRIPTION);
}
