import type { Agent } from '../config/agent.ts';
import type { Risk } from '../config/words.ts';
import type { CallState } from '../journal/run-state.ts';
import type { Appraisal } from '../tools/caller.ts';
import type { Tool } from '../tools/tool.ts';

/** A call whose tool is the agent's, and whose arguments fit it. */
export interface Proposed {
  call: CallState;
  agent: Agent;
  tool: Tool;
  args: unknown;
  /** Once a built-in tool has made one. */
  appraisal?: Appraisal;
}

/** A call that may be made. */
export interface Cleared extends Proposed {
  risk: Risk;
  retryable: boolean;
  approvalId?: string;
}
