import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Redact } from '../../../src/security/redact.ts';
import { UsageError } from '../../../src/system/errors.ts';
import {
  addFact,
  confirmProposal,
  type Desk,
  editFact,
  forgetEntries,
  type Kept,
  LIFE_HINT,
  type Life,
  type Listed,
  listMemory,
  parseLife,
} from '../../operations/memory.ts';
import { invocation, textOrStdin } from '../invocation.ts';
import { forgottenText, keptText, memoryText, proposalsText } from '../output/memory-text.ts';
import { withStore } from '../with-store.ts';

const BY = 'cli';

function life(text: string): Life {
  const parsed = parseLife(text);
  if (parsed === undefined) throw new InvalidArgumentError(`Expected ${LIFE_HINT}.`);
  return parsed;
}

const expires = (): Option =>
  new Option('--expires <duration>', 'how long it holds, such as 90d, or never').argParser(life);

/** A text is checked against the home's secrets, so these commands load its settings. */
async function write(
  command: Command,
  change: (desk: Desk, redact: Redact) => Promise<Kept | { forgotten: Listed[] }>,
): Promise<void> {
  const { place, print } = invocation(command);
  const { withFleet } = await import('../with-fleet.ts');
  await withFleet(place, async ({ redis, setup }) => {
    const done = await change({ redis, clock: place.clock, by: BY }, setup.redact);
    print(done, () => ('forgotten' in done ? forgottenText(done.forgotten) : keptText(done)));
  });
}

export function define(command: Command): void {
  command.description('list what agents remember about you, or change it');

  command
    .command('list', { isDefault: true })
    .description('list the facts, oldest first (the default); or --proposals')
    .allowExcessArguments()
    .option('--proposals', 'list what waits for your confirmation instead')
    .action(({ proposals: wantsProposals }: { proposals?: boolean }, { args: [unknown] }: Command) => {
      if (unknown !== undefined)
        throw new UsageError(
          `\`arnes memory\` takes list, add, edit, forget or confirm, and not "${unknown}".`,
        );
      const { place, print } = invocation(command);
      return withStore(place, async ({ redis, timezone }) => {
        const all = await listMemory({ redis, clock: place.clock, by: BY });
        if (wantsProposals) print(all.proposals, () => proposalsText(all, timezone));
        else print(all.facts, () => memoryText(all, timezone));
      });
    });

  command
    .command('add')
    .description('add a fact, in place of any that it contradicts')
    .argument('<text...>')
    .addOption(expires())
    .action(async (words: string[], options: { expires?: Life }) => {
      const text = await textOrStdin(words.join(' '));
      await write(command, (desk, redact) => addFact(desk, { text, life: options.expires }, redact));
    });

  command
    .command('edit')
    .description("change a fact's text or its expiry")
    .argument('<id>')
    .argument('[text...]')
    .addOption(expires())
    .action(async (id: string, words: string[], options: { expires?: Life }) => {
      const text = words.length > 0 ? await textOrStdin(words.join(' ')) : undefined;
      await write(command, (desk, redact) => editFact(desk, { id, text, life: options.expires }, redact));
    });

  command
    .command('forget')
    .description('forget facts, or reject proposals')
    .argument('[ids...]')
    .option('--proposals', 'reject every proposal')
    .option('--all', 'forget every fact and proposal')
    .action((ids: string[], { all, proposals }: { all?: boolean; proposals?: boolean }) => {
      if ([ids.length > 0, all, proposals].filter(Boolean).length !== 1)
        throw new UsageError('Give either ids, or --proposals, or --all.');
      const { place, print } = invocation(command);
      return withStore(place, async ({ redis }) => {
        const which = all ? 'all' : proposals ? 'proposals' : ids;
        const forgotten = await forgetEntries({ redis, clock: place.clock, by: BY }, which);
        print({ forgotten }, () => forgottenText(forgotten));
      });
    });

  command
    .command('confirm')
    .description('accept a proposal')
    .argument('<id>')
    .addOption(expires())
    .action((id: string, options: { expires?: Life }) =>
      write(command, (desk, redact) => confirmProposal(desk, { id, life: options.expires }, redact)),
    );
}
