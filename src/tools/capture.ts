import type { Readable } from 'node:stream';

/** A secret that a cut has split is no longer recognised, so this much on each side of the cut is read and then dropped. */
const MARGIN = 4096;

/** Keeps the start and the end of a stream, about `limit` bytes in all, however much it brings. */
export function capture(stream: Readable, limit: number, redact: (text: string) => string): () => string {
  const half = limit / 2 + MARGIN;
  let head = Buffer.alloc(0);
  let tail = Buffer.alloc(0);
  let total = 0;
  stream.on('data', (chunk: Buffer) => {
    total += chunk.length;
    const room = half - head.length;
    if (room > 0) head = Buffer.concat([head, chunk.subarray(0, room)]);
    tail = Buffer.concat([tail, chunk.subarray(room)]).subarray(-half);
  });
  return () => {
    if (total <= 2 * half) return Buffer.concat([head, tail]).toString();
    const start = Buffer.from(redact(head.toString())).subarray(0, -MARGIN);
    const end = Buffer.from(redact(tail.toString())).subarray(MARGIN);
    return `${start.toString()}\n[… ${total - limit} bytes left out …]\n${end.toString()}`;
  };
}
