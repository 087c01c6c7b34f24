/** Writes the log's lines at once. One that cannot be written, as on a full disk, is dropped and counted: a log must stop nothing. */
import { writeSync } from 'node:fs';
import type { DestinationStream } from 'pino';
import { codeOf } from '../system/errors.ts';
import { count } from '../system/text.ts';

const WARN = 40;

/** How long to wait for a pipe whose reader is behind. */
const BUSY_MS = 10;

export function linesTo(descriptor: number): DestinationStream {
  let lost = { lines: 0, code: '' };
  let isMidLine = false;

  const put = (line: string): void => {
    const bytes = Buffer.from(isMidLine ? `\n${line}` : line);
    for (let at = 0; at < bytes.length; ) {
      try {
        at += writeSync(descriptor, bytes, at);
        isMidLine = at < bytes.length;
      } catch (error) {
        if (codeOf(error) !== 'EAGAIN' && codeOf(error) !== 'EBUSY') throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, BUSY_MS);
      }
    }
  };
  const tellOfLost = (): void => {
    const msg = `${count(lost.lines, 'line')} of this log could not be written (${lost.code}).`;
    put(`${JSON.stringify({ level: WARN, time: new Date().toISOString(), pid: process.pid, msg })}\n`);
    lost = { lines: 0, code: '' };
  };
  return {
    write(line) {
      try {
        if (lost.lines > 0) tellOfLost();
        put(line);
      } catch (error) {
        lost = { lines: lost.lines + 1, code: codeOf(error) ?? 'an error' };
      }
    },
  };
}
