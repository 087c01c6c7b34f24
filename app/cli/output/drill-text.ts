import { type DrillReport, LAYERS, type Layer } from '../../drill/drill.ts';
import type { Level } from '../../drill/finding.ts';
import { type Colours, printable } from './terminal.ts';

interface Look {
  c: Colours;
  width: number;
}

/** Longer lines are hard to read, however wide the terminal is. */
const MOST_WIDTH = 110;
const INDENT = 8;

const TONES = ['red', 'red', 'yellow', 'green'] as const;

const meter = (level: Level, c: Colours): string =>
  `${c[TONES[level]]('●'.repeat(level))}${c.dim('○'.repeat(3 - level))} ${level}`;

const titleOf = ({ name }: Layer): string => name.charAt(0).toUpperCase() + name.slice(1);

/** Its further lines hang under its first. Text in backticks is kept whole, so that it can be copied. */
function wrapped(text: string, width: number): string {
  const room = Math.min(width, MOST_WIDTH) - INDENT;
  const lines: string[] = [];
  for (const word of printable(text).match(/(?:`[^`]*`|\S)+/g) ?? []) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < room) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines.join(`\n${' '.repeat(INDENT)}`);
}

export function layerText(layer: Layer, { c, width }: Look): string {
  const { level, findings, next, used } = layer;
  return [
    `${c.bold(titleOf(layer).padEnd(14))} ${used ? meter(level, c) : c.dim('not used')}`,
    ...findings.map(({ level: needed, holds, saw }) => {
      const mark = used ? `${c.dim(String(needed))} ${holds ? c.green('✓') : c.red('✗')}` : '   ';
      return `    ${mark} ${wrapped(saw, width)}`;
    }),
    ...(next ? [`  ${c.cyan('next:')} ${wrapped(next, width)}`] : []),
  ].join('\n');
}

export function verdictText(
  { level, layers, warnings }: DrillReport,
  { c, shortfall }: Look & { shortfall?: string },
): string {
  const lowest = layers.filter((layer) => layer.level === level).map(({ name }) => name);
  const whose = layers.length === LAYERS.length ? 'Fleet' : 'These layers';
  return [
    ...warnings.map((warning) => `${c.yellow('warning:')} ${printable(warning)}`),
    `${c.bold(whose.padEnd(14))} ${meter(level, c)}${level < 3 ? `, held there by ${lowest.join(', ')}` : ''}`,
    ...(shortfall ? [`${c.red('✗')} ${shortfall}`] : []),
  ].join('\n');
}
