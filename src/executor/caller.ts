import type { Agent } from '../config/agent.ts';
import type { CallState } from '../journal/fold.ts';
import { mayRedirect } from '../security/leaks.ts';
import { Named, namedInWords } from '../security/named.ts';
import { type Caller, Forbidden } from '../tools/caller.ts';
import type { Execution } from './execution.ts';

export const namedTo = (agent: Agent, { toolbox, lease }: Execution): Named =>
  new Named([...toolbox.named, ...agent.hosts], namedInWords(lease.run, agent));

/** What a built-in tool is told of the run that calls it. */
export function callerOf(call: CallState, agent: Agent, execution: Execution): Caller {
  const { lease, signal } = execution;
  return {
    agent,
    isNamed: (url) => namedTo(agent, execution).hasHost(url.href),
    mayRedirect: (from, to) =>
      call.decided?.decision === 'approved' ||
      mayRedirect({ from, to }, lease.run, namedTo(agent, execution)),
    research: async (questions) => {
      if (!execution.research) throw new Forbidden('a researcher cannot start researchers');
      return execution.research({ call, questions, signal });
    },
  };
}
