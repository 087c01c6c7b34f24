import { z } from 'zod';
import { shortId } from '../../../src/system/text.ts';
import { colours, printable } from './terminal.ts';

const entrySchema = z.object({
  level: z.number(),
  time: z.string(),
  msg: z.string().default(''),
  agent: z.string().optional(),
  runId: z.string().optional(),
  /** Of a message for the owner. */
  kind: z.string().optional(),
  err: z.object({ message: z.string() }).optional().catch(undefined),
});

const [WARN, ERROR] = [40, 50];

/** Shows pino's lines to a person. */
export function readableLog(
  stream: NodeJS.WriteStream,
  show = (text: string): unknown => stream.write(text),
): { write(line: string): void } {
  const c = colours(stream);
  // It may be a file on a full disk, and that error could only be reported here again.
  stream.on('error', () => {});
  return {
    write(line) {
      const { level, time, msg, agent, runId, kind, err } = entrySchema.parse(JSON.parse(line));
      const paint = level >= ERROR ? c.red : level >= WARN ? c.yellow : String;
      const parts = [
        c.dim(new Date(time).toTimeString().slice(0, 8)),
        agent && c.bold(printable(agent)),
        kind && c.bold(paint(`${kind}:`)),
        paint(printable(err ? `${msg}: ${err.message}` : msg)),
        runId && c.dim(shortId(runId)),
      ];
      // A progress line may be in the way.
      show(`${stream.isTTY ? '\r\x1b[K' : ''}${parts.filter(Boolean).join(' ')}\n`);
    },
  };
}
