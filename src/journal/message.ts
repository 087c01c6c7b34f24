import { z } from 'zod';

/** What the harness says to the owner. A webhook gets it as it stands here, with an id and a time. */
export const messageSchema = z.object({
  kind: z.enum(['report', 'approval', 'alert', 'recovery', 'warning', 'summary', 'digest']),
  text: z.string(),
  agent: z.string().optional(),
  runId: z.string().optional(),
  outcome: z.string().optional(),
  approvalId: z.string().optional(),
});

/** `to` names its destinations. By default it goes to all, though only one that `isPublishable` goes to an audience. */
export type Message = z.infer<typeof messageSchema> & { to?: readonly string[]; isPublishable?: boolean };
