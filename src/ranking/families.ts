import { analyse, isAction } from './words.ts';

/** A task that needs one tool of a family often needs another, so each closes this share of its gap to the best. */
const LIFT = 0.3;

/** `mail` for `mail_send`, and `notes` for `notes__find`. A name of one part has no family. */
export function familyOf(name: string): string | undefined {
  // The name of an MCP server may itself hold an underscore.
  const end = name.indexOf(name.includes('__') ? '__' : '_');
  return end > 0 && /[^_]/.test(name.slice(end)) ? name.slice(0, end) : undefined;
}

/** `get_weather` and `get_price` have only a verb in common. */
function isSubject(family: string): boolean {
  const word = analyse(family.toLowerCase());
  return word !== undefined && !isAction(word);
}

export function liftFamilies(tools: readonly { name: string; score: number }[]): void {
  const families = new Map<string, { score: number }[]>();
  for (const tool of tools) {
    const family = familyOf(tool.name);
    if (family === undefined) continue;
    const members = families.get(family);
    if (members) members.push(tool);
    else families.set(family, [tool]);
  }
  for (const [family, members] of families) {
    const best = members.reduce((most, { score }) => Math.max(most, score), 0);
    if (best > 0 && members.length > 1 && isSubject(family))
      for (const member of members) member.score += LIFT * (best - member.score);
  }
}
