/** `POST /hooks/AGENT`. Its sender is not the owner, so it learns nothing of the fleet but what became of its own request. */
import { createHmac, randomUUID } from 'node:crypto';
import { type Context, Hono } from 'hono';
import { lineIsFull, MAX_DATA_BYTES } from '../../queues/admissions.ts';
import { DEFAULT_TASK, WEBHOOK_TASK } from '../../src/config/agent.ts';
import { isHalted } from '../../src/governance/brakes.ts';
import { whyNoRoom } from '../../src/governance/disk-halt.ts';
import { answers } from '../../src/store/connection.ts';
import { sha256 } from '../../src/system/digest.ts';
import type { Fleet } from '../operations/fleet.ts';
import { textOf } from './hook-body.ts';
import { bearerOf, isSame } from './passes.ts';
import { rateLimit } from './rate.ts';
import { refuse } from './refusal.ts';
import { bodyUpTo, tooLarge } from './size.ts';

const WRONG_SECRET =
  'Send this webhook\'s secret as "Authorization: Bearer SECRET", or sign the body with it in X-Hub-Signature-256.';

const CHALLENGE = { 'WWW-Authenticate': 'Bearer' };
const LATER = { 'Retry-After': '60' };

export function hookRoutes(fleet: Fleet): Hono {
  const { settings, clock } = fleet.setup;
  const hooks = new Map(
    Object.entries(settings.webhooks).map(([agent, { secret, perMinute }]) => [
      agent.normalize(),
      { secret, perMinute, wait: rateLimit(perMinute, clock) },
    ]),
  );
  // An agent without a webhook is checked against this, so that its refusal takes the same course.
  const decoy = randomUUID();

  const app = new Hono().post('/hooks/:agent', bodyUpTo(MAX_DATA_BYTES), async (c) => {
    const agent = c.req.param('agent').normalize();
    const hook = hooks.get(agent);
    if (!(await knows(c, hook?.secret ?? decoy)) || !hook) return refuse(c, 401, WRONG_SECRET, CHALLENGE);
    if (c.req.header('X-GitHub-Event') === 'ping') return c.json({ ok: true });

    const seconds = hook.wait();
    if (seconds > 0) {
      const why = `Too many requests: the limit is ${hook.perMinute} a minute.`;
      return refuse(c, 429, why, { 'Retry-After': String(seconds) });
    }
    if ((c.req.header('Content-Encoding')?.toLowerCase() ?? 'identity') !== 'identity')
      return refuse(c, 415, 'The body must not be compressed.');
    const data = await textOf(Buffer.from(await c.req.arrayBuffer()), c.req.header('Content-Type'));
    if (data === undefined) return refuse(c, 415, 'The body must be text.');
    return Buffer.byteLength(data) > MAX_DATA_BYTES
      ? tooLarge(c, MAX_DATA_BYTES)
      : admit(c, fleet, agent, data);
  });
  // Past here a sender would be told to send the owner's token.
  return app.all('/hooks/*', (c) =>
    refuse(c, 401, `A webhook is POST /hooks/AGENT, with no slash at its end. ${WRONG_SECRET}`, CHALLENGE),
  );
}

async function knows({ req }: Context, secret: string): Promise<boolean> {
  // A header is read as Latin-1, and curl sends UTF-8.
  const bearer = bearerOf(req.header('Authorization'));
  if (isSame(bearer, secret) || isSame(Buffer.from(bearer, 'latin1').toString(), secret)) return true;
  const signature = req.header('X-Hub-Signature-256');
  if (signature === undefined) return false;
  const digest = createHmac('sha256', secret).update(Buffer.from(await req.arrayBuffer()));
  return isSame(signature.toLowerCase(), `sha256=${digest.digest('hex')}`);
}

async function admit(c: Context, { redis, admissions, setup }: Fleet, name: string, data: string) {
  const cannotRun = (why: string): Response => {
    setup.log.warn(`A webhook for ${name} was turned away: ${why}`);
    return refuse(c, 503, "The agent cannot run. The hub's log says why.", LATER);
  };
  const agent = setup.roster.find(name);
  if (typeof agent === 'string') return cannotRun(agent);
  if (!(await answers(redis))) return refuse(c, 503, 'The store is down, so nothing was queued.', LATER);
  const noRoom = await whyNoRoom(redis, setup);
  if (noRoom) return cannotRun(noRoom);

  // The prefix keeps a sender from taking the ids of the owner's own programs.
  const key = c.req.header('Idempotency-Key') || c.req.header('X-GitHub-Delivery');
  const id = key ? `hook:${sha256(key).slice(0, 32)}` : undefined;
  const result = await admissions.submit(
    {
      agent: name,
      task: agent.task === DEFAULT_TASK ? WEBHOOK_TASK : agent.task,
      data: data || undefined,
      id,
    },
    'queued',
  );
  if (result.status === 'refused')
    return result.why === lineIsFull(name) ? refuse(c, 429, `${result.why}.`, LATER) : cannotRun(result.why);
  const repeated = result.status === 'repeated';
  return c.json({ runId: result.runId, repeated, halted: await isHalted(redis) }, repeated ? 200 : 202);
}
