/** What an agent does besides asking a model: its programs, its watch, and its ties to other agents. */
import type { AgentFields } from './agent-fields.ts';
import type { Program, Watch } from './job-fields.ts';
import type { Locate, Problem } from './problems.ts';
import type { Outcome } from './words.ts';

export interface Job {
  /** It is all that the agent does: there is no model. */
  command?: Program;
  /** On a scheduled run these come first, and either may end it. */
  watch?: Watch;
  before?: Program;
  /** The agents whose last output it is given. */
  outputs: string[];
  /** It runs when a run of that agent ends in one of these ways. */
  after?: { agent: string; on: Outcome[] };
}

export const NO_JOB: Job = { outputs: [] };

/** The other outcomes are those of a run that never began, or that the owner has stopped. */
const FOLLOWED: readonly Outcome[] = ['done', 'partial', 'failed'];

/** These mean something only to a model. */
const FOR_A_MODEL = ['model', 'tools', 'role', 'task', 'persona', 'outputs', 'verify', 'judge'] as const;

/** What is left of `defaults` and of its own fields to an agent that has no model. */
export const withoutModel = (given: AgentFields): AgentFields => ({
  ...given,
  ...Object.fromEntries(FOR_A_MODEL.map((key) => [key, undefined])),
  memory: false,
  router: false,
  skills: [],
});

export function jobOf(name: string, { command, watch, before, outputs = [], after }: AgentFields): Job {
  return {
    command,
    watch,
    before,
    outputs: [...new Set(outputs.map((one) => (one === 'self' ? name : one)))],
    after: after && {
      agent: after.agent,
      on: FOLLOWED.filter((one) => (after.on ?? ['done']).includes(one)),
    },
  };
}

export const jobErrors = (name: string, own: AgentFields, locate: Locate): Problem[] =>
  own.after?.agent === name ? [locate(['after'], 'an agent cannot follow itself; give it a `schedule`')] : [];

export function jobWarnings({ command }: Job, own: AgentFields, locate: Locate): Problem[] {
  const forAModel = FOR_A_MODEL.filter((key) => command && own[key] !== undefined).map((key) =>
    locate([key], 'has no effect, as an agent with a `command` has no model; for both, use `before`'),
  );
  const unfollowed = (own.after?.on ?? []).filter((outcome) => !FOLLOWED.includes(outcome));
  return [
    ...forAModel,
    ...unfollowed.map((outcome) => locate(['after', 'on'], `nothing follows a run that is ${outcome}`)),
  ];
}
