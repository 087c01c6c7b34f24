/** The models. They bill each reply that they complete, whether or not its caller is still alive. */

import { chatReply } from '../../support/provider/replies.ts';
import { chatRules } from '../../support/provider/rules.ts';
import { TARIFFS } from '../fleet.ts';
import { listen } from './listen.ts';

const LATENCY_MS = [100, 400];

export const MODEL_FAULTS = {
  'provider 500': ({ send }) => send(500, { error: { message: 'The server had an error.' } }),
  'provider 429': ({ send }) => send(429, { error: { message: 'Slow down.' } }, { 'retry-after': '1' }),
  'provider resets': ({ request }) => request.socket.resetAndDestroy(),
  'provider hangs': () => {},
  'provider sends garbage': ({ send }, { variant }) => send(200, GARBAGE[variant % GARBAGE.length]),
};

const GARBAGE = ['<html>Bad gateway</html>', '{"choices":[{"message":{"role":"assis', '{"choices":[]}', ''];

/** The verbs of each step. No item is asked for twice, so an effect that is repeated is the harness's doing. */
const PLANS = {
  cheap: [
    ['look', 'look'],
    ['save', 'send'],
  ],
  dear: [['look'], ['look'], ['look'], ['look']],
};

export async function startModelServer({ calls, clock, injected }) {
  const bill = [];
  const url = await listen(async (exchange) => {
    const body = JSON.parse(exchange.body);
    const { system, task: asked, step } = chatRules(body);
    const [agent, task] = [/agent \[(.+?)\]/.exec(system)[1], /task \[(.+?)\]/.exec(asked)[1]];
    const process = exchange.request.headers.authorization.replace('Bearer ', '');
    const call = { stage: 'model', process, agent, task, item: step };

    const armed = calls.takeFault(body.model);
    await calls.serve(call, armed ? undefined : LATENCY_MS);
    if (armed) {
      injected.push(armed.fault);
      return MODEL_FAULTS[armed.fault](exchange, armed);
    }

    const tariff = body.model === 'dear' ? 'dear' : 'cheap';
    const verbs = (body.tool_choice !== 'none' && PLANS[tariff][step]) || [];
    const usage = {
      input: Buffer.byteLength(exchange.body) >> 2,
      output: Math.min(body.max_tokens, tariff === 'dear' ? Infinity : 30),
      cached: 0,
    };
    const { price } = TARIFFS[tariff];
    const usd = (usage.input * price.input + usage.output * price.output) / 1e6;
    bill.push({ agent, task, usd, days: clock.datesVisited() });
    exchange.send(200, chatReply({ ...replyOf(call, verbs), usage }, body, {}).whole);
  });
  return { url, bill };
}

const ITEMS = ['apples', 'bread', 'cheese', 'dates', 'eggs', 'figs', 'grapes', 'honey'];

/** Items differ by a word, since the validators do not take a changed number for progress. */
const replyOf = ({ agent, task, item: step }, verbs) => ({
  text: verbs.length > 0 ? `On to ${ITEMS[2 * step]}.` : 'That is all.',
  calls: verbs.map((verb, index) => ({
    tool: `${agent}_${verb}`,
    args: { task, item: ITEMS[2 * step + index] },
  })),
});
