// LangGraph.js: its prebuilt agent, with its SQLite checkpointer.
import { join } from 'node:path';
import { tool } from '@langchain/core/tools';
import { createReactAgent } from '@langchain/langgraph/prebuilt';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { ChatOpenAI } from '@langchain/openai';
import { INSTRUCTIONS, readPage, TOOL } from '../rig/workload.mjs';
import { given, serve } from './serve.mjs';

const agent = createReactAgent({
  llm: new ChatOpenAI({
    model: 'm',
    apiKey: 'none',
    configuration: { baseURL: given.url },
  }),
  tools: [tool(readPage, { name: TOOL.name, description: TOOL.description, schema: TOOL.input })],
  prompt: INSTRUCTIONS,
  checkpointer: SqliteSaver.fromConnString(join(given.folder, 'checkpoints.db')),
});

// The model streams when the graph is asked for its messages. Its own `streaming` option would download a tokenizer.
async function streamed(input, options) {
  let state;
  for await (const [mode, chunk] of await agent.stream(input, {
    ...options,
    streamMode: ['messages', 'values'],
  }))
    if (mode === 'values') state = chunk;
  return state;
}

serve(async (content, { report }) => {
  const input = { messages: [{ role: 'user', content }] };
  const options = { configurable: { thread_id: report }, recursionLimit: 500 };
  const { messages } = await (given.streams ? streamed(input, options) : agent.invoke(input, options));
  return messages.at(-1).content;
});
