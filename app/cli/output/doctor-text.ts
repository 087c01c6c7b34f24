import { count } from '../../../src/system/text.ts';
import type { Report } from '../../doctor/doctor.ts';
import { AREAS, type Finding } from '../../doctor/finding.ts';
import { type Colours, paragraphs, printable } from './terminal.ts';

const MARKS = {
  ok: ['green', '✓'],
  skipped: ['dim', '-'],
  warning: ['yellow', '!'],
  problem: ['red', '✗'],
} as const;

const mark = (c: Colours, level: Finding['level']): string => c[MARKS[level][0]](MARKS[level][1]);

export function doctorText({ ok, findings }: Report, c: Colours): string {
  const indented = (text: string): string => printable(text).replaceAll('\n', '\n      ');
  const linesOf = ({ level, subject, message, remedy }: Finding): string[] => [
    `  ${mark(c, level)} ${message.startsWith(`${subject}:`) ? '' : `${printable(subject)}: `}${indented(message)}`,
    ...(remedy === null ? [] : [`    ${c.cyan('→')} ${indented(remedy)}`]),
  ];
  const areas = AREAS.flatMap((area) => {
    const own = findings.filter((finding) => finding.area === area);
    return own.length > 0 ? [c.bold(area), ...own.flatMap(linesOf)] : [];
  });
  const counted = (level: Finding['level']): string =>
    count(findings.filter((one) => one.level === level).length, level);
  return paragraphs([
    areas,
    [`${mark(c, ok ? 'ok' : 'problem')} ${counted('problem')}, ${counted('warning')}`],
  ]);
}
