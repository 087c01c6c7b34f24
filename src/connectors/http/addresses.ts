/** What an IP address is. Pure. */
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** Where the IPv4 address begins, in bytes, in each kind of IPv6 address that carries one. */
const CARRIERS = Object.entries({
  '::ffff:0:0/96': 12,
  '::ffff:0:0:0/96': 12,
  '64:ff9b::/96': 12,
  '2002::/16': 2,
}).map(([range, start]) => ({ range: ipaddr.parseCIDR(range), start }));

const parse = (address: string): Address => ipaddr.parse(address.replace(/%.*/, ''));

function unwrap(text: string): Address {
  const address = parse(text);
  const carrier = address.kind() === 'ipv6' && CARRIERS.find(({ range }) => address.match(range));
  return carrier
    ? ipaddr.fromByteArray(address.toByteArray().slice(carrier.start, carrier.start + 4))
    : address;
}

export const isSame = (one: string, other: string): boolean =>
  unwrap(one).toString() === unwrap(other).toString();

/** A connection to the unspecified address arrives at this machine too. */
export const isThisMachine = (address: string, own: string[]): boolean =>
  ['loopback', 'unspecified'].includes(unwrap(address).range()) || own.some((one) => isSame(one, address));

/** An ordinary address of the internet. Every range with a special use is not, known today or not. */
export function isPublic(text: string, own: string[]): boolean {
  const address = parse(text);
  if (address.range() !== 'unicast') return false;
  if (address.kind() === 'ipv6' && !address.match(GLOBAL_IPV6)) return false;
  return !isThisMachine(text, own);
}
