/** Where a path really leads, whether or not anything is there yet. */
import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';

/** The kernel's own limit. */
const MOST_LINKS = 40;

export interface Trail {
  /** With no link in it, unless the links go round in a circle. */
  real: string;
  /** Every name that was looked up on the way. */
  steps: string[];
  links: string[];
}

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder === '/' ? '/' : `${folder}/`);

/** Undefined for whatever cannot be seen, so that a closed folder and a missing one look alike. */
export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function follow(absolute: string): Trail {
  const trail: Trail = { real: '/', steps: [], links: [] };
  const ahead = absolute.split('/');
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const step = name === '..' ? dirname(trail.real) : join(trail.real, name);
    const target = trail.links.length < MOST_LINKS ? targetOf(step) : undefined;
    trail.steps.push(step);
    if (target === undefined) {
      trail.real = step;
      continue;
    }
    trail.links.push(step);
    ahead.unshift(...target.split('/'));
    if (isAbsolute(target)) trail.real = '/';
  }
  return trail;
}

function targetOf(path: string): string | undefined {
  try {
    return statsOf(path)?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}
