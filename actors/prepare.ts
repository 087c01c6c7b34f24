import type { Agent } from '../src/config/agent.ts';
import { checksOn } from '../src/config/checks.ts';
import { layoutOf, SHARES } from '../src/context/layout.ts';
import { chooseFacts } from '../src/context/recall.ts';
import { fitThread } from '../src/context/thread.ts';
import { ownLimitOf } from '../src/context/window.ts';
import { aidSpec } from '../src/executor/aids/aids.ts';
import { type Draft, type Recalled, stamp, type Thread } from '../src/journal/events.ts';
import { apply } from '../src/journal/fold.ts';
import { readThread } from '../src/journal/threads.ts';
import { factsAmong } from '../src/memory/fact.ts';
import { memoryIn } from '../src/memory/store.ts';
import { tokensWithin } from '../src/models/quote.ts';
import { tokensOf } from '../src/models/tokens.ts';
import { errandsFail } from './errand-verdicts.ts';
import { gather } from './gather.ts';
import type { Move } from './next-move.ts';
import { prefixOf } from './prefix-of.ts';
import type { RunScope } from './scope.ts';
import { finalVerdict, verdictOnClaim } from './verdicts.ts';
import { versionOf } from './version.ts';

/** A thread, or gathered data, that the money gate could not reserve for would end each run before its first step. */
const SHARE_OF_USD = 0.4;

/** Readies a run that was just claimed, new or resumed. Calls for its end if it may not go on. */
export async function prepare(scope: RunScope): Promise<Move | undefined> {
  const { lease, clock, signal } = scope;
  if (signal.aborted) return undefined;
  const { run } = lease;
  const verdict = finalVerdict(run) ?? verdictOnClaim(lease, clock());
  if (verdict) return { to: 'end', verdict };
  return run.prepared || run.errands.length === 0 ? getReady(scope) : undefined;
}

/** Records the run's next errand, or what has been gathered; and when nothing of that is left, all that its model needs. */
export async function getReady(scope: RunScope): Promise<Move | undefined> {
  const { lease, toolbox, signal } = scope;
  const { admitted, prepared } = lease.run;
  const named = toolbox.findAgent(admitted.agent);
  if (!prepared && typeof named !== 'string') {
    const verdict = errandsFail(lease.run, named);
    if (verdict) return { to: 'end', verdict };
    const event = await gather(scope, named);
    if (event) {
      await lease.append(event);
      return undefined;
    }
  }

  const servers = typeof named === 'string' ? [] : named.servers;
  const unlisted = servers.length > 0 ? await toolbox.awaitServers?.(servers, signal) : undefined;
  if (signal.aborted) return undefined;
  const agent = toolbox.findAgent(admitted.agent);
  if (typeof agent === 'string')
    return { to: 'end', verdict: { outcome: 'failed', reason: 'agent_unavailable', detail: agent } };
  if (!prepared) await lease.append(await freeze(scope, agent, unlisted));
  return undefined;
}

async function recall(
  { lease, toolbox, redis, clock }: RunScope,
  { instructions }: Agent,
  { thread, tokens }: { thread?: Thread; tokens: number },
): Promise<Recalled[] | undefined> {
  const facts = factsAmong(await memoryIn(redis).read(), clock());
  const chosen = chooseFacts(facts, { task: lease.run.admitted.task, instructions, thread }, tokens);
  // A value may have become a secret after it was remembered.
  const recalled = chosen.map(({ id, text, createdAt }) => ({ id, text: toolbox.redact(text), createdAt }));
  return recalled.length > 0 ? recalled : undefined;
}

async function freeze(scope: RunScope, agent: Agent, unlisted?: string[]): Promise<Draft<'prepared'>> {
  const { lease, toolbox, models, redis } = scope;
  const { route, thread: name, data = '', parent } = lease.run.admitted;
  const chain = agent.models.flatMap((model) => models.get(model) ?? []);
  const thread =
    name === undefined ? undefined : await readThread(redis, { agent: agent.name, thread: name });
  const affordable = chain.map((model) => tokensWithin(agent.limits.usd * SHARE_OF_USD, model));
  const memoryTokens = Math.min(agent.context.memory, Math.max(...chain.map(ownLimitOf)) * SHARES.memory);
  // The size of what is gathered is nobody's choice. A scheduled run has no other data.
  const dataTokens = Math.floor(Math.min(agent.context.data ?? Number.POSITIVE_INFINITY, ...affordable));
  const isTooDear = (lease.run.gathered || route === 'scheduled') && tokensOf(data) > dataTokens;
  const context = isTooDear ? { ...agent.context, data: dataTokens } : agent.context;
  const draft: Draft<'prepared'> = {
    type: 'prepared',
    ...prefixOf({ ...agent, context }, route, { toolbox, chain, unlisted }),
    memory: agent.memory ? await recall(scope, agent, { thread, tokens: memoryTokens }) : undefined,
    thread: thread && fitThread(thread, Math.min(agent.context.thread, ...affordable)),
    models: agent.models,
    limits: agent.limits,
    timezone: agent.timezone,
    version: parent ? undefined : versionOf(agent, toolbox, models),
    verifies: checksOn(route, agent.verify).length > 0 || undefined,
    judged: (agent.judge && scope.random() < agent.judge.share) || undefined,
  };
  if (draft.aids?.length || data === '') return draft;

  // Some models take no tools at all, so an agent that has none is given the pager only if its data must be cut.
  const room = Math.min(...chain.map(ownLimitOf));
  const isCut = layoutOf(apply(lease.run, stamp(draft, 0)), room).data < tokensOf(data);
  return isCut ? { ...draft, aids: [aidSpec('read_more', toolbox.tools)] } : draft;
}
