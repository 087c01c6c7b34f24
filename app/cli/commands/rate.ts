import type { Command } from 'commander';
import { SCALE } from '../../../src/journal/scores.ts';
import { shortId } from '../../../src/system/text.ts';
import { rateRun } from '../../operations/rate.ts';
import { invocation, wholeNumber } from '../invocation.ts';
import { withFleet } from '../with-fleet.ts';

export function define(command: Command): void {
  command
    .description('give a run your own score, which `compare` counts')
    .argument('<run>', 'its id, or the start of it')
    .argument('<score>', `from ${SCALE.worst} (bad) to ${SCALE.best} (good)`, wholeNumber(SCALE.best))
    .argument('[why]', 'a note, which `trace` shows')
    .action((prefix: string, score: number, why?: string) => {
      const { place, print } = invocation(command);
      return withFleet(place, async (fleet) => {
        const rated = await rateRun(fleet, prefix, { score, why });
        print(rated, () => `Run ${shortId(rated.runId)} is rated ${score} of ${SCALE.best}.`);
      });
    });
}
