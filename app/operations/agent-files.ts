/** A change to an agent's file: checked and described first, and then saved. */
import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Agent, agentFile } from '../../src/config/agent.ts';
import { describeProblem, type Parsed } from '../../src/config/problems.ts';
import type { Roster } from '../../src/config/roster.ts';
import { readTextFile } from '../../src/config/text-file.ts';
import { save } from '../../src/connectors/files/disk.ts';
import { UsageError } from '../../src/system/errors.ts';

export interface AgentChange {
  /** As it would be. */
  agent: Agent;
  /** The lines that go and come, marked - and +, among their neighbours. */
  difference: string;
  isNew: boolean;
  /** As it runs now: the last good version of its file, if there is one. */
  current?: Agent;
}

/** The file as it stands, mistakes and all. Undefined if there is none. */
export function agentSource(roster: Roster, name: string): string | undefined {
  if (!roster.all().some((entry) => entry.name === name)) return undefined;
  const source = readTextFile(roster.pathOf(name), agentFile(name));
  if (!source.ok) throw new UsageError(source.problems.map(describeProblem).join('; '));
  return source.value;
}

export async function planChange(roster: Roster, name: string, source: string): Promise<Parsed<AgentChange>> {
  const parsed = roster.parse(name, source);
  if (!parsed.ok) return parsed;
  const before = agentSource(roster, name);
  const { structuredPatch } = await import('diff');
  const { hunks } = structuredPatch('', '', before ?? '', source, '', '', { context: 2 });
  const difference = hunks
    .map(({ lines }) => lines.filter((line) => !line.startsWith('\\')).join('\n'))
    .join('\n…\n');
  const now = roster.find(name);
  const current = typeof now === 'string' ? undefined : now;
  return { ok: true, value: { agent: parsed.value, difference, isNew: before === undefined, current } };
}

/** A file that is a link, as into a folder of dotfiles, stays one. */
export function saveAgent(roster: Roster, { agent: { name, source } }: AgentChange): void {
  const path = roster.pathOf(name);
  const bytes = Buffer.from(source);
  if (existsSync(path)) {
    const { mode, uid, gid } = statSync(path);
    save(realpathSync(path), { bytes, access: { mode: mode & 0o777, uid, gid } });
  } else {
    mkdirSync(dirname(path), { recursive: true });
    save(join(realpathSync(dirname(path)), basename(path)), { bytes });
  }
}
