/** A server runs with the owner's authority, so one that is pointed at the home can read its secrets and change its rules. */
import { resolve } from 'node:path';
import { expandTilde, type Home } from '../../config/home.ts';
import type { McpServerSettings } from '../../config/mcp.ts';
import { ownersParts } from '../files/harness.ts';
import { follow, isWithin } from '../files/paths.ts';

export function homeGivenTo({ args = [], env = {}, cwd }: McpServerSettings, home: Home): string[] {
  const folder = resolve(home.root, expandTilde(cwd ?? '.'));
  const parts = [...ownersParts(home), home.data].map((part) => follow(part).real);
  const holdsHome = (path: string): boolean => {
    const { real } = follow(resolve(folder, expandTilde(path.replace(/^\$\{?HOME\b\}?/, '~'))));
    return parts.some((part) => isWithin(part, real));
  };
  // A path may also stand in an option, in a list, in a mount such as /a:/b, or in a shell's command line.
  const paths = [...args, ...Object.values(env)].flatMap((text) => [
    text,
    ...text.split(/[\s"'=,;:]+/).filter((word) => /^[~/.$]/.test(word) && !/^\/\/[^/]/.test(word)),
  ]);
  const path = cwd !== undefined && holdsHome('.') ? cwd : paths.filter(Boolean).find(holdsHome);
  return path === undefined
    ? []
    : [
        `is given ${path}, which holds the home or a part of it, and it runs with your authority: it could read .env, or change these settings`,
      ];
}
