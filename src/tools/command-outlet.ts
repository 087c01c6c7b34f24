/** A command whose argument holds a URL reaches outside, unless its `reach` says otherwise. */
import type { CommandSettings } from '../config/settings.ts';
import { textsWithin } from '../system/text.ts';
import type { Outlet } from './caller.ts';

const URL_INPUT = /(^|[_-])(url|uri|link|host|hostname|domain|endpoint)s?$|[a-z](Url|URL|Uri|Link|Host)s?$/;
const URL_FORMAT = /^(uri|url|iri|hostname|ipv[46])/;
const URLS = /\b[a-z][a-z\d+]{1,15}:\/\/\S+/gi;

/** The model picks the host in `https://{host}/` and `https://example.com{path}`, but not in `https://example.com/{path}`. */
const OPEN_HOST = /:\/\/[^/?#\s]*\{[\w-]+\}/;
const FIXED_HOST = /^[^{]*:\/\/[^/?#{\s]+[/?]/;

const urlInputsOf = ({ input, run }: CommandSettings): string[] =>
  Object.entries(input)
    .filter(
      ([name, { format, enum: choices }]) =>
        !choices && (URL_INPUT.test(name) || URL_FORMAT.test(String(format))),
    )
    .map(([name]) => name)
    .filter((name) => run.some((argument) => argument.includes(`{${name}}`) && !FIXED_HOST.test(argument)));

export const takesUrls = (command: CommandSettings): boolean =>
  command.reach === undefined &&
  (urlInputsOf(command).length > 0 || command.run.some((one) => OPEN_HOST.test(one)));

export function commandOutlet(command: CommandSettings, values: Record<string, unknown>): Outlet | undefined {
  if (command.reach !== undefined) return undefined;
  const isChosen = (name: string): boolean => Object.hasOwn(values, name) && !command.input[name]?.enum;
  const fill = (argument: string): string =>
    argument.replace(/\{([\w-]+)\}/g, (whole, name: string) =>
      Object.hasOwn(values, name) ? textsWithin(values[name]).join(' ') : whole,
    );
  const open = command.run.filter(
    (argument) =>
      !FIXED_HOST.test(argument) &&
      [...argument.matchAll(/\{([\w-]+)\}/g)].some(([, name = '']) => isChosen(name)),
  );
  const destinations = [
    ...open.flatMap((argument) => fill(argument).match(URLS) ?? []),
    ...urlInputsOf(command).flatMap((name) => textsWithin(values[name])),
  ].filter(Boolean);
  return destinations.length > 0 ? { destinations: [...new Set(destinations)] } : undefined;
}
