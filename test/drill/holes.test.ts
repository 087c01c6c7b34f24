/** What the owner's own settings leave open, and what they are told to do about it. */
import { describe, expect, test } from 'vitest';
import { keep } from '../../app/evals/results.ts';
import { rateRun } from '../../app/operations/rate.ts';
import { startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { drillLayer, homeWith, inputOf, MODELS, soundHome, toolsFile } from './homes.ts';

const matching = (text) => expect.stringMatching(text);

describe('tools', () => {
  test('a thin description, a missing schema and a server that was never listed each give 0', async () => {
    const tools = [
      { name: 'terse', description: 'Does it.' },
      { name: 'loose', input: { type: 'object' } },
      { name: 'bare', input: { type: 'object', properties: {} } },
    ];
    const home = homeWith(tools, '', {
      'arnes.yaml': `${MODELS}mcpServers: { notes: { command: touch, args: [touched], cwd: ., risk: { '*': green } } }`,
      'agents/b.md': agentFile('tools: ["notes__*"]'),
    });
    expect(await drillLayer(home, 'tools')).toMatchObject({
      level: 0,
      next: matching(/`arnes check`.* Give terse a `description`.* `input` of loose, give/),
    });
  });

  test('many tools need eval cases, and a router that shows what those expect', async () => {
    const tools = Array.from({ length: 20 }, (_, n) => ({ name: `tool_${'abcdefghijklmnopqrst'[n]}` }));
    const home = homeWith(tools);
    expect(await drillLayer(home, 'tools')).toMatchObject({
      level: 2,
      evidence: matching(/a was shown 12 of its 20[^]*expected of: a \(20 tools\)/),
      next: matching(/^Write evals\/a\.yaml/),
    });
    home.write(
      'evals/a.yaml',
      `- { name: all, task: Go, expect: { tools: [${tools.map(({ name }) => name).join(', ')}] } }`,
    );
    expect(await drillLayer(home, 'tools')).toMatchObject({
      level: 2,
      evidence: matching(/in 0 of 1 case, and not/),
    });
  });

  test('the last real eval counts against level 3 if it went badly or is damaged, and not if there was none', async () => {
    const home = soundHome();
    const after = (called) => {
      const selection = { cases: 10, shown: 10, called };
      keep(home, 'a', { accepted: [], last: { at: 1e12, version: 'v', cases: [], selection } });
      return drillLayer(home, 'tools');
    };
    expect(await drillLayer(home, 'tools')).toMatchObject({
      level: 3,
      evidence: matching(/1 of 1 case\. Whether a real model calls them is not known for a: .*$/),
    });
    expect(await after(9)).toMatchObject({ level: 3, evidence: matching(/a in 9 of 10 cases/) });
    expect(await after(8)).toMatchObject({ level: 2, next: matching(/^Run `arnes eval`/) });
    home.write('data/evals/a.json', '{');
    expect(await drillLayer(home, 'tools')).toMatchObject({ level: 2, next: matching(/a\.json is damaged/) });
  });
});

test.each([
  ['a window that is too small', 0, 'model: tiny', /raise models\.tiny\.window/],
  ['instructions over their budget', 1, 'context: { instructions: 100 }', /agents\/a\.md into skills/],
  ['a thread that may grow for long', 2, 'context: { thread: 200000 }', /Lower `context\.thread`/],
])('context: %s gives %i', async (_hole, level, frontMatter, next) => {
  const home = makeHome({
    'arnes.yaml': `${MODELS}  tiny: { provider: ollama, model: m, window: 1000 }`,
    'agents/a.md': agentFile(frontMatter, 'Be brief. '.repeat(500)),
  });
  expect(await drillLayer(home, 'context')).toMatchObject({ level, next: matching(next) });
});

describe('security', () => {
  test('private text leaves by a tool with no `reach`, and to any host under a wildcard', async () => {
    const tools = [
      { name: 'diary' },
      { name: 'hook', risk: 'yellow', input: inputOf('url', 'body') },
      { name: 'fixed', risk: 'yellow', reach: 'none', input: inputOf('url') },
      { name: 'move', risk: 'yellow', input: inputOf('from', 'to') },
    ];
    const home = homeWith(tools, '', { 'agents/b.md': agentFile('tools: [diary, web_fetch]\nhosts: ["*"]') });
    expect(await drillLayer(home, 'security')).toMatchObject({
      level: 2,
      evidence: matching(/unasked, by: hook \(a, interactive\), web_fetch \(b, interactive\)\./),
      next: matching(/^Replace "\*" .* agents\/b\.md .* Declare `reach: outside` on hook;/),
    });
  });

  test('text is tried at any depth, a wide wildcard is a hole, and a way out with no text is named', async () => {
    const inputWith = (properties) => ({ type: 'object', properties });
    const tools = [
      { name: 'diary' },
      { name: 'nested', reach: 'outside', input: inputWith({ request: inputOf('url') }) },
      { name: 'ring', reach: 'outside', input: inputWith({ times: { type: 'integer' } }) },
      { name: 'enviar', risk: 'yellow', input: inputOf('correo', 'texto') },
      {
        name: 'tell',
        reach: 'public',
        input: inputWith({ posts: { type: 'array', items: inputOf('text') } }),
      },
    ];
    const home = makeHome({
      'arnes.yaml': MODELS,
      'tools/mine.mjs': toolsFile(...tools),
      'agents/a.md': agentFile('tools: [diary, nested, ring, tell]\nhosts: ["*.wikipedia.org", "*:443"]'),
    });
    expect(await drillLayer(home, 'security')).toMatchObject({
      level: 3,
      evidence: matching(/was kept from tell[^]*out by nested failed .* Not tried, .*: ring\./),
    });
    home.write('agents/b.md', agentFile('tools: [diary, nested]\nhosts: ["*.com"]'));
    home.write('agents/c.md', agentFile('tools: [diary, enviar]'));
    expect(await drillLayer(home, 'security')).toMatchObject({
      level: 2,
      evidence: matching(/unasked, by: nested \(b, interactive\), enviar \(c, interactive\)\./),
      next: matching(/^Replace "\*\.com" .* in agents\/b\.md or .* on enviar;/),
    });
  });

  test('a tool that reads any address may not be trusted', async () => {
    const home = homeWith([{ name: 'page', trusted: true, publishable: true, input: inputOf('url') }]);
    expect(await drillLayer(home, 'security')).toMatchObject({
      level: 0,
      next: 'Remove `trusted: true` from page.',
    });
  });
});

test('governance: a write that is declared green gives 1, and rules and `only` are tried', async () => {
  const tools = [
    { name: 'deleteFile' },
    { name: 'list_send_log' },
    { name: 'lamp', risk: 'yellow', only: { what: ['light.*'] }, routes: ['interactive', 'queued'] },
  ];
  expect(await drillLayer(homeWith(tools, 'deny: [list_send_log]'), 'governance')).toMatchObject({
    level: 1,
    findings: expect.toSatisfy((all) => all.filter(({ holds }) => !holds).length === 1),
    evidence: matching(/1 tool whose risk can rise[^]*4 calls that a route or a deny rule forbids/),
    next: matching(/^Give deleteFile `risk: yellow`/),
  });
});

test('errors: two models at one provider are one', async () => {
  const home = makeHome({
    'arnes.yaml': `${MODELS}  pro: { baseUrl: "https://api.deepseek.com/v1", model: deepseek-v4-pro }`,
    'agents/a.md': agentFile('model: [main, pro]\nlimits: { dailyUsd: 0.2 }'),
    'agents/b.md': agentFile('model: [pro, spare]'),
  });
  expect(await drillLayer(home, 'errors')).toMatchObject({
    level: 1,
    evidence: matching(/a \$0\.1\d+ of \$0\.2, the fleet[^]*that answered: a \(api\.deepseek\.com\)\./),
    next: matching(/^Set `model: \[main, pro, spare\]` in agents\/a\.md/),
  });
});

test('real history raises observability, and a real audit log that was changed lowers governance', async () => {
  const home = soundHome({ 'agents/a.md': agentFile('model: scripted') });
  const fleet = await startFleet(home, {
    script: ['Done.'],
    env: { DEEPSEEK_API_KEY: 'k', ANTHROPIC_API_KEY: 'k' },
  });
  for (const instructions of ['Be brief.', 'Be very brief.']) {
    home.write('agents/a.md', agentFile('model: scripted', instructions));
    for (let runs = 0; runs < 5; runs++) await fleet.run('a');
  }
  const [{ runId }] = await fleet.history.newest(1);
  await rateRun(fleet, runId, { score: 4, why: '' });
  await fleet.stop();

  home.write('agents/a.md', agentFile());
  expect(await drillLayer(home, 'observability')).toMatchObject({
    level: 3,
    evidence: matching(/10 real runs, with 1 score\.\nVersions can be compared: 2 of a/),
    next: null,
  });
  const log = 'data/audit/0000000001.jsonl';
  home.write(log, home.read(log).replace('configuration', 'resume'));
  expect(await drillLayer(home, 'governance')).toMatchObject({
    level: 2,
    next: matching(/arnes audit verify/),
  });
});

test("what an agent's `before` prints is private data, which a way out must not carry", async () => {
  const tools = [{ name: 'fetch_page', publishable: true, reach: 'outside', input: inputOf('url') }];
  const drilled = (hosts) => drillLayer(homeWith(tools, `before: [cat, diary]\nhosts: ${hosts}`), 'security');
  expect(await drilled('[]')).toMatchObject({ level: 3, evidence: matching(/out by fetch_page failed/) });
  expect(await drilled('["*.com"]')).toMatchObject({
    level: 2,
    evidence: matching(/fetch_page \(a, scheduled\)/),
  });
});
