// What the fleet sees around it: a model, and the service that its tool writes to. The ledger is kept here, apart from the product.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const WRITES_PER_TASK = 2;
const WRITE_MS = 20;

export const toolFile = (url) => `
export default {
  name: 'pay', description: 'Pays. It cannot be repeated.', risk: 'yellow', timeout: '5m', input: { type: 'object' },
  async run(args, { signal, secret }) {
    const body = JSON.stringify({ ...args, machine: secret('MACHINE') });
    return (await fetch('${url}/pay', { method: 'POST', body, signal })).text();
  },
};
`;

/** Told that a write's outcome is unknown, this model tries it again, so only the harness stands in the way. */
function replyTo(messages) {
  const task = Number(/task (\d+)/.exec(JSON.stringify(messages.filter(({ role }) => role === 'user')))[1]);
  const results = messages.filter(({ role }) => role === 'tool');
  const paid = results.filter(({ content }) => content.includes('receipt')).length;
  if (paid === WRITES_PER_TASK || results.length - paid > 1)
    return { task, message: { content: 'Finished.' } };
  const call = { name: 'pay', arguments: JSON.stringify({ task, part: paid }) };
  const tool_calls = [{ id: `c${results.length}`, type: 'function', function: call }];
  return { task, message: { content: 'It is due.', tool_calls } };
}

export async function startWorld() {
  const world = {
    /** Each effect, in the order in which it happened. */
    ledger: [],
    /** When the model was asked about each task. */
    asked: [],
    /** The writes that have had their effect, and get no answer; and how many more of those each machine is to have. */
    hung: [],
    toHang: {},
    /** Until this holds no write is answered, so that the quicker workers leave some tasks to the others. */
    mayAnswer: () => true,
  };
  const answer = async (request, response) => {
    const body = await json(request);
    if (request.url !== '/pay') {
      const { task, message } = replyTo(body.messages);
      world.asked.push({ task, at: performance.now() });
      const usage = { prompt_tokens: 100, completion_tokens: 20 };
      response.setHeader('content-type', 'application/json');
      return response.end(JSON.stringify({ choices: [{ message, finish_reason: 'stop' }], usage }));
    }
    const effect = { ...body, at: performance.now() };
    world.ledger.push(effect);
    if (!(world.toHang[body.machine]-- > 0)) {
      do await sleep(WRITE_MS);
      while (!world.mayAnswer());
      return response.end(`receipt for part ${'ab'[body.part]}`);
    }
    world.hung.push(effect);
    response.on('close', () => {
      effect.abortedAt = performance.now();
    });
  };
  const server = createServer(
    (request, response) => void answer(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(world, { url: `http://127.0.0.1:${server.address().port}` });
}
