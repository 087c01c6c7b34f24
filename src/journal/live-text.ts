/** A model's words as they come, from the worker to whoever watches the run. They are not stored: the journal has the reply. */
import { z } from 'zod';
import { type Redis, subscribe } from '../store/connection.ts';
import { PREFIX } from '../store/keys.ts';
import type { Service } from '../system/service.ts';
import { parseJson } from '../system/text.ts';
import type { Lease } from './lease.ts';

/** The call began when the journal had `after` events. `offset` shows a listener whether it has missed a piece. */
const pieceSchema = z.object({ after: z.number(), offset: z.number(), text: z.string() });

export type Piece = z.infer<typeof pieceSchema>;

const channelOf = (runId: string): string => `${PREFIX}:text:${runId}`;

/** For the run's next model call. */
export function speakerOf(redis: Redis, { run, length: after }: Lease): (text: string) => void {
  let offset = 0;
  return (text) => {
    if (redis.status === 'ready')
      redis.publish(channelOf(run.runId), JSON.stringify({ after, offset, text })).catch(() => {});
    offset += text.length;
  };
}

export const listenTo = (redis: Redis, runId: string, onPiece: (piece: Piece) => void): Promise<Service> =>
  subscribe(redis, channelOf(runId), (message) => {
    const { data } = pieceSchema.safeParse(parseJson(message));
    if (data) onPiece(data);
  });
