import { count, oneLine } from '../../../src/system/text.ts';
import type { ImportReport } from '../../import/import.ts';
import type { Note } from '../../import/plan/desk.ts';
import { type JobReport, VERDICTS } from '../../import/plan/jobs.ts';
import { type Colours, paragraphs, printable } from './terminal.ts';

const TONES = { exact: 'green', approximated: 'yellow', unsupported: 'red' } as const;

const line = (text: string): string => printable(text.replace(/\s+/g, ' '));

export function importText(report: ImportReport, c: Colours): string {
  const { jobs, notes, dryRun, source, home } = report;
  const shown = new Set<string>();
  /** Lines for the settings are shared by many jobs, and are printed once. */
  const noteLines = ({ why, add }: Note): string[] => [
    `  - ${line(why)}${add.length > 0 ? ':' : ''}`,
    ...add.flatMap(({ file, lines }) => {
      if (shown.has(file + lines)) return c.dim(`      # ${file}: as above`);
      shown.add(file + lines);
      return [
        c.dim(`      # ${file}`),
        ...printable(lines)
          .split('\n')
          .map((one) => c.cyan(`      ${one}`)),
      ];
    }),
  ];
  const jobLines = (job: JobReport): string[] => [
    heading(job, c),
    ...job.reasons.flatMap(noteLines),
    ...job.remarks.map((remark) => c.dim(`  - ${line(remark)}`)),
  ];
  const groups = VERDICTS.map((verdict) => jobs.filter(({ status }) => status === verdict));
  const tally = VERDICTS.map((verdict, index) => c[TONES[verdict]](`${groups[index]?.length} ${verdict}`));
  return paragraphs([
    [printable(`${source} → ${home}`)],
    ...groups.map((group) => group.flatMap(jobLines)),
    notes.length > 0 ? [c.bold('Also'), ...notes.flatMap(noteLines)] : [],
    [`${count(jobs.length, 'job')}: ${tally.join(', ')}.`, addedLine(report)],
    dryRun ? ['This was a dry run: nothing was written.'] : nextSteps(jobs),
  ]);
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
