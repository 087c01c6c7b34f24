import { systemPrompt } from '../src/context/prefix.ts';
import { toolsOn } from '../src/governance/policy.ts';
import { redactWithin } from '../src/security/redact.ts';
import { type Verdict, verdictOf, verdictOnClaim } from './endings.ts';
import type { RunScope } from './scope.ts';

/** Readies a run that was just claimed, new or resumed. Gives a verdict if it may not go on. */
export async function prepare({ lease, toolbox, clock }: RunScope): Promise<Verdict | undefined> {
  const verdict = verdictOf(lease.run) ?? verdictOnClaim(lease, clock());
  if (verdict) return verdict;

  const { admitted, prepared } = lease.run;
  const agent = toolbox.findAgent(admitted.agent);
  if (typeof agent === 'string') return { outcome: 'failed', reason: 'agent_unavailable', detail: agent };
  if (prepared) return undefined;

  await lease.append({
    type: 'prepared',
    system: toolbox.redact(systemPrompt(agent.instructions, admitted.route)),
    tools: toolsOn(admitted.route, agent, toolbox.tools).map(({ name, description, input }) => ({
      name,
      description: toolbox.redact(description),
      input: redactWithin(input.schema, toolbox.redact),
    })),
    models: agent.models,
    limits: agent.limits,
    timezone: agent.timezone,
  });
  return undefined;
}
