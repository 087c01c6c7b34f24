import type { Command } from 'commander';
import { describeProblem } from '../../../src/config/problems.ts';
import { ROUTES } from '../../../src/config/words.ts';
import { count } from '../../../src/system/text.ts';
import { type CheckedAgent, type CheckReport, checkHome } from '../../operations/check.ts';
import { invocation } from '../invocation.ts';
import { type Colours, colours, paragraphs, printable, toned } from '../output/terminal.ts';
import { loadContained } from '../owners-code.ts';

export function define(command: Command): void {
  command.description('validate the home, and show what each agent may do on each route').action(async () => {
    const { place, print } = invocation(command);
    const report = await checkHome(place, loadContained);
    print(report, () => reportText(report, colours(process.stdout)));
    process.exitCode = report.ok ? 0 : 2;
  });
}

function reportText({ ok, errors, warnings, agents }: CheckReport, c: Colours): string {
  const counts = [
    count(agents.length, 'agent'),
    count(errors.length, 'error'),
    count(warnings.length, 'warning'),
  ];
  const sections = [
    agents.flatMap((agent) => agentLines(agent, c)),
    [
      ...warnings.map((problem) => `${c.yellow('warning:')} ${printable(describeProblem(problem))}`),
      ...errors.map((problem) => `${c.red('error:')} ${printable(describeProblem(problem))}`),
    ],
    [`${ok ? c.green('✓') : c.red('✗')} ${counts.join(', ')}`],
  ];
  return paragraphs(sections);
}

function agentLines(
  { name, ok, models, router, schedule, skills, routes, researchers, denied, hosts, job }: CheckedAgent,
  c: Colours,
): string[] {
  if (!ok) return [`${c.bold(printable(name))} ${toned(c, 'dead')}`];
  const toolsOn = (route: keyof typeof routes): string =>
    routes[route]
      .map(({ tool, risk }) =>
        risk === 'green' ? tool : toned(c, risk, `${tool} (${risk === 'red' ? 'red: asks you' : risk})`),
      )
      .join(', ') || c.dim('no tools');
  const same = new Set(ROUTES.map(toolsOn)).size === 1;
  const line = (label: string, tools: string): string => `  ${c.dim(label.padEnd(12))} ${tools}`;
  const toolLines = same
    ? [line('every route', toolsOn('interactive'))]
    : ROUTES.map((route) => line(route, toolsOn(route)));
  return [
    `${c.bold(name)} ${c.dim([models.join(' → ') || 'no model', router && `routed by ${router}`, schedule].filter(Boolean).join(' · '))}`,
    ...Object.entries(job).map(([field, words]) => line(field, printable(words))),
    ...(job.command ? [] : toolLines),
    ...Object.entries({ researchers, denied, hosts, skills }).flatMap(([label, names]) =>
      names.length > 0 ? line(label, printable(names.join(', '))) : [],
    ),
  ];
}
