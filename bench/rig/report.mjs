import { availableParallelism, cpus, totalmem } from 'node:os';

const shown = (figure) =>
  typeof figure === 'number' ? Number(figure.toPrecision(figure < 1000 ? 3 : 6)) : figure;

export const printMachine = () =>
  console.log(
    `Node ${process.version} on ${process.arch}; ${availableParallelism()} cores of ${cpus()[0].model}; ${Math.round(totalmem() / 2 ** 30)} GB`,
  );

/** `rows` has a record of figures under each name. */
export const printTable = (rows) =>
  console.table(
    Object.fromEntries(
      Object.entries(rows).map(([name, row]) => [
        name,
        Object.fromEntries(Object.entries(row).map(([column, figure]) => [column, shown(figure)])),
      ]),
    ),
  );

/** A figure that could not be measured does not hold. */
export const atMost = (most, name, figure) => ({ name, figure, most, holds: figure <= most });

export function printVerdicts(verdicts) {
  console.log('\ntargets');
  printTable(
    Object.fromEntries(
      verdicts.map(({ name, figure, most, holds }) => [
        name,
        { figure, 'at most': most, verdict: holds ? 'holds' : 'MISSED' },
      ]),
    ),
  );
  if (verdicts.some(({ holds }) => !holds)) process.exitCode = 1;
}
