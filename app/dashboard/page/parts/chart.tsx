/** Stacked columns. Only the columns are SVG, stretched to their box, so the text round them keeps its size on any screen. */
import { useState } from 'preact/hooks';
import { sum } from '../../../../src/system/numbers.ts';

export interface Series {
  name: string;
  tone: string;
  /** One for each label. */
  values: (number | null)[];
}

interface ChartProps {
  title: string;
  labels: string[];
  series: Series[];
  format(this: void, value: number | null): string;
  /** Each series is then drawn from the axis and in front of the one before, and not on top of it. */
  overlaps?: boolean;
}

/** The least round figure that is not below `value`, and whose half is round too. */
function ceilingOf(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

export function Chart({ title, labels, series, format, overlaps = false }: ChartProps) {
  const [pointed, setPointed] = useState<number>();
  const stacks = labels.map((_, at) => series.map(({ values }) => values[at] ?? 0));
  const top = ceilingOf(
    Math.max(...stacks.map((stack) => (overlaps ? Math.max(...stack) : sum(stack)))) || 1,
  );
  const read = Math.min(pointed ?? Number.POSITIVE_INFINITY, labels.length - 1);
  return (
    <div class="chart">
      <p class="legend">
        <b>{labels[read]}</b>
        {series.map(({ name, tone, values }) => (
          <span key={name}>
            <i data-tone={tone} /> {name} <b>{format(values[read] ?? null)}</b>
          </span>
        ))}
      </p>
      <div class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{format(value)}</span>
        ))}
      </div>
      <svg
        viewBox={`0 0 ${labels.length} 1`}
        preserveAspectRatio="none"
        onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setPointed(undefined)}
      >
        <title>{title}</title>
        {[0, 0.5, 1].map((y) => (
          <line key={y} x1={0} x2={labels.length} y1={y} y2={y} />
        ))}
        {stacks.map((stack, at) => (
          <g key={at} onPointerEnter={() => setPointed(at)}>
            <rect class={at === pointed ? 'lane pointed' : 'lane'} x={at} width={1} height={1} />
            {stack.map((value, layer) => (
              <rect
                key={layer}
                data-tone={series[layer]?.tone}
                x={at + 0.15}
                width={0.7}
                y={1 - (overlaps ? value : sum(stack.slice(0, layer + 1))) / top}
                height={value / top}
              />
            ))}
          </g>
        ))}
      </svg>
      <div class="span" aria-hidden="true">
        <span>{labels[0]}</span>
        <span>{labels.at(-1)}</span>
      </div>
    </div>
  );
}

/** A bar in a table's cell. `part` of it, such as the errors among the calls, is marked. Both are shares of the cell. */
export const Bar = ({ whole, part = 0 }: { whole: number; part?: number }) => (
  <svg class="bar-in-cell" viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
    <rect data-tone="pale" width={whole} height={1} />
    {part > 0 && <rect data-tone="bad" width={Math.max(0.01, part)} height={1} />}
  </svg>
);
