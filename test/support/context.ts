import { expect } from 'vitest';
import { stringify } from 'yaml';
import { LEDGER_TOOLS, startFleet } from './fleet.ts';
import { agentFile, makeHome } from './home.ts';
import { withoutMarks } from './provider/rules.ts';
import { startProvider } from './provider/server.ts';

export const APIS = ['openai', 'openai-responses', 'anthropic'];

/** Distinct text for each name, of exactly that many characters. */
export function documentOf(name, size) {
  const lines = Array.from(
    { length: Math.ceil(size / 30) },
    (_, line) => `Line ${line} of the paper on ${name} says so.\n`,
  );
  return lines.join('').slice(0, size);
}

export const PAPER_TOOL = `
const documentOf = ${documentOf.toString()};
export default {
  name: 'paper', description: 'Reads a paper.', input: {}, risk: 'green', timeout: '1m', trusted: true,
  run: ({ name, size }) => documentOf(name, size),
};`;

export const paper = (name, size = 20_000) => ['paper', { name: `topic ${name}`, size }];

/** A hub whose agent `a` has one free model on a strict local server. */
export async function fleetOn(script, { server, model = {}, agent = {}, settings = {}, files = {} } = {}) {
  const provider = await startProvider(script, server);
  const home = makeHome({
    'arnes.yaml': stringify({ models: { m: provider.model({ price: 'free', ...model }) }, ...settings }),
    'tools/ledger.mjs': LEDGER_TOOLS,
    'tools/paper.mjs': PAPER_TOOL,
    'agents/a.md': agentFile(stringify({ tools: ['paper', 'look', 'send'], ...agent })),
    ...files,
  });
  return { ...(await startFleet(home)), home, provider, requests: provider.requests };
}

export const turnsOf = ({ body }) => body.messages ?? body.input;

/** As JSON writes it, which is how it stands in a request. */
export const asSent = (text) => JSON.stringify(text).slice(1, -1);

export const textOf = (request) => JSON.stringify(turnsOf(request));

export const asksForSummary = (request) =>
  JSON.stringify(turnsOf(request).at(-1)).includes('Write a summary');

export function expectEachToExtendTheLast(requests) {
  expect(requests.length).toBeGreaterThan(1);
  const bytesOf = (request) => {
    const { system, instructions, tools } = request.body;
    return withoutMarks([tools, system ?? instructions, turnsOf(request)]);
  };
  const breaks = requests
    .slice(1)
    .flatMap((request, index) =>
      bytesOf(request).startsWith(bytesOf(requests[index]).slice(0, -2)) ? [] : index + 1,
    );
  expect(breaks).toEqual([]);
}

export const typesOf = ({ events }) => events.map(({ type }) => type).slice(2, -1);
