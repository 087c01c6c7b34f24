/** What is known of a message without its content. */
import type { FetchMessageObject, ImapFlow, SearchObject } from 'imapflow';
import PostalMime from 'postal-mime';
import { localMinute } from '../../system/clock.ts';
import { oneLine } from '../../system/text.ts';
import { mended } from '../../system/windows-1252.ts';
import { toolError } from '../../tools/tool.ts';
import { whyAutomated } from './automated.ts';
import { gone, idOf, type Location, locationOf, reopen, type Shelf } from './ids.ts';
import { type Parts, partsOf } from './parts.ts';
import { type Person, peopleIn } from './people.ts';

const MOST_HEADER_BYTES = 256 * 1024;
const HEADERS =
  `from reply-to to cc bcc subject date message-id in-reply-to references content-type return-path
  auto-submitted precedence list-id list-post list-unsubscribe x-autoreply x-autorespond`.split(/\s+/);

export interface Message extends Location, Parts, Record<'from' | 'replyTo' | 'to' | 'cc' | 'bcc', Person[]> {
  id: string;
  /** When it arrived. The sender's own date may be anything. */
  at: number;
  size: number;
  flags: Set<string>;
  subject: string;
  messageId?: string;
  /** The Message-IDs of what it answers, oldest first. */
  ancestors: string[];
  /** Where the server keeps threads itself. */
  threadId?: string;
  automated?: string;
}

export const arrivalOf = ({ internalDate = '' }: FetchMessageObject): number =>
  new Date(internalDate).getTime() || 0;

export const dateOf = ({ at }: Message, zone: string): string => localMinute(at, zone);

const messageIdsIn = (header = ''): string[] => header.match(/<[!-;=?-~]{1,500}>/g) ?? [];

async function messageOf(fetched: FetchMessageObject, { path, uidValidity }: Shelf): Promise<Message> {
  const { uid, size = 0, flags = new Set<string>(), threadId, headers = Buffer.alloc(0) } = fetched;
  const head = await PostalMime.parse(headers.subarray(0, MOST_HEADER_BYTES), {
    forceRfc822Attachments: true,
  });
  const location = { path, uidValidity, uid };
  return {
    ...location,
    ...partsOf(fetched.bodyStructure ?? { type: 'text/plain' }),
    id: idOf(location),
    at: arrivalOf(fetched),
    size,
    flags,
    threadId,
    from: peopleIn([head.from]),
    replyTo: peopleIn(head.replyTo),
    to: peopleIn(head.to),
    cc: peopleIn(head.cc),
    bcc: peopleIn(head.bcc),
    subject: oneLine(mended(head.subject ?? '').replace(/\p{Cc}/gu, ' '), 900),
    messageId: messageIdsIn(head.messageId)[0],
    ancestors: [...new Set([head.references, head.inReplyTo].flatMap(messageIdsIn))],
    automated: whyAutomated(head),
  };
}

/** Of the folder that is open. Those that are gone are left out. */
export async function messagesAt(client: ImapFlow, shelf: Shelf, uids: number[]): Promise<Message[]> {
  if (uids.length === 0) return [];
  const wanted = { flags: true, size: true, internalDate: true, bodyStructure: true, threadId: true };
  const fetched = await client.fetchAll(uids, { ...wanted, headers: HEADERS }, { uid: true });
  // A server also reports, unasked, the flags that another client has just changed.
  const asked = fetched.filter(({ uid, size }) => uids.includes(uid) && size !== undefined);
  return Promise.all(asked.map((one) => messageOf(one, shelf)));
}

/** Leaves its folder open. */
export async function messageById(client: ImapFlow, id: string): Promise<Message> {
  const location = locationOf(id);
  await reopen(client, location);
  const [message] = await messagesAt(client, location, [location.uid]);
  if (!message) throw gone(location);
  return message;
}

/** In the folder that is open, in ascending order. */
export async function uidsOf(client: ImapFlow, query: SearchObject): Promise<number[]> {
  const uids = await client.search({ ...query, deleted: false }, { uid: true });
  if (!uids) throw toolError('failed', 'The IMAP server refused the search.');
  return uids;
}
