/** A trace for people. `run` shows the same lines as they happen. */

import { formatDuration } from '../../../src/config/duration.ts';
import { isRoutine } from '../../../src/journal/routine.ts';
import type { Run } from '../../../src/journal/run.ts';
import type { Trace, TracedCall, TracedEvent, TracedStep } from '../../../src/journal/trace.ts';
import { localTime } from '../../../src/system/clock.ts';
import { count, grouped, shortId, usd } from '../../../src/system/text.ts';
import { noteOfDropped } from '../../../src/tools/dropped.ts';
import { type Colours, cell, paragraphs, printable, toned } from './terminal.ts';

export interface Look {
  c: Colours;
  width: number;
  /** Arguments and results in whole, instead of one line each. */
  full?: boolean;
}

const INDENT = '     ';
const LONG_RESULT_CHARS = 10_000;

const fit = (text: string, used: number, { width, full }: Look): string =>
  full ? printable(text.trim()).replaceAll('\n', `\n${INDENT}  `) : cell(text, Math.max(20, width - used));

const percent = (share: number): string => `${Math.round(share * 100)}%`;

export function stepLines(step: TracedStep, index: number, look: Look): string[] {
  const { c } = look;
  const about = step.tokensEstimated ? '~' : '';
  const cached =
    step.tokensCached > 0 ? ` (${grouped(step.tokensCached)} cached, ${percent(step.cacheShare)})` : '';
  const tokens = `${about}${grouped(step.tokensIn)} in${cached}, ${about}${grouped(step.tokensOut)} out`;
  const reason =
    step.calls.length === 0 ? 'Answered.' : look.full && step.reasonBy === 'model' ? step.text : step.reason;
  return [
    `${c.bold(String(index + 1).padStart(3))}  ${fit(reason, INDENT.length, look)}`,
    INDENT +
      c.dim([printable(step.model), tokens, usd(step.costUsd), formatDuration(step.latencyMs)].join(' · ')),
  ];
}

function sectionLines({ sections }: TracedStep, { c }: Look): string[] {
  const parts = Object.entries(sections).map(([name, tokens]) => `${name} ${grouped(tokens)}`);
  return parts.length > 0 ? [INDENT + c.dim(parts.join(' + '))] : [];
}

export function callLines(
  { tool, args, risk, ok, fault, result, latencyMs, attempts }: TracedCall,
  look: Look,
): string[] {
  const { c } = look;
  const mark = ok === null ? c.cyan('…') : ok ? c.green('✓') : c.red('✗');
  const name = cell(tool, 64);
  const isLong = result !== null && result.length >= LONG_RESULT_CHARS;
  const notes = [
    risk && risk !== 'green' && toned(c, risk),
    fault && c.red(fault),
    attempts !== null && attempts > 1 && c.yellow(`${attempts} attempts`),
    latencyMs !== null && c.dim(formatDuration(latencyMs)),
    isLong && c.dim(count(result.length, 'character')),
    isLong && noteOfDropped(result) && c.yellow('middle dropped'),
  ];
  const given = typeof args === 'string' ? args : JSON.stringify(args);
  const head = [mark, c.bold(name), given !== '{}' && fit(given, name.length + 36, look), ...notes]
    .filter(Boolean)
    .join(' ');
  return [
    INDENT + head,
    ...(result?.trim() ? [`${INDENT}  ${c.dim(fit(result, INDENT.length + 2, look))}`] : []),
  ];
}

/** The events that explain something. The heading and the summary cover the others. */
export const isNotable = ({ type }: TracedEvent): boolean => !['admitted', 'started', 'ended'].includes(type);

export function eventLine(event: TracedEvent, look: Look): string {
  const { c } = look;
  const label = `${event.type.replace('_', ' ')}:`;
  return isRoutine(event)
    ? c.dim(`  ·  ${label} ${fit(event.detail, INDENT.length + label.length + 1, look)}`)
    : `  ${c.yellow('!')}  ${c.yellow(label)} ${printable(event.detail)}`;
}

export function summaryLine(run: Run, c: Colours): string {
  const took =
    run.startedAt &&
    run.endedAt &&
    formatDuration(Math.max(0, Date.parse(run.endedAt) - Date.parse(run.startedAt)));
  const why = run.outcome && run.outcome !== 'done' ? ` (${run.reason})` : '';
  const figures = [count(run.steps, 'step'), usd(run.costUsd), took, `run ${shortId(run.runId)}`].filter(
    Boolean,
  );
  return `${c.bold(toned(c, run.outcome ?? run.state))}${why} ${c.dim(`· ${figures.join(' · ')}`)}`;
}

export function traceText(
  { run, parent, task, data, cacheShare, steps, events, scores }: Trace,
  timezone: string,
  look: Look,
): string {
  const { c } = look;
  const when = (instant: string): string => localTime(Date.parse(instant), timezone);
  const eventsAfter = (step: number): string[] =>
    events.filter((event) => event.step === step && isNotable(event)).map((event) => eventLine(event, look));
  const heading = [
    parent ? `researcher of run ${shortId(parent)}` : run.route,
    ...(run.thread ? [`thread ${printable(run.thread)}`] : []),
    run.dueAt ? `due ${when(run.dueAt)}` : when(run.admittedAt),
    ...(run.version ? [`version ${run.version}`] : []),
    run.runId,
  ];
  const story = [
    ...eventsAfter(0),
    ...steps.flatMap((step, index) => [
      ...stepLines(step, index, look),
      ...sectionLines(step, look),
      ...step.calls.flatMap((call) => callLines(call, look)),
      ...eventsAfter(index + 1),
    ]),
  ];
  const sections = [
    [
      `${c.bold(run.agent)} ${c.dim(`· ${heading.join(' · ')}`)}`,
      `${c.dim('task')} ${fit(task, INDENT.length, look)}`,
      ...(data ? [`${c.dim('data')} ${fit(data, INDENT.length, look)}`] : []),
    ],
    story,
    [printable(run.output || run.detail || '')].filter(Boolean),
    [summaryLine(run, c) + (cacheShare > 0 ? c.dim(` · ${percent(cacheShare)} of the input cached`) : '')],
    scores.map(({ by, score, why }) => `${c.dim(by)} ${score}/5 ${fit(why, 10, look)}`.trimEnd()),
  ];
  return paragraphs(sections);
}
