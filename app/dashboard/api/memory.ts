import { Hono } from 'hono';
import { z } from 'zod';
import type { HubView } from '../../operations/fleet.ts';
import {
  addFact,
  confirmProposal,
  editFact,
  findEntry,
  forgetEntries,
  LIFE_HINT,
  listMemory,
  parseLife,
} from '../../operations/memory.ts';
import { BY, bodyOf, found } from './request.ts';

const expires = z
  .string()
  .transform(parseLife)
  .refine((life) => life !== undefined, `expected ${LIFE_HINT}`)
  .optional();

const addition = z.strictObject({ text: z.string(), expires });
const edit = addition
  .partial()
  .refine((given) => Object.keys(given).length > 0, 'give text, expires or both');
const confirmation = z.strictObject({ expires });

export function memoryRoutes({ fleet: { redis, setup } }: HubView): Hono {
  const desk = { redis, clock: setup.clock, by: BY };
  const known = (prefix: string): Promise<string> => found(() => findEntry(desk, prefix));
  return new Hono()
    .get('/', async (c) => c.json((await listMemory(desk)).facts))
    .get('/proposals', async (c) => c.json((await listMemory(desk)).proposals))
    .post('/', async (c) => {
      const { text, expires: life } = await bodyOf(c, addition);
      return c.json(await addFact(desk, { text, life }, setup.redact), 201);
    })
    .patch('/:id', async (c) => {
      const { text, expires: life } = await bodyOf(c, edit);
      return c.json(await editFact(desk, { id: await known(c.req.param('id')), text, life }, setup.redact));
    })
    .delete('/:id', async (c) =>
      c.json({ forgotten: await forgetEntries(desk, [await known(c.req.param('id'))]) }),
    )
    .post('/:id/confirm', async (c) => {
      const { expires: life } = await bodyOf(c, confirmation);
      return c.json(await confirmProposal(desk, { id: await known(c.req.param('id')), life }, setup.redact));
    });
}
