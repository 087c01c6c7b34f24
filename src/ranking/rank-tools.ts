export interface RankedTool {
  name: string;
  description: string;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? [];

/** `mail` for `mail_send`, and `notes` for `notes__find`. */
export const familyOf = (name: string): string | undefined => /^([^_]+)_+[^_]/.exec(name)?.[1];

/** The names of the tools that the query gives a reason to show, best first. */
export function matchTools(query: string, tools: readonly RankedTool[]): string[] {
  const asked = new Set(wordsOf(query));
  const scored = tools.map(({ name, description }) => ({
    name,
    score: wordsOf(`${name} ${description}`).filter((word) => asked.has(word)).length,
  }));
  const matched = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  return [...new Set(matched.map(({ name }) => name))];
}

/** The names of the `limit` tools that best fit the query, best first. */
export function rankTools(query: string, tools: readonly RankedTool[], limit: number): string[] {
  const names = new Set([...matchTools(query, tools), ...tools.map(({ name }) => name)]);
  return [...names].slice(0, Math.max(0, limit));
}
