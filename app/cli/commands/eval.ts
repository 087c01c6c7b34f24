import { type Command, Option } from 'commander';
import { UsageError } from '../../../src/system/errors.ts';
import { type CaseReport, evaluate } from '../../rehearsal/eval.ts';
import { saveCase } from '../../rehearsal/save-case.ts';
import { invocation, wholeNumber } from '../invocation.ts';
import { caseLines, summaryLines } from '../output/eval-text.ts';
import { colours, paragraphs, printable, writeOut } from '../output/terminal.ts';
import { stopSignals } from '../signals.ts';
import { withFleet } from '../with-fleet.ts';

interface Options {
  case?: string;
  repeat?: number;
  accept?: boolean;
  save?: string;
  name?: string;
}

export function define(command: Command): void {
  command
    .description("run the agents' saved cases on inert tools, and fail if one fails or got worse")
    .argument('[agent]', 'default: each that has cases in evals/')
    .option('--case <name>', 'only this case')
    .option('--repeat <n>', 'try each case this often; it passes if most tries do', wholeNumber(100))
    .option('--accept', 'take the steps of each case that passes as its baseline')
    .addOption(
      new Option('--save <run>', 'add this run to the cases, and run none').conflicts([
        'case',
        'repeat',
        'accept',
      ]),
    )
    .option('--name <name>', 'of the case that --save adds')
    .action((agent: string | undefined, { save, name, ...options }: Options) => {
      const { place, json, print } = invocation(command);
      const c = colours(process.stdout);
      if (name !== undefined && save === undefined)
        throw new UsageError('--name goes with --save; --case runs one case.');
      return withFleet(place, async (fleet) => {
        if (save !== undefined) {
          const saved = await saveCase(fleet, save, { agent, name });
          const next = 'Read it over: it holds what the run read, and expects what the run did.';
          return print(saved, () => printable(`Added "${saved.name}" to ${saved.file}. ${next}`));
        }
        const onCase = (of: string, report: CaseReport): void => {
          if (!json) writeOut(`${caseLines(of, report, c).join('\n')}\n`);
        };
        const report = await evaluate(fleet, { ...options, agent, onCase, signal: stopSignals().stop });
        print(report, () => `\n${paragraphs(report.agents.map((one) => summaryLines(one, c)))}`);
        const statuses = report.agents.flatMap(({ cases }) => cases.map(({ status }) => status));
        process.exitCode = report.ok ? 0 : statuses.includes('failed') || statuses.includes('worse') ? 1 : 3;
      });
    });
}
