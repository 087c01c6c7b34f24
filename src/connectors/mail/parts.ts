/** Sorts the parts of a message, as the server describes them, into what is read and what is attached. Nothing is downloaded. */

import type { MessageStructureObject as Node } from 'imapflow';
import { sum } from '../../system/numbers.ts';
import { oneLine } from '../../system/text.ts';
import { mended } from '../../system/windows-1252.ts';

export interface Part extends Node {
  /** Its section, such as `2.1`. */
  part: string;
}

export interface Attachment extends Part {
  name: string;
  /** Once decoded, within a few bytes in a hundred. */
  bytes: number;
  /** It belongs to a message that is itself attached. */
  isNested: boolean;
}

export interface Parts {
  /** In order. A `message/rfc822` among them stands for the heading of the texts that follow it. */
  texts: Part[];
  attachments: Attachment[];
}

const NAMES: Record<string, string> = { 'message/rfc822': 'message.eml', 'text/calendar': 'invite.ics' };
const READABLE = /^(text\/(plain|html)|message\/(delivery-status|disposition-notification))$/;

const fileNameOf = (node: Node): string | undefined =>
  node.dispositionParameters?.filename ?? node.parameters?.name;

const sizeOf = (texts: Part[]): number => sum(texts.map(({ size = 0 }) => size));

function joined(all: Parts[]): Parts {
  return { texts: all.flatMap(({ texts }) => texts), attachments: all.flatMap((one) => one.attachments) };
}

/** The plain version, unless it is a stub such as "view this in your browser". */
function bestOf(versions: Part[][]): Part[] {
  const plain = versions.find((texts) => texts[0]?.type === 'text/plain') ?? [];
  const rich = versions.findLast((texts) => texts.length > 0) ?? [];
  const isStub = sizeOf(plain) <= 4 || (sizeOf(plain) < 200 && sizeOf(rich) > 2000);
  return isStub ? rich : plain;
}

export function partsOf(node: Node, isNested = false): Parts {
  const { type, childNodes = [], size = 0, encoding, disposition } = node;
  if (type.startsWith('multipart/')) {
    const children = childNodes.map((child) => partsOf(child, isNested));
    const all = joined(children);
    return type === 'multipart/alternative'
      ? { ...all, texts: bestOf(children.map(({ texts }) => texts)) }
      : all;
  }
  const part = { ...node, part: node.part ?? '1' };
  const given = fileNameOf(node);
  if (READABLE.test(type) && disposition !== 'attachment' && !given)
    return { texts: [part], attachments: [] };

  const name = oneLine(mended(given ?? ''), 255) || (NAMES[type] ?? `part-${part.part}`);
  const bytes = encoding === 'base64' ? Math.round((size * 57) / 78) : size;
  const itself = { texts: [], attachments: [{ ...part, name, bytes, isNested }] };
  const [inner] = childNodes;
  // A server cannot see into a message that was attached in base64, against the standard.
  if (!inner || encoding === 'base64') return itself;
  const body = inner.childNodes && inner.type !== 'message/rfc822' ? inner : renumbered(inner, part.part);
  return joined([{ ...itself, texts: [part] }, partsOf(body, true)]);
}

/** The library gives the only part of an attached message the number of that message, and IMAP adds a `.1`. */
function renumbered(node: Node, parent: string): Node {
  return {
    ...node,
    part: `${parent}.1${node.part?.slice(parent.length) ?? ''}`,
    childNodes: node.childNodes?.map((child) => renumbered(child, parent)),
  };
}

export const sizeInWords = (bytes: number): string =>
  bytes < 1024
    ? `${bytes} B`
    : bytes < 1024 ** 2
      ? `${Math.round(bytes / 1024)} KiB`
      : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
