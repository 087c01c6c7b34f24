import type { Readable } from 'node:stream';
import { count } from '../system/text.ts';
import { withoutMiddle } from './dropped.ts';

/** A secret that a cut has split is no longer recognised, so this much on each side of the cut is read and then dropped. */
const MARGIN = 4096;

/** Keeps the start and the end of a stream, about `limit` bytes in all, however much it brings. */
export function capture(stream: Readable, limit: number, redact: (text: string) => string): () => string {
  const half = limit / 2 + MARGIN;
  let chunks: Buffer[] = [];
  let [held, total] = [0, 0];
  const ends = (): [Buffer, Buffer] => {
    const all = Buffer.concat(chunks);
    return [all.subarray(0, half), all.subarray(Math.max(half, all.length - half))];
  };
  stream.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    [held, total] = [held + chunk.length, total + chunk.length];
    if (held > 4 * half) [chunks, held] = [ends(), 2 * half];
  });
  return () => {
    if (total <= 2 * half) return Buffer.concat(chunks).toString();
    const [head, tail] = ends();
    const start = Buffer.from(redact(head.toString())).subarray(0, -MARGIN);
    const end = Buffer.from(redact(tail.toString())).subarray(MARGIN);
    return withoutMiddle(start.toString(), end.toString(), {
      dropped: count(total - limit, 'byte'),
      limit: count(limit, 'byte'),
    });
  };
}
