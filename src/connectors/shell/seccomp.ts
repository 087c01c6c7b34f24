/**
 * The system calls that a sandbox may not make. A Unix socket can be reached through a read-only mount, and an abstract
 * one through a shared network, and behind either may be Docker, a session's bus or Redis. So none can be opened.
 */

/** `refused` are add_key, request_key and keyctl, since no namespace hides the owner's keyring. */
const PROCESSORS = {
  x64: { audit: 0xc000003e, socket: 41, socketpair: 53, refused: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, socket: 198, socketpair: 199, refused: [217, 218, 219] },
  arm: { audit: 0x40000028, socket: 281, socketpair: 288, refused: [309, 310, 311] },
};

/** io_uring makes sockets without the call for it. */
const IO_URING_SETUP = 425;
const X32_CALLS = 0x40000000;
const FAMILIES = { inet: 2, inet6: 10, netlink: 16 };
/** A pair of datagram sockets could be connected anew, to anything. */
const PAIRS = { stream: 1, seqpacket: 5 };
const OFFSET = { call: 0, processor: 4, first: 16, second: 24 };

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, operand: number];

const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const REFUSE: Instruction = [0x06, 0, 0, 0x00050001];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const mask = (bits: number): Instruction => [0x54, 0, 0, bits];
const ifEqual = (value: number, ...then: Instruction[]): Instruction[] => [
  [0x15, 0, then.length, value],
  ...then,
];
const ifAtLeast = (value: number, then: Instruction): Instruction[] => [[0x35, 0, 1, value], then];
const allowOnly = (values: Record<string, number>): Instruction[] => [
  ...Object.values(values).flatMap((value) => ifEqual(value, ALLOW)),
  REFUSE,
];

export const hasFilter = (processor: string): boolean => Object.hasOwn(PROCESSORS, processor);

/** A classic BPF program. All of these processors are little-endian, and a program for any other can do nothing. */
export function seccompFilter(): Buffer {
  const rules = Object.values(PROCESSORS).flatMap(({ audit, socket, socketpair, refused }) =>
    ifEqual(
      audit,
      load(OFFSET.call),
      ...ifAtLeast(X32_CALLS, REFUSE),
      ...[IO_URING_SETUP, ...refused].flatMap((call) => ifEqual(call, REFUSE)),
      ...ifEqual(socket, load(OFFSET.first), ...allowOnly(FAMILIES)),
      ...ifEqual(socketpair, load(OFFSET.second), mask(0xf), ...allowOnly(PAIRS)),
      ALLOW,
    ),
  );
  return Buffer.concat(
    [load(OFFSET.processor), ...rules, REFUSE].map(([code, skipIfTrue, skipIfFalse, operand]) => {
      const bytes = Buffer.from([code, 0, skipIfTrue, skipIfFalse, 0, 0, 0, 0]);
      bytes.writeUInt32LE(operand, 4);
      return bytes;
    }),
  );
}
