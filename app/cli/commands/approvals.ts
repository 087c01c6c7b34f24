import type { Command } from 'commander';
import { pendingApprovals } from '../../../src/journal/decisions.ts';
import { approvalText, howToAnswer } from '../../../supervisors/alerts/approval-text.ts';
import { phrasesFor } from '../../../supervisors/alerts/phrases.ts';
import { invocation } from '../invocation.ts';
import { withStore } from '../with-store.ts';

export function define(command: Command): void {
  command.description('show the red calls that wait for your decision').action(() => {
    const { place, print } = invocation(command);
    return withStore(place, async ({ redis, language }) => {
      const [say, now] = [phrasesFor(language, place.env), place.clock()];
      const approvals = await pendingApprovals(redis, now);
      const texts = () => approvals.map((one) => `${approvalText(one, say, now)}\n${howToAnswer(one, say)}`);
      print(approvals, () => texts().join('\n\n') || say.noApprovals);
    });
  });
}
