/** Files on their way between mail and the workspace, under the guards of the file tools. */

import { basename, extname } from 'node:path';
import { agentFile } from '../../config/agent.ts';
import { LABELS } from '../../config/words.ts';
import { sum } from '../../system/numbers.ts';
import { Forbidden } from '../../tools/caller.ts';
import { toolError } from '../../tools/tool.ts';
import { change, MOST_CHANGED_MIB } from '../files/changes.ts';
import { load, requireSize } from '../files/disk.ts';
import { inPlainWords } from '../files/file-tool.ts';
import { statsOf } from '../files/paths.ts';
import { admit, enter, fromWorkspace, labelsOf, mayWrite, type Territory } from '../files/territory.ts';
import { holdsSecret } from '../files/text.ts';
import type { MailCall } from './call.ts';
import { download } from './content.ts';
import type { Args } from './inputs.ts';
import { type Message, messageById } from './message.ts';
import { type Attachment, sizeInWords } from './parts.ts';

/** Of one file, and of all that one mail carries. */
const MOST_ATTACHED_MIB = MOST_CHANGED_MIB;

export interface File {
  name: string;
  content: Buffer;
  type?: string;
}

export function requireRoomFor(sizes: number[]): void {
  const total = sum(sizes);
  if (total > MOST_ATTACHED_MIB * 1024 * 1024)
    throw toolError(
      'invalid',
      `That makes ${sizeInWords(total)} of attachments, and a mail may have ${MOST_ATTACHED_MIB} MiB.`,
    );
}

function onDisk<T>({ place, caller }: MailCall, work: (territory: Territory) => T): T {
  try {
    return work(enter(place, caller.agent));
  } catch (error) {
    throw inPlainWords(error);
  }
}

function fileAt(path: string, call: MailCall): File {
  const content = onDisk(call, (territory) => load(admit(territory, path, 'read'), MOST_ATTACHED_MIB))?.bytes;
  if (!content) throw toolError('invalid', `There is no file ${JSON.stringify(path)} to attach.`);
  if (holdsSecret(content, call.place.redact))
    throw new Forbidden(`${JSON.stringify(path)} holds a secret, as every value in .env is.`);
  return { name: basename(path), content };
}

/** Stops at the first that is too much, so that twenty large files are never in memory together. */
export function filesAt(paths: string[] | undefined, call: MailCall): File[] {
  const files: File[] = [];
  for (const path of paths ?? []) {
    files.push(fileAt(path, call));
    requireRoomFor(files.map(({ content }) => content.length));
  }
  return files;
}

/** The sender chose the name. It becomes one visible file name, short enough for any file system. */
function safeName(name: string): [stem: string, extension: string] {
  const clean = (name.split(/[/\\]/).at(-1) ?? '').replace(/[\p{C}:*?"<>|]/gu, '_').replace(/^[\s.~-]+/, '');
  const extension = /^\.\w{1,16}$/.test(extname(clean)) ? extname(clean) : '';
  const stem = Buffer.from(clean.slice(0, clean.length - extension.length)).toString('utf8', 0, 200);
  return [stem.replace(/\ufffd$/, '') || 'attachment', extension];
}

function freePath(territory: Territory, folder: string, name: string): string {
  const [stem, extension] = safeName(name);
  for (let copy = 1; ; copy++) {
    const path = `${folder}${stem}${copy > 1 ? `-${copy}` : ''}${extension}`;
    if (!statsOf(fromWorkspace(territory, path))) return path;
  }
}

function pick({ attachments }: Message, wanted: string): Attachment {
  const named = attachments.filter(({ name }) => name.normalize() === wanted.normalize());
  const one = attachments.find(({ part }) => part === wanted) ?? (named.length === 1 ? named[0] : undefined);
  if (one) return one;
  const known = attachments.slice(0, 100).map(({ part, name }) => `${part} (${JSON.stringify(name)})`);
  throw known.length > 0
    ? toolError('invalid', `Give the number of one of its attachments: ${known.join(', ')}.`)
    : toolError('not_found', 'That mail has no attachment.');
}

export async function saveAttachment(args: Args<'save'>, call: MailCall): Promise<string> {
  const { imap, signal, place, runId } = call;
  const { name, content } = await imap.use(signal, async (client): Promise<File> => {
    const message = await messageById(client, args.id);
    const attachment = pick(message, args.attachment);
    // This only spares a hopeless download, as quoted-printable may shrink to a third.
    requireSize(
      attachment.bytes / (attachment.encoding === 'quoted-printable' ? 3 : 1.05),
      MOST_ATTACHED_MIB,
    );
    return { name: attachment.name, content: await download(client, message, attachment) };
  });
  signal.throwIfAborted();

  return onDisk(call, (territory) => {
    const given = args.path ?? 'attachments/';
    const isFolder = statsOf(admit(territory, given, 'write'))?.isDirectory() || given.endsWith('/');
    const path = isFolder ? freePath(territory, given.replace(/\/?$/, '/'), name) : given;
    const real = admit(territory, path, 'write');
    if (labelsOf(territory, real).length < LABELS.length)
      throw new Forbidden(
        `Mail is untrusted and private, and would not count as both there. Choose a folder that is not marked \`trusted\` or \`publishable\` under \`folders:\` in ${agentFile(territory.agent)}.`,
      );
    const mayMake = (folder: string): boolean => mayWrite(territory, folder);
    const author = { home: place.home, at: place.clock(), agent: territory.agent, runId, mayMake };
    const { id } = change({ ...author, action: 'write', mostMib: MOST_ATTACHED_MIB }, real, (before) => {
      if (before) throw toolError('invalid', 'A file is already there. Give another `path`, or none.');
      return { bytes: content };
    });
    return `Saved ${path}, ${sizeInWords(content.length)} (change ${id}).`;
  });
}
