import { count, oneLine } from '../../../src/system/text.ts';
import type { ImportReport } from '../../import/import.ts';
import type { Addition, Note } from '../../import/plan/desk.ts';
import { type JobReport, VERDICTS } from '../../import/plan/jobs.ts';
import { type Colours, paragraphs, printable } from './terminal.ts';

const TONES = { exact: 'green', approximated: 'yellow', unsupported: 'red' } as const;

const HOW_TO_ADD =
  'Merge the lines to add into their file: a key that is there already gains them, and is not written twice.';

const line = (text: string): string => printable(text.replace(/\s+/g, ' '));

export function importText(report: ImportReport, c: Colours): string {
  const { jobs, notes, dryRun, source, home } = report;
  const noteLines = notePrinter(c);
  const jobLines = (job: JobReport): string[] => [
    heading(job, c),
    ...job.reasons.flatMap(noteLines),
    ...job.remarks.map((remark) => c.dim(`  - ${line(remark)}`)),
  ];
  const groups = VERDICTS.map((verdict) => jobs.filter(({ status }) => status === verdict));
  const tally = VERDICTS.map((verdict, index) => c[TONES[verdict]](`${groups[index]?.length} ${verdict}`));
  const hasLines = [...notes, ...jobs.flatMap(({ reasons }) => reasons)].some(({ add }) => add.length > 0);
  return paragraphs([
    [printable(`${source} → ${home}`), ...(hasLines ? [HOW_TO_ADD] : [])],
    ...groups.map((group) => group.flatMap(jobLines)),
    notes.length > 0 ? [c.bold('Also'), ...notes.flatMap(noteLines)] : [],
    [`${count(jobs.length, 'job')}: ${tally.join(', ')}.`, addedLine(report)],
    dryRun ? ['This was a dry run: nothing was written.'] : nextSteps(jobs),
    report.needsRestart
      ? [c.yellow('Restart the hub first: it lacks the new settings, so the new agents may not run.')]
      : [],
  ]);
}

/** Many jobs have the same reason and the same lines for the settings. Those are given in full once. */
function notePrinter(c: Colours): (note: Note) => string[] {
  const shown = new Set<string>();
  const block = ({ file, lines }: Addition): string[] => [
    c.dim(`      # ${file}`),
    ...printable(lines)
      .split('\n')
      .map((one) => c.cyan(`      ${one}`)),
  ];
  const inline = ({ file, lines }: Addition): string =>
    `      ${c.cyan(printable(lines))}   ${c.dim(`# ${file}`)}`;
  return ({ why, add }) => {
    const fresh = add.filter(({ file, lines }) => !shown.has(file + lines));
    const words = shown.has(why) && add.length > 0 ? why.replace(/(, (and|so|with|which)|;) .*/s, '') : why;
    const shared = add.filter((one) => !fresh.includes(one)).map(({ file }) => ` (${file}: as above)`);
    for (const key of [why, ...add.map(({ file, lines }) => file + lines)]) shown.add(key);
    return [
      `  - ${line(words)}${shared.join('')}${fresh.length > 0 ? ':' : ''}`,
      ...(fresh.some(({ lines }) => lines.includes('\n')) ? fresh.flatMap(block) : fresh.map(inline)),
    ];
  };
}

function heading(
  { id, name, profile, status, agent, file, enabled, schedule }: JobReport,
  c: Colours,
): string {
  const was = oneLine(name ?? id ?? 'a job with no name', 60);
  const details = [
    agent !== null && agent !== was && `was "${was}"`,
    agent === null && name !== null && id !== null && `id ${oneLine(id, 40)}`,
    profile && `profile ${profile}`,
    schedule,
    !enabled && 'was switched off',
    file === 'kept' && 'already here',
    file === 'differs' && 'already here, and left as it is: it or the job has changed since',
  ];
  const rest = details.flatMap((one) => (one ? `· ${line(one)}` : [])).join(' ');
  return `${c[TONES[status]](status.padEnd(12))} ${c.bold(line(agent ?? was))} ${c.dim(rest)}`.trimEnd();
}

function addedLine({ added, dryRun }: ImportReport): string {
  const under = (prefix: string, all: string[]): number => all.filter((one) => one.startsWith(prefix)).length;
  const numbers = {
    agent: added.agents.length,
    model: under('models.', added.settings),
    'MCP server': under('mcpServers.', added.settings),
    skill: added.skills.length,
    script: under('scripts/', added.files),
    persona: under('personas/', added.files),
    fact: added.facts,
    'last output': added.outputs,
    secret: added.secrets.length,
  };
  const parts = Object.entries(numbers).flatMap(([noun, number]) => (number > 0 ? count(number, noun) : []));
  return parts.length > 0
    ? `${dryRun ? 'Would add' : 'Added'} ${parts.join(', ')}.`
    : 'There is nothing new to add.';
}

function nextSteps(jobs: JobReport[]): string[] {
  const fresh = jobs.filter(({ file }) => file === 'new');
  const ready = fresh.flatMap(({ status, enabled, agent }) =>
    status === 'exact' && enabled ? (agent ?? []) : [],
  );
  if (fresh.length === 0) return [];
  return [
    'The new agents are paused. Switch each job off where it ran before you resume it here.',
    '  arnes check',
    '  arnes trigger AGENT   # one run, now',
    '  arnes resume AGENT',
    ...(ready.length > 1
      ? [
          'To resume all that are exact and were switched on:',
          `  for agent in ${ready.join(' ')}; do arnes resume "$agent"; done`,
        ]
      : []),
  ];
}
