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
    streaming: given.streams,
    configuration: { baseURL: given.url },
  }),
  tools: [tool(readPage, { name: TOOL.name, description: TOOL.description, schema: TOOL.input })],
  prompt: INSTRUCTIONS,
  checkpointer: SqliteSaver.fromConnString(join(given.folder, 'checkpoints.db')),
});

serve(async (content, { report }) => {
  const options = { configurable: { thread_id: report }, recursionLimit: 500 };
  const { messages } = await agent.invoke({ messages: [{ role: 'user', content }] }, options);
  return messages.at(-1).content;
});
