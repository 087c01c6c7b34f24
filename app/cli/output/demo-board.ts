import { formatDuration } from '../../../src/config/duration.ts';
import { count } from '../../../src/system/text.ts';
import type { DemoView } from '../../demo/demo.ts';
import { type Colours, cell, colours, toned, widthOf } from './terminal.ts';

const CELL_WIDTH = 19;

/** The demo's fleet, live: a grid that is redrawn on a terminal, and a line every few seconds elsewhere. */
export function demoBoard(stream: NodeJS.WriteStream): (view: DemoView) => void {
  const c = colours(stream);
  let drawn = 0;
  let nextLineMs = 2000;
  return (view) => {
    if (!stream.isTTY) {
      if (view.elapsedMs < nextLineMs) return;
      nextLineMs += 2000;
      stream.write(`${tally(view, c)}\n`);
      return;
    }
    const rows = grid(view, c, widthOf(stream));
    const lines = [...(rows.length + 3 <= stream.rows ? [...rows, ''] : []), tally(view, c)];
    stream.write(
      `${drawn > 0 ? `\x1b[${drawn}F` : ''}${lines.map((line) => `${line}\x1b[K\n`).join('')}\x1b[J`,
    );
    drawn = lines.length;
  };
}

function grid({ agents }: DemoView, c: Colours, width: number): string[] {
  const cells = agents.map(({ name, mode, pending }) => {
    const label = cell(name, CELL_WIDTH - 3).padEnd(CELL_WIDTH - 2);
    return pending > 0 ? c.cyan(`◐ ${label}`) : `${toned(c, mode, '●')} ${c.dim(label)}`;
  });
  const height = Math.ceil(cells.length / Math.max(1, Math.floor(width / CELL_WIDTH)));
  return Array.from({ length: height }, (_, row) =>
    cells.filter((_cell, index) => index % height === row).join(''),
  );
}

function tally({ agents, elapsedMs, ended }: DemoView, c: Colours): string {
  const inMode = (mode: 'degraded' | 'dead'): string =>
    toned(c, mode, `${agents.filter((agent) => agent.mode === mode).length} ${mode}`);
  const working = c.cyan(`${agents.filter(({ pending }) => pending > 0).length} working`);
  const time = formatDuration(Math.max(1000, elapsedMs - (elapsedMs % 1000)));
  return [
    c.dim(time.padStart(4)),
    working,
    inMode('degraded'),
    inMode('dead'),
    `${count(ended, 'run')} ended`,
  ].join('  ');
}
