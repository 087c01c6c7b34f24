import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { markedBlock } from '../../src/security/marked-block.ts';
import { calls, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { KEY, startProvider } from '../support/provider/server.ts';

const fleetOn = (models) =>
  startFleet(
    makeHome({
      'arnes.yaml': stringify({ models }),
      'tools/ledger.mjs': LEDGER_TOOLS,
      'agents/a.md': agentFile(`tools: [look, send]\nmodel: [${Object.keys(models).join(', ')}]`),
      'agents/bare.md': agentFile(),
    }),
  );

const PROFILES = [
  { provider: 'openai', api: 'openai-responses' },
  { provider: 'openai', api: 'openai' },
  { provider: 'anthropic', api: 'anthropic' },
  { provider: 'deepseek', api: 'openai' },
  { provider: 'openrouter', api: 'openai' },
  { provider: 'gemini', api: 'openai' },
  { provider: 'ollama', api: 'openai' },
  { provider: 'llama.cpp', api: 'openai' },
].flatMap((profile) => [false, true].map((stream) => ({ ...profile, stream })));

describe.each(PROFILES)('$provider through $api, stream: $stream', (profile) => {
  test('completes a tool-calling run, sends its reasoning back, and prices each step', async () => {
    const usage = { input: 1000, cached: 900, output: 50 };
    const provider = await startProvider(
      [
        {
          ...calls(['look', { what: 'año 🌞' }], ['look', { what: 'b' }]),
          thinking: 'first thoughts',
          usage,
        },
        // An empty text block beside a call must be left out of the history.
        { ...calls(['send', { what: 'c' }]), text: '', thinking: 'second thoughts', usage },
        { text: 'Hecho.', usage },
        'No tools here.',
      ],
      { dialect: profile.provider },
    );
    const fleet = await fleetOn({ m: provider.model(profile) });

    const { run, steps } = await fleet.run('a');

    expect(run).toMatchObject({ outcome: 'done', output: 'Hecho.', steps: 3, costUsd: 0.00207 });
    // 100 fresh tokens at $1, 900 cached at $0.10 and 50 out at $10, per million.
    expect(steps[0]).toMatchObject({
      reason: 'Because I must.',
      model: 'm',
      tokensIn: 1000,
      tokensOut: 50,
      costUsd: 0.00069,
    });
    expect(steps[1]).toMatchObject({ reasonBy: 'harness', reason: expect.stringMatching(/harness.*send/) });
    expect(provider.requests[2].results).toEqual(['did año 🌞', 'did b', 'did c'].map(markedBlock));
    expect(Boolean(provider.requests[0].body.stream)).toBe(profile.stream);
    const keepsReasoning =
      !['ollama', 'llama.cpp'].includes(profile.provider) &&
      !(profile.provider === 'openai' && profile.api === 'openai');
    expect(/first thoughts.*second thoughts/.test(JSON.stringify(provider.requests[2].body))).toBe(
      keepsReasoning,
    );

    expect((await fleet.run('bare')).run.outcome).toBe('done');
    expect(provider.requests[3].body).not.toHaveProperty('tools');
  });
});

test.each([
  { provider: 'deepseek', api: 'openai' },
  { provider: 'gemini', api: 'openai' },
  { provider: 'openai', api: 'openai-responses' },
])("$provider takes over in mid-run, and never sees the other provider's reasoning", async (profile) => {
  const first = await startProvider([
    { ...calls(['send', { what: 'once' }]), thinking: 'private thoughts' },
    { status: 402, body: { error: { message: 'Insufficient Balance' } } },
  ]);
  const second = await startProvider(['Finished.'], { dialect: profile.provider });
  const fleet = await fleetOn({ first: first.model({ api: 'anthropic' }), second: second.model(profile) });

  const { run, steps } = await fleet.run('a');

  expect(run.outcome).toBe('done');
  expect(steps.map(({ model }) => model)).toEqual(['first', 'second']);
  expect(second.requests[0].results).toEqual([markedBlock('did once')]);
  expect(JSON.stringify(second.requests[0].body)).not.toContain('private thoughts');
});

test('an empty signed thinking block goes back too', async () => {
  const provider = await startProvider([{ ...calls(['look']), thinking: '' }, 'Done.']);
  await (await fleetOn({ m: provider.model({ api: 'anthropic', stream: true }) })).run('a');
  expect(provider.requests[1].body.messages[1].content[0]).toEqual({
    type: 'thinking',
    thinking: '',
    signature: expect.any(String),
  });
});

test('when a provider refuses its own earlier thinking, the thinking is left out whole and the run goes on', async () => {
  const refusal = {
    error: {
      type: 'invalid_request_error',
      message: 'messages.1.content.0: Invalid `signature` in `thinking` block',
    },
  };
  const provider = await startProvider([
    { ...calls(['look']), thinking: 'old' },
    { status: 400, body: refusal },
    { ...calls(['look']), thinking: 'new' },
    'Done.',
  ]);
  const { run } = await (await fleetOn({ m: provider.model({ api: 'anthropic' }) })).run('a');

  expect(run.outcome).toBe('done');
  const blocks = provider.requests[3].body.messages.flatMap(({ content }) => content);
  expect(blocks.filter(({ type }) => type === 'thinking').map(({ thinking }) => thinking)).toEqual(['new']);
});

test("the model's profile says which field holds the output limit, and may add its own", async () => {
  const provider = await startProvider(['Hi.'], { dialect: 'openai' });
  const more = {
    maxTokensField: 'max_completion_tokens',
    maxOutput: 777,
    extraBody: { reasoning_effort: 'none' },
  };
  await (await fleetOn({ m: provider.model(more) })).run('bare');
  expect(provider.requests[0].body).toMatchObject({ max_completion_tokens: 777, reasoning_effort: 'none' });
});

test("OpenAI's newer models get their reasoning turned off when Chat Completions carries tools", async () => {
  const provider = await startProvider(['Hi.'], { dialect: 'openai' });
  const fleet = await fleetOn({ m: provider.model({ provider: 'openai', model: 'gpt-5.6-luna' }) });
  for (const agent of ['a', 'bare']) await fleet.run(agent);
  expect(provider.requests.map(({ body }) => body.reasoning_effort)).toEqual(['none', undefined]);
});

test.each(['openai', 'anthropic'])('the %s SDK takes nothing from the environment', async (api) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['OPENAI_ORG_ID', 'OPENAI_API_KEY', 'ANTHROPIC_AUTH_TOKEN']) vi.stubEnv(name, 'leaked');
  for (const name of ['OPENAI_CUSTOM_HEADERS', 'ANTHROPIC_CUSTOM_HEADERS'])
    vi.stubEnv(name, 'X-Extra: leaked');
  const provider = await startProvider(['Hi.']);
  await (await fleetOn({ m: provider.model({ api }) })).run('bare');

  expect(JSON.stringify(provider.requests[0].headers)).toContain(KEY);
  expect(JSON.stringify(provider.requests[0].headers)).not.toContain('leaked');
  expect(process.env.OPENAI_ORG_ID).toBe('leaked');
});
