import { isDeepStrictEqual } from 'node:util';
import type { Agent } from '../config/agent.ts';
import type { CallState } from '../journal/run-state.ts';
import { mayRedirect, strangersOf } from '../security/leaks.ts';
import { Named, namedInWords } from '../security/named.ts';
import { type Appraisal, type Caller, Forbidden } from '../tools/caller.ts';
import type { Execution, Toolbox } from './execution.ts';

export const namedTo = (agent: Agent, { toolbox, lease }: Execution): Named =>
  new Named([...toolbox.named, ...agent.hosts], namedInWords(lease.run, agent));

/** As they are recorded and shown. */
export const factsOf = ({ facts }: Appraisal, { redact }: Toolbox): Appraisal['facts'] =>
  facts &&
  Object.fromEntries(Object.entries(facts).map(([name, text]) => [name, redact(text).toWellFormed()]));

/** What a built-in tool is told of the run that calls it. */
export function callerOf(call: CallState, agent: Agent, execution: Execution): Caller {
  const { lease, signal, toolbox } = execution;
  return {
    agent,
    run: lease.run,
    redis: toolbox.redis,
    isNamed: (url) => namedTo(agent, execution).hasHost(url.href),
    mayRedirect: (from, to) =>
      call.decided?.decision === 'approved' ||
      mayRedirect({ from, to }, lease.run, namedTo(agent, execution)),
    recheck(appraisal) {
      const { risk, reach, destinations } = appraisal;
      const leaks =
        reach === 'outside' &&
        destinations &&
        strangersOf({ destinations }, lease.run, namedTo(agent, execution));
      const needsApproval = risk === 'red' || reach === 'public' || leaks;
      const isApproved =
        call.decided?.decision === 'approved' &&
        isDeepStrictEqual(call.asked?.facts, factsOf(appraisal, toolbox));
      if (needsApproval && !isApproved)
        throw new Forbidden(
          'what this call acts on has just changed, so nothing was written. Read it again first',
        );
    },
    research: async (questions) => {
      if (!execution.research) throw new Forbidden('a researcher cannot start researchers');
      return execution.research({ call, questions, signal, span: execution.span });
    },
  };
}
