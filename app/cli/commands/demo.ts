import { type Command, InvalidArgumentError, Option } from 'commander';
import { DURATION_HINT, formatDuration, HOUR, parseDuration, SECOND } from '../../../src/config/duration.ts';
import { OUTCOMES } from '../../../src/config/words.ts';
import { count } from '../../../src/system/text.ts';
import { type DemoOptions, type DemoResult, runDemo } from '../../demo/demo.ts';
import { invocation } from '../invocation.ts';
import { demoBoard } from '../output/demo-board.ts';
import { type Colours, colours, toned, widthOf, writeOut } from '../output/terminal.ts';
import { traceText } from '../output/trace-text.ts';
import { stopSignals } from '../signals.ts';

function length(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined || ms > HOUR) throw new InvalidArgumentError(`It is at most 1h; ${DURATION_HINT}.`);
  return ms;
}

export function define(command: Command): void {
  command
    .description('run 58 agents on a scripted model, in a scratch home')
    .addOption(new Option('--for <duration>', 'how long').argParser(length).default(30 * SECOND, '30s'))
    .action(async (options: { for: number }) => {
      const { place, json, print } = invocation(command);
      const c = colours(process.stdout);
      const onStart: DemoOptions['onStart'] = ({ home, agents, loginUrl }) => {
        const link = `The dashboard: ${loginUrl}`;
        const lines = [
          c.bold(`Arnés demo: ${agents} agents for ${formatDuration(options.for)}.`),
          'The queue, the actors, the tools and the journal are real.',
          'The model is scripted: no key is used, its prices are make-believe, and nothing is spent.',
          c.bold(link),
          c.dim('It ends with the demo. For more time to look round: --for 10m'),
          c.dim(`Meanwhile, in another terminal: arnes status --home ${home}`),
        ];
        if (json) process.stderr.write(`${link}\n`);
        else writeOut(`${lines.join('\n')}\n\n`);
      };
      const onView = json ? undefined : demoBoard(process.stdout);
      const result = await runDemo(place, {
        forMs: options.for,
        signal: stopSignals().stop,
        onStart,
        onView,
      });
      print(result.summary, () => resultText(result, c));
    });
}

function resultText({ summary, example, timezone }: DemoResult, c: Colours): string {
  const outcomes = OUTCOMES.flatMap((outcome) => {
    const runs = summary.outcomes[outcome];
    return runs ? toned(c, outcome, `${runs} ${outcome}`) : [];
  });
  const trace = example && [
    '\nSome agents are scripted to go wrong. Here the model claimed success, and `arnes trace` shows what happened:\n',
    traceText(example, timezone, { c, width: widthOf(process.stdout) }),
  ];
  return [
    ...(trace ?? []),
    `\n${summary.agentsRun} of ${summary.agents} agents ran, on a scripted model.`,
    `${count(summary.runs, 'run')} (${outcomes.join(', ')}), ${count(summary.steps, 'step')}.`,
    'For a fleet of your own: arnes init',
  ].join('\n');
}
