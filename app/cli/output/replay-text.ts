/** A replay for people: the steps as far as both runs agree, and then each run's own. */
import { count, shortId, usd } from '../../../src/system/text.ts';
import type { Replay, ShownCall, Side } from '../../rehearsal/replay.ts';
import { cell, paragraphs, printable, table, toned } from './terminal.ts';
import type { Look } from './trace-text.ts';

export function replayText(replay: Replay, look: Look): string {
  const { runId, agent, changed, recorded, replayed, departure, unrecorded, fellBack, trouble } = replay;
  const { c } = look;
  const shared = departure ? departure.step - 1 : replayed.steps.length;
  const since =
    changed && (changed.length > 0 ? `changed since: ${changed.join(', ')}` : 'the agent is unchanged');
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [c.dim(title), ...lines] : [];
  const answer = (title: string, side: Side): string[] =>
    section(title, side.answer ? [printable(side.answer)] : []);
  return paragraphs([
    [[`Replay of ${c.bold(shortId(runId))}`, agent, since].filter(Boolean).join(' · ')],
    section('In both', stepLines(replayed, [0, shared], look)),
    [
      departure
        ? c.yellow(`It departs at step ${departure.step}: ${cell(departure.detail, 600)}`)
        : c.green('It makes the same calls.'),
    ],
    section('The recorded run went on', stepLines(recorded, [shared], look)),
    section('The replay goes on', stepLines(replayed, [shared], look)),
    ...(recorded.answer === replayed.answer
      ? [answer('The answer of both', replayed)]
      : [answer('The recorded answer', recorded), answer("The replay's answer", replayed)]),
    [sideBySide(replay, look)],
    unrecorded > 0
      ? [
          c.yellow(
            `The record has no result for ${count(unrecorded, 'call')}, and the model was told so. What follows such a call is not what a real run would do.`,
          ),
        ]
      : [],
    fellBack
      ? [
          c.yellow(
            `The replay fell back from the agent's first model, and was answered by ${replayed.models.join(', ')}.`,
          ),
        ]
      : [],
    trouble === null ? [] : [c.yellow(`This was no fair try of the agent: ${cell(trouble, 600)}`)],
  ]);
}

const stepLines = ({ steps }: Side, [from, to]: [number, number?], look: Look): string[] =>
  steps.slice(from, to).flatMap(({ calls }, index) => {
    const lines = calls.length > 0 ? calls.map((call) => callLine(call, look)) : ['answers'];
    const number = look.c.bold(String(from + index + 1).padStart(3));
    return lines.map((line, at) => `${at === 0 ? number : '   '}  ${line}`);
  });

function callLine(
  { tool, args, fault, decision, from, recordedStep }: ShownCall,
  { c, width }: Look,
): string {
  const origins = {
    record: c.dim(`from recorded step ${recordedStep}`),
    borrowed: c.yellow(`borrowed from recorded step ${recordedStep}, which had other arguments`),
    nothing: c.yellow('not in the record'),
    harness: c.dim('answered by the harness'),
  };
  const notes = [
    fault && from !== 'nothing' && c.red(fault),
    decision === 'approved' && c.dim('needs approval'),
    from && origins[from],
  ];
  const call = `${cell(tool, 64)} ${cell(JSON.stringify(args), Math.max(30, width - 60))}`;
  return [call, ...notes].filter(Boolean).join(' · ');
}

function sideBySide({ recorded, replayed }: Replay, { c, width }: Look): string {
  const row = (title: string, { outcome, reason, steps, costUsd, version, models }: Side): string[] => [
    title,
    outcome === null
      ? 'unfinished'
      : toned(c, outcome, outcome === 'done' ? outcome : `${outcome} (${reason})`),
    String(steps.length),
    usd(costUsd),
    version ?? '-',
    models.join(', '),
  ];
  const header = ['', 'OUTCOME', 'STEPS', 'COST', 'VERSION', 'MODEL'];
  return table(c, header, [row('recorded', recorded), row('replay', replayed)], width);
}
