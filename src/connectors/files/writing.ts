import { z } from 'zod';
import { agentFile } from '../../config/agent.ts';
import type { Label } from '../../config/words.ts';
import type { BuiltIn } from '../../tools/built-in.ts';
import { Forbidden, Reading } from '../../tools/caller.ts';
import type { ToolContext } from '../../tools/declaration.ts';
import { toolError } from '../../tools/tool.ts';
import type { ConnectorPlace } from '../connector.ts';
import { type Author, change, move, noSuchFile, revert } from './changes.ts';
import type { Version } from './disk.ts';
import { fileTool, pathArgument } from './file-tool.ts';
import { statsOf } from './paths.ts';
import { admit, fromWorkspace, labelsOf, mayWrite, permit, type Territory } from './territory.ts';
import { appended, decode, encode, replaced, type Text } from './text.ts';
import { type Change, changeIn, entriesOf } from './undo-log.ts';

const confirm = (what: string, { id }: Change, labels: Label[] = []): Reading =>
  new Reading(`${what} (change ${id}).`, labels);

function textOf(version?: Version): Text {
  if (!version) throw noSuchFile();
  const text = decode(version.bytes);
  if (!text) throw toolError('invalid', 'That is a binary file, not text.');
  return text;
}

function admitFile(territory: Territory, given: string): string {
  const real = admit(territory, given, 'write');
  if (given.endsWith('/')) throw toolError('invalid', "That names a folder. Add the file's name.");
  return real;
}

/** Whoever deletes or moves a link does not mean its target. */
function admitItself(territory: Territory, given: string): string {
  const real = admitFile(territory, given);
  if (statsOf(fromWorkspace(territory, given))?.isSymbolicLink())
    throw toolError('invalid', 'That is a link, and only plain files are moved or deleted.');
  return real;
}

/** A move reads nothing, so the run's own labels would not show what it had washed off. */
function requireLabelsKept(territory: Territory, from: string, to: string): void {
  const lost = labelsOf(territory, from).filter((label) => !labelsOf(territory, to).includes(label));
  if (lost.length > 0)
    throw new Forbidden(
      `The file would no longer count as ${lost.join(' and ')} there. The owner can mark both folders alike under \`folders:\` in ${agentFile(territory.agent)}.`,
    );
}

export function writingTools(place: ConnectorPlace): BuiltIn[] {
  const { home, clock } = place;
  const by = (territory: Territory, { runId }: ToolContext, action: Change['action']): Author => {
    const mayMake = (folder: string): boolean => mayWrite(territory, folder);
    return { home, at: clock(), agent: territory.agent, runId, action, mayMake };
  };
  return [
    fileTool(place, {
      name: 'file_write',
      description:
        'Create or replace a text file, or with `append` add to its end. Missing folders are made. Does NOT add a line break of its own. To change one passage, use file_edit.',
      risk: 'yellow',
      input: z.strictObject({ path: pathArgument, content: z.string(), append: z.boolean().default(false) }),
      run({ path, content, append }, territory, context) {
        const author = by(territory, context, append ? 'append' : 'write');
        const made = change(author, admitFile(territory, path), (before) => ({
          bytes: append && before ? encode(appended(textOf(before), content)) : Buffer.from(content),
        }));
        return confirm(`${append ? 'Appended to' : 'Wrote'} ${path}`, made);
      },
    }),
    fileTool(place, {
      name: 'file_edit',
      description:
        'Replace one passage of a text file. `old` must match exactly, and occur only once. Does NOT take patterns or create files.',
      risk: 'yellow',
      input: z.strictObject({ path: pathArgument, old: z.string().min(1), new: z.string() }),
      run({ path, old, new: fresh }, territory, context) {
        const real = admitFile(territory, path);
        const made = change(by(territory, context, 'edit'), real, (before) => ({
          bytes: encode(replaced(textOf(before), old, fresh)),
        }));
        // That `old` stood in the file tells something of what it holds.
        const labels = labelsOf(territory, real).filter((label) => label === 'private');
        return confirm(`Edited ${path}`, made, labels);
      },
    }),
    fileTool(place, {
      name: 'file_move',
      description:
        "Move or rename one file. `to` includes the file's name. Does NOT replace a file or move folders.",
      risk: 'yellow',
      input: z.strictObject({ from: pathArgument, to: pathArgument }),
      run({ from, to }, territory, context) {
        const [source, target] = [admitItself(territory, from), admitItself(territory, to)];
        requireLabelsKept(territory, source, target);
        return confirm(`Moved ${from} to ${to}`, move(by(territory, context, 'move'), source, target));
      },
    }),
    fileTool(place, {
      name: 'file_delete',
      description: 'Delete one file. Does NOT delete folders.',
      risk: 'yellow',
      input: z.strictObject({ path: pathArgument }),
      run({ path }, territory, context) {
        const made = change(by(territory, context, 'delete'), admitItself(territory, path), (before) => {
          if (!before) throw noSuchFile();
          return undefined;
        });
        return confirm(`Deleted ${path}`, made);
      },
    }),
    fileTool(place, {
      name: 'file_undo',
      description:
        "Undo one of your own changes to a file: give the change's `id`, or a `path` for that file's latest change. Does NOT undo what a shell did.",
      risk: 'yellow',
      input: z.strictObject({ id: z.string().min(1).optional(), path: pathArgument.optional() }),
      run({ id, path }, territory, context) {
        if ((id === undefined) === (path === undefined))
          throw toolError('invalid', 'Give either `id` or `path`.');
        const real = path === undefined ? undefined : admitFile(territory, path);
        const entry = entriesOf(home, territory.agent).find((one) =>
          real ? changeIn(home, one)?.path === real : one.id === id,
        );
        const past = entry && changeIn(home, entry);
        if (!entry || !past) throw toolError('not_found', 'No such change of yours is kept.');
        const restored = past.movedFrom ?? past.path;
        for (const touched of [past.path, restored])
          permit(territory, touched, 'write', 'The file of that change');
        requireLabelsKept(territory, past.path, restored);
        return confirm(`Undid change ${past.id}`, revert(by(territory, context, 'undo'), entry, past));
      },
    }),
  ];
}
