// A Chat Completions server with no latency, in a process of its own. It refuses a history that is not whole and in order.
import { createServer } from 'node:http';
import { answerOf, INSTRUCTIONS, parseTask, readPage, TOOL } from './workload.mjs';

const blank = () => ({ steps: 0, streamed: 0, requestBytes: 0, newBytes: 0, refused: [], arrivals: {} });
let tally = blank();
/** The first replies are held back until this many runs have asked, so that all are under way at once. */
let gathering = { runs: 0, held: [] };

const textOf = ({ content }) => (Array.isArray(content) ? content.map(({ text }) => text).join('') : content);

function whyRefused({ messages: [system, , ...steps], tools = [] }, job) {
  if (!textOf(system).includes(INSTRUCTIONS)) return 'the instructions are missing';
  if (!tools.some((tool) => tool.function.name === TOOL.name)) return 'the tool is missing';
  for (let at = 0; at < steps.length; at += 2) {
    const [reply, result, page] = [steps[at], steps[at + 1], at / 2 + 1];
    const [call] = reply.tool_calls ?? [];
    if (!call || JSON.parse(call.function.arguments).page !== page)
      return `the call for page ${page} is missing`;
    if (result?.tool_call_id !== call.id) return `page ${page} does not answer its call`;
    if (!textOf(result).includes(readPage({ ...job, page }))) return `page ${page} is not whole`;
  }
}

const calling = (name, args) => ({
  role: 'assistant',
  content: `Page ${args.page} comes next, so I will read it.`,
  tool_calls: [
    { id: `call_${args.page}`, type: 'function', function: { name, arguments: JSON.stringify(args) } },
  ],
});

function replyTo({ messages, tool_choice: choice }, { report, pages, bytes, fault }) {
  const page = messages.filter(({ role }) => role === 'tool').length + 1;
  if (choice !== 'none' && fault === 'loop') return calling(TOOL.name, { report, page: 1, bytes });
  if (choice === 'none' || page > pages) return { role: 'assistant', content: answerOf({ report, pages }) };
  return calling(page === 1 && fault in TOOL_OF_FAULT ? TOOL_OF_FAULT[fault] : TOOL.name, {
    report,
    page,
    bytes,
  });
}

/** The soak's home has these tools, but for the first. */
const TOOL_OF_FAULT = { stray: 'no_such_tool', throws: 'break_down', write: 'file_page', red: 'burn_page' };

/** Each is a status and a body. Only the last is given again when the request is. */
const FAILURES = {
  limited: [429, '{"error":{"message":"slow down"}}'],
  down: [503, '{"error":{"message":"overloaded"}}'],
  garbled: [200, '{"choices":'],
  refused: [400, '{"error":{"message":"flagged by the content policy"}}'],
};
const failed = new Set();
let replies = 0;

function send(response, { stream, model }, message, usage) {
  const head = { id: `chatcmpl-${replies++}`, created: 1, model };
  const finish = message.tool_calls ? 'tool_calls' : 'stop';
  if (!stream) {
    const choices = [{ index: 0, message, finish_reason: finish }];
    response.setHeader('content-type', 'application/json');
    return response.end(JSON.stringify({ ...head, object: 'chat.completion', choices, usage }));
  }
  const [call] = message.tool_calls ?? [];
  const piece = (part) => ({ tool_calls: [{ index: 0, ...part }] });
  const deltas = [
    { role: 'assistant', content: '' },
    ...message.content.split(/(?= )/).map((content) => ({ content })),
    ...(call ? [piece({ ...call, function: { name: call.function.name, arguments: '' } })] : []),
    ...(call?.function.arguments.split(/(?=,)/) ?? []).map((text) =>
      piece({ function: { arguments: text } }),
    ),
  ];
  response.setHeader('content-type', 'text/event-stream');
  for (const chunk of [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: finish }] },
    { choices: [], usage },
  ])
    response.write(`data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk })}\n\n`);
  response.end('data: [DONE]\n\n');
}

function answer(bytes, response, arrival) {
  const body = JSON.parse(bytes);
  const job = parseTask(textOf(body.messages[1]));
  const why = job ? !job.fault && whyRefused(body, job) : 'the task is missing';
  if (why) tally.refused.push(why);
  if (why) return response.writeHead(400).end(JSON.stringify({ error: { message: why } }));
  if (job.fault in FAILURES && !failed.delete(job.report)) {
    const [status, text] = FAILURES[job.fault];
    if (job.fault !== 'refused') failed.add(job.report);
    return response.writeHead(status, { 'content-type': 'application/json', 'retry-after-ms': 50 }).end(text);
  }

  const message = replyTo(body, job);
  const args = message.tool_calls?.[0].function.arguments;
  tally.steps++;
  tally.streamed += Number(body.stream === true);
  tally.requestBytes += bytes.length;
  tally.newBytes += message.content.length + (args ? args.length + job.bytes : 0);
  tally.arrivals[job.report] ??= Number(arrival) / 1e6;
  const usage = {
    prompt_tokens: bytes.length >> 2,
    completion_tokens: 30,
    total_tokens: (bytes.length >> 2) + 30,
  };
  gathering.held.push(() => send(response, body, message, usage));
  if (gathering.held.length < gathering.runs) return;
  for (const release of gathering.held) release();
  gathering = { runs: 0, held: [] };
}

const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  const [arrival, chunks] = [process.hrtime.bigint(), []];
  request
    .on('data', (chunk) => chunks.push(chunk))
    .on('end', () => answer(Buffer.concat(chunks), response, arrival));
});
server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }, () =>
  process.send(`http://127.0.0.1:${server.address().port}/v1`),
);
process.on('disconnect', () => process.exit());
// Each message takes the tally since the one before.
process.on('message', ({ gather = 0 }) => {
  process.send(tally);
  [tally, gathering] = [blank(), { runs: gather, held: [] }];
});
