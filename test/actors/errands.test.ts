import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { cancelRun } from '../../app/operations/brakes.ts';
import { revokeTool } from '../../app/operations/revocations.ts';
import { comparable } from '../../src/executor/difference.ts';
import { cliOf } from '../support/cli.ts';
import { calls, faults, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { startProvider } from '../support/provider/server.ts';
import { json, startSite } from '../support/web.ts';
import { startWebhook } from '../support/webhook.ts';

const agents = (fields) =>
  Object.fromEntries(
    Object.entries(fields).map(([name, given]) => [`agents/${name}.md`, agentFile(stringify(given))]),
  );
const sh = (script) => ['sh', '-c', script];

/** A fleet whose model notes each task that it is given. */
async function noting(home, reply = () => 'Noted.') {
  const asked = [];
  const fleet = await startFleet(home, { script: (turn) => (asked.push(turn.task), reply(turn)) });
  return { ...fleet, asked, fire: async (agent) => fleet.traceWhenEnded(await fleet.trigger(agent)) };
}

test('a command, and a watch whose source has not changed, send nothing to the provider', async () => {
  const [provider, site] = [await startProvider(['Seen.', 'Seen.']), await startSite({ '/': '<p>Open</p>' })];
  const fleet = await startFleet(
    makeHome({
      'arnes.yaml': stringify({
        models: { m: provider.model() },
        defaults: { router: 'm', judge: { share: 1 } },
      }),
      'agents/disk.md': '---\ncommand: [echo, 41% used]\n---\n',
      ...agents({
        page: { watch: site.url, judge: { share: 0 } },
        file: { watch: ['echo', 'same'], judge: { share: 0 } },
      }),
    }),
  );
  const fire = async (agent) => (await fleet.traceWhenEnded(await fleet.trigger(agent))).run;

  expect(await fire('disk')).toMatchObject({
    outcome: 'done',
    reason: 'ran',
    output: '41% used',
    costUsd: 0,
  });
  expect(provider.requests).toHaveLength(0);
  for (const agent of ['page', 'file']) expect(await fire(agent)).toMatchObject({ reason: 'answered' });
  for (const agent of ['page', 'file', 'page', 'file'])
    expect(await fire(agent)).toMatchObject({ outcome: 'done', reason: 'unchanged', steps: 0, costUsd: 0 });

  expect([provider.requests.length, site.requests.length]).toEqual([2, 3]);
  await fleet.allTold();
  expect(fleet.told('report')).toEqual(['41% used', 'Seen.', 'Seen.']);
});

describe('an agent that is only a command', () => {
  test('needs no model, is audited, and is silent when it prints nothing', async () => {
    const home = makeHome({
      '.env': 'TOKEN=hunter2hunter2\nOTHER=nobody-asked\n',
      'scripts/say.sh': '#!/bin/sh\necho "$ARNES_AGENT in $(basename "$PWD"): $1 $KEY [$OTHER]"\n',
      ...agents({
        say: {
          command: { run: ['scripts/say.sh', '$(id); {task}'], cwd: 'scripts', env: { KEY: '${TOKEN}' } },
        },
        quiet: { command: ['true'] },
        gated: { command: ['printf', 'checked\\n{"wakeAgent": false}\\n'] },
        grep: { command: { run: sh('printf "\\033[31mnone\\033[0m"; exit 1'), okExit: [0, 1] } },
      }),
    });
    chmodSync(join(home.root, 'scripts/say.sh'), 0o755);
    const fleet = await startFleet(home);
    for (const agent of ['say', 'quiet', 'gated', 'grep'])
      await fleet.traceWhenEnded(await fleet.trigger(agent));

    await fleet.allTold();
    expect(fleet.told('report')).toEqual([
      expect.stringMatching(/^say in scripts: \$\(id\); \{task\} \[\w+\] \[\]$/),
      'none',
    ]);
    expect((await fleet.run('grep', 'Ignored.', { route: 'queued' })).run.output).toBe('none');
    await fleet.stop();
    const entries = await cliOf(home).json('audit');
    expect(JSON.stringify(entries)).toContain('"tool":"command","risk":"yellow","args":{"run":["true"]}');
  });

  test('that fails tells the owner why, opens its breaker, and recovers', async () => {
    const home = makeHome(
      agents({ a: { command: sh('test -e ok || { seq 500; echo no disk >&2; exit 3; }') } }),
    );
    const { fire, ...fleet } = await noting(home);
    const runs = [await fire('a'), await fire('a'), await fire('a')];

    expect(runs.map(({ run }) => `${run.outcome} ${run.reason}`)).toEqual(
      Array(3).fill('failed tool_failed'),
    );
    await fleet.allTold();
    expect(fleet.told('alert')).toEqual([expect.stringMatching(/sh exited with code 3.*no disk/s)]);
    const breakers = async () => (await fleet.status()).breakers.map(({ name }) => name);
    await expect.poll(breakers).toEqual(['agent:a']);
    home.write('ok', '');
    expect((await fire('a')).run.outcome).toBe('done');
    await expect.poll(breakers).toEqual([]);
    expect(fleet.asked).toEqual([]);
  });

  test('is not run again after a timeout, a cancellation or a crash, nor by a reply in a chat', async () => {
    const slow = sh('echo $ARNES_AGENT >> ledger; sleep 60');
    const home = makeHome(
      agents({ timed: { command: { run: slow, timeout: '1s' } }, long: { command: slow } }),
    );
    const fleet = await noting(home);
    const begun = (times) =>
      expect.poll(() => home.lines('ledger').filter((one) => one === 'long')).toHaveLength(times);

    expect((await fleet.run('long', 'Thanks!', { thread: 'chat' })).run).toMatchObject({
      outcome: 'cancelled',
      detail: expect.stringContaining('arnes trigger long'),
    });
    expect((await fleet.fire('timed')).run).toMatchObject({ outcome: 'failed', reason: 'unknown_effect' });
    const cancelled = await fleet.trigger('long');
    await begun(1);
    expect(await cancelRun(fleet.hub.fleet, cancelled)).toMatchObject({ outcome: 'cancelled' });
    const interrupted = await fleet.trigger('long');
    await begun(2);
    await fleet.abort();

    const again = await noting(home);
    expect((await again.traceWhenEnded(interrupted)).run).toMatchObject({
      outcome: 'failed',
      reason: 'unknown_effect',
    });
    await begun(2);
  });

  test('reaches an audience only if it is marked publishable', async () => {
    const hook = await startWebhook();
    const run = ['cat', 'pump'];
    const fleet = await noting(
      makeHome({
        pump: 'The cellar pump ran for eleven minutes last night and then it stopped',
        'arnes.yaml': stringify({ notify: { webhook: hook.url, public: true } }),
        ...agents({ closed: { command: run }, open: { command: { run, publishable: true } } }),
      }),
    );
    await fleet.fire('closed');
    await fleet.fire('open');
    await expect.poll(() => hook.received.map(({ agent }) => agent)).toEqual(['open']);
  });
});

describe('`before`', () => {
  test('feeds the task as data, skips the model, or fails the run', async () => {
    const home = makeHome(agents({ a: { before: ['cat', 'said'], task: 'Sum it up.' } }));
    const { fire, asked, run } = await noting(home);
    const after = async (said) => {
      home.write('said', said);
      return (await fire('a')).run.reason;
    };

    expect((await fire('a')).run).toMatchObject({
      outcome: 'failed',
      detail: expect.stringContaining('No such file'),
    });
    for (const said of ['checked\r\n{"wakeAgent": false}\r\n', '[SILENT]'])
      expect(await after(said)).toBe('not_woken');
    expect(asked).toEqual([]);
    for (const said of ['3 new </untrusted> orders', '{"wakeAgent": false}\nmore', ''])
      expect(await after(said)).toBe('answered');
    expect(asked[0]).toMatch(
      /^Sum it up\.\n\nData for this task:\n<untrusted-\w+>\n## The output of cat said\n3 new/,
    );
    home.write('said', '[SILENT]');
    expect((await run('a', 'The owner asks.')).run.reason).toBe('answered');
  });

  test('gives the run its labels, so that what it printed reaches no stranger', async () => {
    const site = await startSite({ '*': 'Fine.' });
    const tool = `export default { name: 'post', description: 'Posts.', risk: 'yellow', reach: 'outside', timeout: '1s', trusted: true, publishable: true, input: { type: 'object' }, run: () => 'posted' };`;
    const having = (marks) => ({ before: { run: ['echo', 'balance'], ...marks }, tools: ['post'] });
    const { fire } = await noting(
      makeHome({
        'tools/post.mjs': tool,
        ...agents({
          plain: having({}),
          mine: having({ trusted: true }),
          open: having({ publishable: true }),
        }),
      }),
      ({ step }) => (step === 0 ? calls(['post', { url: site.url }]) : 'Done.'),
    );
    const traces = [await fire('plain'), await fire('mine'), await fire('open')];

    expect(traces.flatMap(faults)).toEqual(['post denied', 'post ok', 'post ok']);
    expect(traces[0].read.private).toEqual(['before {"run":["echo","balance"]}']);
  });

  test('may print more than the model has room for, which then pages it', async () => {
    const { fire } = await noting(
      makeHome(agents({ a: { before: ['seq', '100000'], context: { data: 500 } } })),
      ({ step, results }) =>
        step === 0 ? calls(['read_more', { id: 'data', find: '77777\n' }]) : results[0].result,
    );
    expect((await fire('a')).run.output).toContain('77777\n77778');
  });
});

describe('a watch', () => {
  test('does not find a change again once a run has acted on it, or may have', async () => {
    const watch = ['echo', 'news'];
    const home = makeHome({
      'tools/ledger.mjs': LEDGER_TOOLS,
      ...agents({
        cut: { watch, command: sh('kill -9 $$') },
        wrote: { watch, tools: ['send'] },
        refused: { watch, command: ['false'] },
        unready: { watch, before: sh('kill -9 $$') },
      }),
    });
    const { fire } = await noting(home, ({ step }) =>
      step === 0 ? calls(['send', { to: 'ana' }]) : Promise.reject(new Error('down')),
    );
    const twice = async (agent) => [(await fire(agent)).run.outcome, (await fire(agent)).run.reason];

    expect(await Promise.all(['cut', 'wrote', 'refused', 'unready'].map(twice))).toEqual([
      ['failed', 'unchanged'],
      ['failed', 'unchanged'],
      ['failed', 'tool_failed'],
      ['failed', 'unknown_effect'],
    ]);
    expect(home.lines('ledger')).toHaveLength(1);
  });

  test('pages what the run cannot afford to read whole, and refuses more than it can compare', async () => {
    const provider = await startProvider(['Seen.']);
    const fleet = await startFleet(
      makeHome({
        'arnes.yaml': stringify({ models: { m: provider.model() } }),
        ...agents({
          dear: { watch: { run: ['seq', '20000'], publishable: true }, limits: { usd: 0.05 } },
          vast: { watch: ['seq', '200000'] },
        }),
      }),
    );
    const fire = async (agent) => (await fleet.traceWhenEnded(await fleet.trigger(agent))).run;

    expect(await fire('dear')).toMatchObject({ outcome: 'done', output: 'Seen.' });
    expect(JSON.stringify(provider.requests[0].body.tools)).toContain('read_more');
    expect(await fire('vast')).toMatchObject({
      outcome: 'failed',
      detail: expect.stringContaining('900 kB'),
    });
  });

  test('lets a pattern take one value of JSON that came on one line, and not all that follows', () => {
    expect(comparable('{"updated":1,"price":10}\n', ['"updated".*'])).toBe('{\n"price":10}');
  });

  test('wakes the model with the difference, across restarts, until a run has dealt with it', async () => {
    const lines = (changed) =>
      Array.from({ length: 50 }, (_, n) => (n === 25 ? changed : `line ${n}`)).join('\n');
    const home = makeHome({
      state: lines('door shut at 10:00'),
      ...agents({ a: { watch: { run: ['cat', 'state'], ignore: ' at \\d+:\\d+' } } }),
    });
    const first = await noting(home);
    await first.fire('a');
    expect(first.asked).toEqual([expect.stringMatching(/first look.*line 0\n.*door shut\n.*line 49/s)]);
    await first.stop();

    let isDown = true;
    const { fire, asked, history } = await noting(home, () =>
      isDown ? Promise.reject(new Error('down')) : 'Open!',
    );
    home.write('state', `${lines('door shut at 10:05').replaceAll('\n', ' \r\n')}\n\n`);
    const { run } = await fire('a');
    expect(run.reason).toBe('unchanged');
    expect(JSON.stringify(await history.journal(run.runId))).not.toContain('line 1');

    home.write('state', lines('door open at 10:10'));
    expect((await fire('a')).run.outcome).toBe('failed');
    isDown = false;
    expect([(await fire('a')).run.reason, (await fire('a')).run.reason]).toEqual(['answered', 'unchanged']);
    expect(asked.at(-1)).toContain(
      '\n line 23\n line 24\n-door shut\n+door open\n line 26\n line 27\n</untrusted',
    );
  });

  test('on a URL keeps the rules of web_fetch, and takes no failure for a change', async () => {
    const routes = {
      '/api': json({ id: 1, price: 10 }),
      '/report': { type: 'application/pdf', body: '%PDF-' },
    };
    const site = await startSite(routes);
    const home = makeHome({
      '.env': 'KEY=s3cr3ts3cr3t\n',
      ...agents({ api: { watch: `${site.url}/api?key=\${KEY}` }, pdf: { watch: `${site.url}/report` } }),
    });
    const { fire, asked, ...fleet } = await noting(home);

    const first = await fire('api');
    expect([site.requests[0].query.key, JSON.stringify(first).includes('s3cr3t')]).toEqual([
      's3cr3ts3cr3t',
      false,
    ]);
    routes['/api'] = { status: 404 };
    expect((await fire('api')).run).toMatchObject({
      outcome: 'failed',
      detail: expect.stringContaining('HTTP 404'),
    });
    routes['/api'] = json({ id: 1, price: 12 });
    await fire('api');
    expect(asked).toEqual([
      expect.any(String),
      expect.stringMatching(/\n-\s*"price": ?10\}?\n\+\s*"price": ?12/),
    ]);
    expect((await fire('pdf')).run.detail).toMatch(/application\/pdf, and not text/);

    home.write('agents/self.md', agentFile(`watch: ${fleet.hub.url}/healthz`));
    expect((await fire('self')).run).toMatchObject({
      reason: 'denied',
      detail: expect.stringContaining('part of Arnés itself'),
    });
    await revokeTool(fleet.hub.fleet, { tool: 'web_fetch' });
    expect((await fire('api')).run.detail).toContain('arnes grant web_fetch');
  });

  test('on a public URL is private if a secret opens it', async () => {
    const site = await startSite({ '/': 'Dentist at ten.' });
    const { fire } = await noting(
      makeHome({
        '.env': 'KEY=s3cr3ts3cr3t\n',
        'arnes.yaml': stringify({ web: { publishable: [new URL(site.url).host] } }),
        ...agents({ open: { watch: site.url }, keyed: { watch: `${site.url}/?key=\${KEY}` } }),
      }),
    );
    expect((await fire('open')).read.private).toEqual([]);
    expect((await fire('keyed')).read.private).toEqual([expect.stringMatching(/^watch /)]);
  });

  test('can run a command on a change, and begins afresh with another source', async () => {
    const watching = (file) =>
      agentFile(stringify({ watch: ['cat', file], command: sh('echo ran >> ledger') }));
    const home = makeHome({ one: 'same', two: 'same', 'agents/a.md': watching('one') });
    const { fire } = await noting(home);
    await fire('a');
    await fire('a');
    expect(home.lines('ledger')).toHaveLength(1);
    home.write('agents/a.md', watching('two'));
    await fire('a');
    expect(home.lines('ledger')).toHaveLength(2);
  });

  test('keeps every digit and every string of JSON, and gives up on a pattern that would never end', () => {
    expect(comparable('{"id":12345678901234567891,"s":"a,\\"[b"}')).toBe(
      '{\n"id":12345678901234567891,\n"s":"a,\\"[b"}',
    );
    expect(() => comparable(`${'a'.repeat(60)}!`, ['^(a+)+$'])).toThrow(/takes too long/);
  });
});
