import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { sdkFetch } from '../../src/models/sdk-fetch.ts';
import { serving } from '../support/serving.ts';

test.each(['text/event-stream', 'text/plain', 'application/json'])(
  'a stream labelled %s is read',
  async (type) => {
    const baseURL = await serving((response) =>
      response.writeHead(200, { 'content-type': type }).end('data: {"id":"one"}\n\ndata: [DONE]\n\n'),
    );
    const { chat } = new OpenAI({ baseURL, apiKey: 'none', fetch: sdkFetch });
    const chunks = [];
    for await (const chunk of await chat.completions.create({ model: 'm', messages: [], stream: true }))
      chunks.push(chunk);
    expect(chunks).toEqual([{ id: 'one' }]);
  },
);

test('a reply that is cut short is an error, and not a shorter reply', async () => {
  const url = await serving((response) =>
    response.writeHead(200, { 'content-length': 100 }).write('{}', () => response.destroy()),
  );
  await expect(sdkFetch(url)).rejects.toThrow('aborted');
});
