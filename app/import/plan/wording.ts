/** The other runtimes' words in a prompt, as Arnés has them. Names that are everyday words, such as `read`, stay. */
import { literally } from '../../../src/system/text.ts';
import type { Server } from './servers.ts';

const OURS = new Map([
  ['web_extract', 'web_fetch'],
  ['read_file', 'file_read'],
  ['write_file', 'file_write'],
  ['search_files', 'file_search'],
  ['delegate_task', 'research'],
  ['skill_view', 'use_skill'],
]);

/** Hermes writes `_` for whatever else stands in a server's name. */
const spellingsOf = (server: string): string => `(?:${literally(server)}|${server.replace(/\W/g, '_')})`;

export function withOurWords(text: string, servers: readonly Server[] = []): string {
  // The longest first, as one name may begin with another.
  const renamed = servers
    .toSorted((a, b) => b.was.length - a.was.length)
    .reduce((all, { was, name }) => {
      const prefix = new RegExp(`\\b(?:mcp__?${spellingsOf(was)}__?|${spellingsOf(was)}__)(?=[\\w*])`, 'g');
      return name === undefined ? all : all.replace(prefix, `${name}__`);
    }, text);
  return renamed
    .replace(/\[?\b(NO_REPLY|HEARTBEAT_OK)\b\]?/gi, '[SILENT]')
    .replace(/(?<![\w./-])[a-z]+_[a-z]+(?![\w/-]|\.\w)/g, (word) => OURS.get(word) ?? word);
}
