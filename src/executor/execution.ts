import type { Agent } from '../config/agent.ts';
import type { Environment, Home } from '../config/home.ts';
import { notSet, type Secrets } from '../config/secrets.ts';
import type { Shelf } from '../config/shelf.ts';
import { MAX_DESCRIPTION, type Skill } from '../config/skill.ts';
import type { ToolSpec } from '../journal/events.ts';
import type { Lease } from '../journal/lease.ts';
import type { CallState } from '../journal/run-state.ts';
import { markedBlock } from '../security/marked-block.ts';
import type { Redact } from '../security/redact.ts';
import type { Redis } from '../store/connection.ts';
import type { Clock } from '../system/clock.ts';
import { oneLine, rewriteTexts } from '../system/text.ts';
import type { Logger } from '../telemetry/log.ts';
import type { Span } from '../telemetry/spans.ts';
import type { Caller, Reading } from '../tools/caller.ts';
import type { ToolContext } from '../tools/declaration.ts';
import type { Registry, Tool } from '../tools/tool.ts';
import type { Guard } from './guard.ts';

export interface Toolbox {
  tools: Registry;
  shelf: Shelf;
  secrets: Secrets;
  redact: Redact;
  home: Home;
  env: Environment;
  redis: Redis;
  /** The hosts and addresses that the settings name. */
  named: readonly string[];
  /** How long a red call waits, if the settings say. */
  approvalTimeoutMs?: number;
  /** Resolves once the tools of these MCP servers are in `tools`, or cannot be had now. Gives the latter. */
  awaitServers?(names: readonly string[], signal: AbortSignal): Promise<string[]>;
  /** Reads a URL for a watch, by the rules of `web_fetch`. */
  readPage(this: void, url: string, context: ToolContext, caller: Caller): Promise<Reading>;
  whyRevoked(tool: string, agent: string): Promise<string | undefined>;
  /** The agent as its file stands now, or why it cannot run. */
  findAgent(name: string): Agent | string;
}

/** What the executor is given to make one run's calls. */
export interface Execution {
  toolbox: Toolbox;
  guard: Guard;
  lease: Lease;
  signal: AbortSignal;
  span: Span;
  clock: Clock;
  log: Logger;
  /** Puts questions to researchers, which belong to a higher layer. */
  research?(asking: {
    call: CallState;
    questions: string[];
    signal: AbortSignal;
    span: Span;
  }): Promise<Reading>;
}

/** A tool as a model is shown it. */
export function specOf(
  { name, description, trustedDescription, input, isBuiltIn, service }: Tool,
  { redact }: Toolbox,
): ToolSpec {
  const spec = {
    name,
    description: redact(description),
    input: rewriteTexts(input.schema, redact),
    ...((isBuiltIn || service !== undefined) && { adaptable: true }),
  };
  const marked = (key: string, value: unknown): unknown =>
    typeof value === 'string' && (key === 'description' || key === 'title') ? markedBlock(value) : value;
  return trustedDescription ? spec : (JSON.parse(JSON.stringify(spec, marked)) as ToolSpec);
}

/** The skills that an agent is offered, as a model is shown them. */
export const skillsOf = (agent: Agent, { shelf, redact }: Toolbox): Skill[] =>
  shelf.matching(agent.skills).map((skill) => ({
    ...skill,
    name: redact(skill.name),
    description: oneLine(redact(skill.description), MAX_DESCRIPTION),
  }));

/** What the owner's code is given for one call. */
export function contextOf(
  call: CallState,
  { toolbox: { secrets }, lease: { run }, signal, span }: Execution,
  onProgress?: (figure: number) => void,
): ToolContext {
  return {
    signal,
    agent: run.admitted.agent,
    runId: run.runId,
    callId: `${run.runId}-${call.id}`,
    secret(name) {
      const value = secrets.get(name);
      if (value === undefined) throw new Error(notSet(name));
      secrets.values.add(value);
      return value;
    },
    progress(figure) {
      if (!Number.isFinite(figure)) return;
      span.addEvent('progress', { 'arnes.progress': figure });
      onProgress?.(figure);
    },
  };
}
