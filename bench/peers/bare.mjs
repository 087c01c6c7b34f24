// The least that does the job: a loop over node:http, with no checks and nothing kept.
import { request } from 'node:http';
import { INSTRUCTIONS, readPage, TOOL } from '../rig/workload.mjs';
import { given, serve } from './serve.mjs';

const tools = [
  { type: 'function', function: { name: TOOL.name, description: TOOL.description, parameters: TOOL.input } },
];

const post = (body) =>
  new Promise((resolve, reject) => {
    const options = { method: 'POST', headers: { 'content-type': 'application/json' } };
    request(`${given.url}/chat/completions`, options, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (chunk) => {
        text += chunk;
      });
      response.on('end', () => resolve(text));
    })
      .on('error', reject)
      .end(JSON.stringify(body));
  });

function assemble(events) {
  const message = { role: 'assistant', content: '' };
  for (const [, json] of events.matchAll(/^data: (\{.*)/gm)) {
    const { content = '', tool_calls: pieces } = JSON.parse(json).choices[0]?.delta ?? {};
    message.content += content;
    if (pieces && message.tool_calls)
      message.tool_calls[0].function.arguments += pieces[0].function.arguments;
    message.tool_calls ??= pieces;
  }
  return message;
}

serve(async (task) => {
  const messages = [
    { role: 'system', content: INSTRUCTIONS },
    { role: 'user', content: task },
  ];
  for (;;) {
    const text = await post({ model: 'm', messages, tools, stream: given.streams });
    const message = given.streams ? assemble(text) : JSON.parse(text).choices[0].message;
    if (!message.tool_calls) return message.content;
    messages.push(message);
    for (const { id, function: call } of message.tool_calls)
      messages.push({ role: 'tool', tool_call_id: id, content: readPage(JSON.parse(call.arguments)) });
  }
});
