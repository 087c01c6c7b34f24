/** What `approve` and `deny` share. With no hub or worker about, they take the run on themselves, to its end or its next wait. */
import { whyRevoked } from '../../src/governance/revocations.ts';
import { RESTORED } from '../../src/journal/approval.ts';
import type { Answer, Decided } from '../../src/journal/decisions.ts';
import { fold } from '../../src/journal/fold.ts';
import { members } from '../../src/store/presence.ts';
import { shortId } from '../../src/system/text.ts';
import { whyHeld } from '../../supervisors/holds.ts';
import { answerApproval } from '../operations/approvals.ts';
import type { Invocation } from './invocation.ts';
import { colours, printable } from './output/terminal.ts';
import { summaryLine } from './output/trace-text.ts';
import { despiteBadSettings } from './with-store.ts';
import { type Waiter, withWorker } from './with-worker.ts';

export function answerAndSee(
  { place, json, print }: Invocation,
  prefix: string,
  decision: Answer['decision'],
): Promise<void> {
  const tell = (text: string): void => {
    if (!json) process.stderr.write(`${text}\n`);
  };
  const answer = async (desk: Parameters<typeof answerApproval>[0]): Promise<Decided> => {
    const decided = await answerApproval(desk, prefix, { decision, by: 'command' });
    const { id, runId, agent, tool } = decided;
    const revoked = await whyRevoked(desk.redis, tool, agent);
    print({ id, runId, agent, tool, decision }, () => {
      if (decision === 'denied') return `Denied: ${agent} is told that you said no to ${tool}.`;
      return revoked
        ? `Approved, but the call will be denied: ${revoked}.`
        : `Approved: ${agent} may make this call of ${tool}.`;
    });
    return decided;
  };
  return withWorker(place, async (waiter) => tell(await seeOn(waiter, await answer(waiter.fleet))), {
    mustWork: false,
  }).catch(despiteBadSettings(place, ({ redis }) => answer({ redis, setup: place })));
}

/** Gives what became of the run, or where it goes on. */
async function seeOn({ fleet, stop, standBy, isCopy }: Waiter, { runId, agent }: Decided): Promise<string> {
  const { redis, history, setup } = fleet;
  const see = `\`arnes trace ${shortId(runId)}\``;
  const { admitted, warnings } = fold(runId, await history.journal(runId));
  const passesHolds = admitted.route === 'interactive' && !warnings.includes(RESTORED);
  const held = await whyHeld(redis, agent, setup.clock());
  if (held && held.reason !== 'breaker' && !passesHolds) return `The run waits, as ${held.detail}.`;
  if ((await members(redis)).some(({ copy }) => isCopy || !copy)) return `See ${see}.`;
  if (setup.unset.length > 0 || isCopy) return 'The run goes on at the next `arnes start`.';

  standBy();
  const waits = new AbortController();
  const run = await history.follow(runId, AbortSignal.any([stop, waits.signal]), (journal) => {
    if (fold(runId, journal).waiting) waits.abort();
  });
  const output = run.output ? `\n${printable(run.output)}\n\n` : '';
  return run.outcome
    ? output + summaryLine(run, colours(process.stderr))
    : `The run has not ended; see \`arnes approvals\` and ${see}.`;
}
