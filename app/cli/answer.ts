/** What `approve` and `deny` share. With no hub or worker about, they take the run on themselves, to its end or its next wait. */
import type { Answer } from '../../src/journal/decisions.ts';
import { fold } from '../../src/journal/fold.ts';
import { members } from '../../src/store/presence.ts';
import { shortId } from '../../src/system/text.ts';
import { whyHeld } from '../../supervisors/holds.ts';
import { answerApproval } from '../operations/approvals.ts';
import type { Invocation } from './invocation.ts';
import { colours, printable } from './output/terminal.ts';
import { summaryLine } from './output/trace-text.ts';
import { withWorker } from './with-worker.ts';

export const answerAndSee = (
  { place, json, print }: Invocation,
  prefix: string,
  decision: Answer['decision'],
): Promise<void> =>
  withWorker(
    place,
    async ({ fleet, stop, standBy }) => {
      const { id, runId, agent, tool } = await answerApproval(fleet, prefix, { decision, by: 'command' });
      print({ id, runId, agent, tool, decision }, () =>
        decision === 'approved'
          ? `Approved: ${agent} may make this call of ${tool}.`
          : `Denied: ${agent} is told that you said no to ${tool}.`,
      );
      const tell = (text: string): void => {
        if (!json) process.stderr.write(`${text}\n`);
      };
      const see = `\`arnes trace ${shortId(runId)}\``;
      const { route } = await fleet.history.follow(runId, AbortSignal.abort());
      const held = await whyHeld(fleet.redis, agent, place.clock());
      if (held?.reason === 'halted' && route === 'interactive')
        tell('The fleet is halted, so the run will end without making any call.');
      else if (held && held.reason !== 'breaker' && route !== 'interactive')
        return tell(`The run waits, as ${held.detail}.`);
      if ((await members(fleet.redis)).length > 0) return tell(`See ${see}.`);
      if (fleet.setup.unset.length > 0) return tell('The run goes on at the next `arnes start`.');

      standBy();
      const waits = new AbortController();
      const run = await fleet.history.follow(runId, AbortSignal.any([stop, waits.signal]), (journal) => {
        if (fold(runId, journal).waiting) waits.abort();
      });
      if (run.output) tell(`\n${printable(run.output)}\n`);
      tell(
        run.outcome
          ? summaryLine(run, colours(process.stderr))
          : `The run has not ended; see \`arnes approvals\` and ${see}.`,
      );
    },
    { mustWork: false },
  );
