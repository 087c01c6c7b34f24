/** The owner's way back from what the file tools did. It needs no Redis and no settings. */
import type { Home } from '../../src/config/home.ts';
import { revert } from '../../src/connectors/files/changes.ts';
import { inPlainWords } from '../../src/connectors/files/file-tool.ts';
import { agentsWithChanges, type Change, changeIn, entriesOf } from '../../src/connectors/files/undo-log.ts';
import { iso } from '../../src/system/clock.ts';
import { messageOf, Obstacle, UsageError } from '../../src/system/errors.ts';

export interface FileChange extends Pick<Change, 'id' | 'agent' | 'runId' | 'action' | 'path'> {
  at: string;
  movedFrom: string | null;
}

const shown = ({ id, at, agent, runId, action, path, movedFrom }: Change): FileChange => ({
  id,
  at: iso(at),
  agent,
  runId,
  action,
  path,
  movedFrom: movedFrom ?? null,
});

const entries = (home: Home, agent?: string) =>
  agentsWithChanges(home)
    .filter((name) => agent === undefined || name === agent.normalize())
    .flatMap((name) => entriesOf(home, name));

/** Newest first. */
export const listChanges = (home: Home, { agent, limit }: { agent?: string; limit: number }): FileChange[] =>
  entries(home, agent)
    .toSorted((a, b) => b.at - a.at)
    .slice(0, limit)
    .flatMap((entry) => changeIn(home, entry) ?? [])
    .map(shown);

/** `id` may be a unique prefix. `change` is the undo itself, which can be undone in its turn. */
export function undoChange(
  home: Home,
  { id, agent }: { id: string; agent?: string },
  now: number,
): { undone: FileChange; change: FileChange } {
  const [entry, other] = entries(home, agent).filter((one) => id !== '' && one.id.startsWith(id));
  if (!entry) throw new UsageError(`No change "${id}" is kept. \`arnes undo\` lists those that are.`);
  if (other) throw new UsageError(`More than one change begins with "${id}". Give more of its id.`);
  const past = changeIn(home, entry);
  if (!past) throw new Obstacle(`${entry.file} is damaged.`);
  try {
    const owner = { home, at: now, agent: past.agent, runId: null, mayMake: () => true };
    return { undone: shown(past), change: shown(revert({ ...owner, action: 'undo' }, entry, past)) };
  } catch (error) {
    throw new Obstacle(`Cannot undo the change to ${past.path}. ${messageOf(inPlainWords(error))}`);
  }
}
