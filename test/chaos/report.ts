import { CAPS } from './fleet.ts';
import { accountsOf } from './invariants.ts';

const TARGETS_MS = { 'restarted hub': 2000, 'restarted hub, long down': 2000, 'surviving worker': 10_000 };

export const faultsIn = (rounds) => rounds.flatMap(({ injected }) => injected);

export const killsIn = (rounds) => faultsIn(rounds).filter((fault) => fault.startsWith('kill'));

export function reportOf(rounds) {
  const runs = rounds.flatMap((round) => round.runs);
  const accounts = rounds.flatMap(accountsOf);
  const recoveries = rounds.flatMap((round) => round.recoveries);
  const capRow = (cap) => [
    cap,
    `${rounds.filter(({ capsReached }) => capsReached.includes(cap)).length} of ${rounds.length}`,
    `${(100 * Math.max(...accounts.filter((account) => account.cap === cap).map(({ share }) => share))).toFixed(1)}%`,
  ];
  return [
    table(
      ['Fault', 'Injected'],
      [...tally(faultsIn(rounds)), ['all', faultsIn(rounds).length], ['all kills', killsIn(rounds).length]],
    ),
    table(
      ['Outcome', 'Runs'],
      tally(runs.map(({ route, outcome, reason }) => `${route}: ${outcome} (${reason})`)),
    ),
    table(['Cap', 'Rounds that reached it', 'Highest bill'], Object.keys(CAPS).map(capRow)),
    table(
      ['Moving again on a', 'Runs', 'Median', 'Worst', 'Target', 'Met'],
      Object.keys(TARGETS_MS).map((by) => recoveryRow(by, recoveries)),
    ),
  ].join('\n\n');
}

function recoveryRow(by, recoveries) {
  const times = recoveries
    .filter((recovery) => recovery.by === by)
    .map(({ ms }) => ms)
    .toSorted((a, b) => a - b);
  const seconds = (ms) => (ms === undefined ? '-' : `${(ms / 1000).toFixed(2)} s`);
  const met = times.length === 0 ? 'not measured' : times.at(-1) <= TARGETS_MS[by] ? 'yes' : 'NO';
  return [by, times.length, ...[times[times.length >> 1], times.at(-1), TARGETS_MS[by]].map(seconds), met];
}

const tally = (names) =>
  [...new Set<string>(names)]
    .toSorted()
    .map((name) => [name, names.filter((other) => other === name).length]);

/** In Markdown, so that it can go into the manual as it is. */
function table(head, rows) {
  const widths = head.map((_, column) =>
    Math.max(...[head, ...rows].map((row) => String(row[column]).length)),
  );
  const line = (row) => `| ${row.map((cell, column) => String(cell).padEnd(widths[column])).join(' | ')} |`;
  return [head, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}
