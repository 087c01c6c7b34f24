// What a process and all its descendants have used, as Linux counts it.
import { readdirSync, readFileSync } from 'node:fs';

const MS_PER_TICK = 10;

function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    // It has ended meanwhile.
    return '';
  }
}

/** The fields of `stat` from the state on. The name before them may hold spaces. */
const statOf = (pid) =>
  read(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ')
    .map(Number);

export function familyOf(root) {
  const all = readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .map((pid) => ({ pid, parent: statOf(pid)[1] }));
  const from = (pid) => [
    pid,
    ...all.filter(({ parent }) => parent === pid).flatMap((child) => from(child.pid)),
  ];
  return from(root);
}

export const sum = (figures) => figures.reduce((total, figure) => total + figure, 0);

/** CPU counts every thread, user and system, and the children that have ended. An MB is 2^20 bytes. */
export function usageOf(root) {
  const family = familyOf(root);
  const total = (file, field) =>
    sum(family.map((pid) => Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(read(pid, file))?.[1] ?? 0)));
  return {
    cpuMs: sum(family.flatMap((pid) => statOf(pid).slice(11, 15))) * MS_PER_TICK,
    residentMb: total('status', 'VmRSS') / 1024,
    peakMb: total('status', 'VmHWM') / 1024,
    /** What has gone towards the disk, in whole pages. */
    writtenBytes: total('io', 'write_bytes'),
  };
}

export const percentile = (figures, share) =>
  figures.toSorted((a, b) => a - b)[Math.ceil(figures.length * share) - 1];

export const median = (figures) => percentile(figures, 0.5);

/** The median of each field. */
export const medians = (samples) =>
  Object.fromEntries(Object.keys(samples[0]).map((name) => [name, median(samples.map((one) => one[name]))]));
