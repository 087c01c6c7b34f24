/** The `research` tool: each question goes to a child actor of the run's own machine, with a journal of its own. */
import { z } from 'zod';
import type { Agent } from '../src/config/agent.ts';
import type { Execution } from '../src/executor/execution.ts';
import { RESEARCH, researcherOf } from '../src/governance/researcher.ts';
import type { Draft } from '../src/journal/events.ts';
import { Lease } from '../src/journal/lease.ts';
import type { RunState } from '../src/journal/run-state.ts';
import { heritageOf } from '../src/security/hand-on.ts';
import { namedInWords } from '../src/security/named.ts';
import { sha256 } from '../src/system/digest.ts';
import { controllerUnder } from '../src/system/timing.ts';
import { defineBuiltIn } from '../src/tools/built-in.ts';
import { Unfinished } from '../src/tools/caller.ts';
import { toolError } from '../src/tools/tool.ts';
import { findingsOf } from './findings.ts';
import { Purse } from './purse.ts';
import { endActorSpan, researcherSpan, withWords } from './run-spans.ts';
import type { RunScope } from './scope.ts';
import { timeLeftMs } from './waits.ts';
import { recordResearched } from './wrap-up.ts';

const MOST = { questions: 8, questionChars: 4000, perRun: 64, steps: 40 };

/** Of the time that the call has. What is left lets a researcher that is out of time sum up. */
const TIME_SHARE = 0.7;

export const research = defineBuiltIn({
  name: RESEARCH,
  description:
    'Research a subject in depth, or compare options: give questions to researchers, who work side by side on the web and return findings with sources. Each sees only its own question, so put into it all that it needs. They can NOT write, or read mail, files or this conversation.',
  input: z.object({
    questions: z.array(z.string().trim().min(1).max(MOST.questionChars)).min(1).max(MOST.questions),
  }),
  risk: 'green',
  timeout: '20m',
  publishable: true,
  dependency: (_args, agent) => agent,
  run: ({ questions }, _context, caller) => caller.research(questions),
});

/** Runs a child actor until it has ended or let go. */
export type Spawn = (child: RunScope) => Promise<void>;

export function researchFor(parent: RunScope, spawn: Spawn): Execution['research'] {
  const { lease, toolbox } = parent;
  if (lease.run.admitted.parent) return undefined;
  let current: { step: number; purse: Purse } | undefined;

  return async ({ call, questions, signal, span }) => {
    const { runId, admitted, researchers, steps } = lease.run;
    const agent = toolbox.findAgent(admitted.agent);
    if (typeof agent === 'string') throw toolError('failed', agent);
    const ids = questions.map((_, index) => sha256(`${runId} ${call.id} ${index}`).slice(0, 16));
    if (new Set([...researchers.keys(), ...ids]).size > MOST.perRun)
      throw toolError(
        'invalid',
        `A run may have ${MOST.perRun} researchers, and this one has had ${researchers.size}.`,
      );
    if (!ids.every((id) => researchers.has(id)))
      await lease.append({ type: 'delegated', callId: call.id, researchers: ids });

    // The calls of one step run side by side, so they share a purse.
    if (current?.step !== steps.length) current = { step: steps.length, purse: new Purse(lease) };
    const { purse } = current;
    const named = namedInWords(lease.run, agent).map(toolbox.redact);
    const claimed = await Promise.all(
      ids.map((id, index) =>
        lease.claimResearcher(id, admissionOf(questions[index] ?? '', lease.run, named)),
      ),
    );
    for (const child of claimed) if (child instanceof Lease) purse.join(child);
    const runs = await Promise.all(
      claimed.map(async (child) => {
        const run =
          child instanceof Lease ? await work(child, { ...parent, signal, span, purse }, spawn) : child;
        if (run) await recordResearched(lease, run);
        return run;
      }),
    );
    const ended = runs.filter((run): run is RunState => run?.ended !== undefined);
    if (ended.length < runs.length) throw new Unfinished();
    return findingsOf(ended);
  };
}

/** The question is a model's writing, so it has its run's labels and names no host. */
const admissionOf = (question: string, parent: RunState, named: string[]): Draft<'admitted'> => ({
  type: 'admitted',
  agent: parent.admitted.agent,
  route: parent.admitted.route,
  dueAt: parent.admitted.dueAt,
  task: question,
  heritage: heritageOf(question, parent),
  parent: { runId: parent.runId, named },
});

async function work(lease: Lease, parent: RunScope, spawn: Spawn): Promise<RunState> {
  const { runId, admitted } = lease.run;
  const { toolbox } = parent;
  const callMs = toolbox.tools.get(RESEARCH)?.timeoutMs ?? 0;
  const timeoutMs = Math.ceil(Math.min(callMs, timeLeftMs(parent.lease.run) ?? callMs) * TIME_SHARE);
  const findAgent = (name: string): Agent | string => {
    const agent = toolbox.findAgent(name);
    if (typeof agent === 'string') return agent;
    const limits = {
      ...agent.limits,
      usd: parent.purse?.limitUsd ?? 0,
      steps: Math.min(MOST.steps, agent.limits.steps),
      timeoutMs,
    };
    return { ...researcherOf(agent, toolbox.tools), limits };
  };
  const control = controllerUnder(parent.signal);
  const span = researcherSpan(parent.span, admitted.agent, runId);
  await spawn({
    ...parent,
    lease,
    toolbox: { ...toolbox, findAgent },
    signal: control.signal,
    abort: (reason) => control.abort(reason),
    span,
    log: parent.log.child({ researcher: runId }),
  });
  endActorSpan(withWords(span, lease.run), lease.run);
  return lease.run;
}
