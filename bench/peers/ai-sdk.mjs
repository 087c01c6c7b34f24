// Vercel's AI SDK loop. It keeps nothing.
import { createOpenAI } from '@ai-sdk/openai';
import { generateText, jsonSchema, stepCountIs, streamText, tool } from 'ai';
import { INSTRUCTIONS, readPage, TOOL } from '../rig/workload.mjs';
import { given, serve } from './serve.mjs';

const settings = {
  model: createOpenAI({ baseURL: given.url, apiKey: 'none' }).chat('m'),
  system: INSTRUCTIONS,
  tools: {
    [TOOL.name]: tool({
      description: TOOL.description,
      inputSchema: jsonSchema(TOOL.input),
      execute: readPage,
    }),
  },
  stopWhen: stepCountIs(200),
};

serve(async (prompt) =>
  given.streams
    ? streamText({ ...settings, prompt }).text
    : (await generateText({ ...settings, prompt })).text,
);
