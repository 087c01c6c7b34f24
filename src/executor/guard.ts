/** What a call needs from the breakers, which belong to a higher layer. */
import type { RunState } from '../journal/run-state.ts';
import type { Tool } from '../tools/tool.ts';

export const modelBreaker = (model: string): string => `model:${model}`;
export const toolBreaker = (tool: string, dependency?: string): string =>
  dependency ? `tool:${tool}:${dependency}` : `tool:${tool}`;
/** The breaker that one call passes. */
export const breakerOf = (tool: Tool, args: Record<string, unknown>, agent: string): string =>
  tool.service ?? toolBreaker(tool.name, tool.dependency?.(args, agent));
/** The tool's own breaker, for that of one of its dependencies. Any other name stays as it is. */
export const withoutDependency = (breaker: string): string => breaker.replace(/^(tool:[^:]+):.*/s, '$1');
export const agentBreaker = (agent: string): string => `agent:${agent}`;

export interface Entry {
  /** The breaker, such as `model:cheap` or `tool:backup`. */
  name: string;
  run: Pick<RunState, 'runId' | 'admitted'>;
  /** If the call is a probe and its worker dies, another may probe after this long. */
  timeoutMs: number;
  /** It goes ahead even if the breaker is open. */
  insists?: boolean;
  /** The breakers of what the caller would turn to next. */
  fallbacks?: string[];
}

export interface Ailment {
  /** Failures of one kind have the same text here. */
  kind: string;
  detail: string;
  /** `certain` opens the breaker at once. `possible` may be an answer, so only failures of one kind make a row. */
  blame: 'certain' | 'likely' | 'possible';
}

/** What a call showed of its dependency. */
export type Health = 'sound' | Ailment;

export interface Pass {
  /** With no health, the call showed nothing. It never rejects. */
  leave(health?: Health): Promise<void>;
}

export interface Refusal extends Omit<Ailment, 'blame'> {
  /** When it is worth asking again. */
  waitMs: number;
}

export type Guard = (entry: Entry) => Promise<Pass | Refusal>;
