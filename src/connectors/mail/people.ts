/** Senders and recipients. A recipient is parsed once, here, and only what comes out reaches a header or the envelope. */
import { domainToASCII } from 'node:url';
import { type Address, addressParser } from 'postal-mime';
import { ownAddresses } from '../../config/owner.ts';
import type { Settings } from '../../config/settings.ts';
import { oneLine } from '../../system/text.ts';
import { mended } from '../../system/windows-1252.ts';
import { toolError } from '../../tools/tool.ts';

export interface Person {
  name: string;
  address: string;
}

const LOCAL_PART = /^[\p{L}\p{M}\p{N}!#$%&'*+/=?^_`{|}~.-]{1,128}$/u;
/** One that ends in a number has been rewritten as an IP address: `1.2` as `1.0.0.2`. */
const HOST = /^([a-z\d-]+\.)*(?!\d+$)[a-z\d-]+$/;
/** `ana@example.com <ana@example.com>`, as mail programs show someone who has no name. */
const NAMED_BY_ADDRESS = /(?<=^|[\s,;])["']{0,2}([^\s"<>,;]+@[^\s"'<>,;]+)["']{0,2}\s*<(\1)>/gi;

/** A group counts as its members. */
export const peopleIn = (addresses: (Address | undefined)[] = []): Person[] =>
  addresses
    .flatMap((one) => one?.group ?? one ?? [])
    .map(({ name, address }) => ({ name: oneLine(mended(name), 200), address: oneLine(address, 400) }));

export function shown({ name, address }: Person): string {
  if (name === '' || name === address) return address;
  return `${/[,;:@<>()"]/.test(name) ? JSON.stringify(name) : name} <${address}>`;
}

/** With its domain in ASCII, where a look-alike shows. Undefined if servers may disagree on where it leads. */
function deliverable(address: string): string | undefined {
  const [local = '', domain = '', ...rest] = address.split('@');
  const host = /^[\p{L}\p{M}\p{N}.-]+$/u.test(domain) ? domainToASCII(domain) : '';
  const isSound = rest.length === 0 && LOCAL_PART.test(local) && HOST.test(host);
  return isSound ? `${local}@${host}` : undefined;
}

/** Only ASCII is folded: the Kelvin sign would become a `k`. */
export const keyOf = (address: string): string =>
  (deliverable(address) ?? address).replace(/[A-Z]/g, (letter) => letter.toLowerCase());

export const isOwn = ({ address }: Person, settings: Settings): boolean =>
  ownAddresses(settings).map(keyOf).includes(keyOf(address));

/** A name that could be read as an address is left out. */
export function recipient({ name, address }: Person): Person {
  const sound = deliverable(address);
  if (!sound)
    throw toolError('invalid', `${JSON.stringify(address || name)} is not an address that mail can go to.`);
  return { name: /[@<>\p{C}]/u.test(name) ? '' : name, address: sound };
}

/** What the model wrote. The parser makes a name of whatever it cannot place, so each `@` has to be accounted for. */
export const recipientsIn = (texts: string[] = []): Person[] =>
  texts.flatMap((given) => {
    const text = given.replace(NAMED_BY_ADDRESS, '<$2>');
    const people = peopleIn(addressParser(text, { flatten: true }));
    if (text.trim() !== '' && (people.length === 0 || text.split('@').length - 1 > people.length))
      throw toolError(
        'invalid',
        `It is not clear whom ${JSON.stringify(given)} means. Write each recipient as ana@example.com or Ana <ana@example.com>.`,
      );
    return people.map(recipient);
  });
