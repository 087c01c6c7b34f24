/** The names of time zones. A process's first `Intl.DateTimeFormat` costs as much as a quick command's work, so the usual ones do without it. */
import { readlinkSync } from 'node:fs';

let listed: ReadonlySet<string> | undefined;

/** Whether this is a zone's own name, exactly. An alias, or a name in the wrong case, may be a zone all the same. */
export const isListedZone = (name: string): boolean =>
  (listed ??= new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])).has(name);

export function isZone(name: string): boolean {
  try {
    return isListedZone(name) || Boolean(new Intl.DateTimeFormat('en', { timeZone: name }).format(0));
  } catch {
    return false;
  }
}

export function machineZone(): string {
  const named = (process.env.TZ ?? linkedZone()).replace(/^Etc\/UTC$/, 'UTC');
  if (isListedZone(named)) return named;
  const found: string | undefined = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return found !== undefined && isZone(found) ? found : 'UTC';
}

function linkedZone(): string {
  try {
    return readlinkSync('/etc/localtime').replace(/.*\/zoneinfo\//, '');
  } catch {
    return '';
  }
}
