import { systemPrompt } from '../src/context/prefix.ts';
import { toolsOn } from '../src/governance/policy.ts';
import { redactWithin } from '../src/security/redact.ts';
import type { Move } from './next-move.ts';
import type { RunScope } from './scope.ts';
import { finalVerdict, verdictOnClaim } from './verdicts.ts';

/** Readies a run that was just claimed, new or resumed. Calls for its end if it may not go on. */
export async function prepare({ lease, toolbox, clock, signal }: RunScope): Promise<Move | undefined> {
  if (signal.aborted) return undefined;
  const verdict = finalVerdict(lease.run) ?? verdictOnClaim(lease, clock());
  if (verdict) return { to: 'end', verdict };

  const { admitted, prepared } = lease.run;
  const agent = toolbox.findAgent(admitted.agent);
  if (typeof agent === 'string')
    return { to: 'end', verdict: { outcome: 'failed', reason: 'agent_unavailable', detail: agent } };
  if (prepared) return undefined;

  const tools = toolsOn(admitted.route, agent, toolbox.tools);
  await lease.append({
    type: 'prepared',
    system: toolbox.redact(systemPrompt(agent.instructions, admitted.route)),
    tools: tools.map(({ name, description, input }) => ({
      name,
      description: toolbox.redact(description),
      input: redactWithin(input.schema, toolbox.redact),
    })),
    models: agent.models,
    limits: agent.limits,
    timezone: agent.timezone,
    polls: tools.filter(({ poll }) => poll).map(({ name, timeoutMs }) => ({ tool: name, forMs: timeoutMs })),
  });
  return undefined;
}
