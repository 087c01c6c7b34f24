import { readFileSync, truncateSync } from 'node:fs';
import PostalMime from 'postal-mime';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checkHome } from '../../../app/operations/check.ts';
import { loadSetup } from '../../../app/runtime/setup.ts';
import { mailSettings } from '../../../src/config/mail.ts';
import { ROOT } from '../../support/cli.ts';
import { PASSWORD, whyNoDovecot } from '../../support/dovecot.ts';
import { calls, faults, startFleet } from '../../support/fleet.ts';
import { makeHome, placeOf } from '../../support/home.ts';
import { desk, homeOf, proxyTo, raw, serversOfSuite } from './desk.ts';

const MIB = 1024 * 1024;
const BEA = 'bea@work.example';
const EVE = 'eve@else.example';
const hello = { subject: 'Hello', body: 'Hi.' };
const question = { from: `Bea <${BEA}>`, subject: 'Lunch', text: 'Tomorrow?', messageId: '<q@work.example>' };
const headerOf = ({ mail }, name) => mail.headers.find(({ key }) => key === name)?.value;

describe('the settings', () => {
  const parse = (given) => mailSettings.parse({ address: 'a@b.example', password: 'p', ...given });

  test('a provider fills in its servers, and TLS is left out only on loopback', () => {
    expect(parse({ provider: 'gmail' })).toMatchObject({
      imap: { host: 'imap.gmail.com', port: 993, tls: 'implicit', user: 'a@b.example' },
      copyToSent: false,
    });
    expect(parse({ provider: 'icloud' })).toMatchObject({
      smtp: { port: 587, tls: 'starttls' },
      copyToSent: true,
    });
    const tlsOf = (imap) => parse({ provider: 'fastmail', imap }).imap.tls;
    expect(tlsOf('nas.example')).toBe('implicit');
    expect(tlsOf({ host: '127.0.0.1.nas.example', port: 143 })).toBe('starttls');
    expect(tlsOf({ host: 'localhost', port: 1143 })).toBe('none');
    expect(tlsOf({ host: '127.0.0.999', port: 143 })).toBe('starttls');
    for (const protocol of ['imap', 'smtp'])
      for (const host of ['nas.example', '192.168.1.2', 'localhost.nas.example'])
        expect(() => parse({ provider: 'gmail', [protocol]: { host, tls: 'none' } })).toThrow(/in clear/);
    expect(() => parse({ imap: 'nas.example' })).toThrow(/required, unless `provider`/);
  });

  test('each example of the manual passes `check`', async () => {
    const page = readFileSync(`${ROOT}docs/mail.md`, 'utf8');
    const [agent, examples] = [
      /```markdown\n(.*?)```/s.exec(page)[1],
      [...page.matchAll(/```yaml\n(.*?)```/gs)],
    ];
    expect(examples.length).toBeGreaterThan(1);
    for (const [, yaml] of examples) {
      const models = 'models: { m: { provider: deepseek, apiKey: k } }\n';
      const home = makeHome({ 'arnes.yaml': models + yaml, '.env': 'MAIL_PASSWORD=p', 'agents/a.md': agent });
      expect(await checkHome(placeOf(home), loadSetup)).toMatchObject({ errors: [], agents: [{ ok: true }] });
    }
  });
});

describe.skipIf(whyNoDovecot())('sending over SMTP', () => {
  const servers = serversOfSuite({ smtp: { size: 20 * MIB } });
  const fresh = (options) => desk(servers.account(), options);
  function onMessage(hook) {
    servers.smtp.hooks.onMessage = hook;
    onTestFinished(() => {
      delete servers.smtp.hooks.onMessage;
    });
  }

  /** A run's task is the list of its calls, one to a step. */
  async function fleetOf(account, options) {
    const home = homeOf(account, options);
    const script = ({ task, step }) => {
      const call = JSON.parse(/\[\[.*\]\]/s.exec(task)[0])[step];
      return call ? calls(call) : 'Done.';
    };
    return { ...(await startFleet(home, { script })), home };
  }
  const doing = (...list) => JSON.stringify(list);

  test('a mail arrives as it was written, hides its Bcc, and is kept in Sent', async () => {
    const mail = { name: 'Ana Muñoz', aliases: ['ana@alias.example'] };
    const { call, sent, messages, refusal } = await fresh({
      mail,
      files: { 'workspace/ana/año.csv': 'a,b\n' },
    });
    const [subject, body] = ['Año =?utf-8?B?eA==?=', 'Línea\n.\nMAIL FROM:<x@y>\n'];
    const args = { to: `"Soto, Bea" <${BEA}>`, cc: ['c@ñandú.example'], bcc: [EVE, BEA], subject, body };
    await call('send', { ...args, attachments: ['año.csv'], from: 'ana@alias.example' });

    const [one] = sent();
    expect(one).toMatchObject({ from: 'ana@alias.example', to: [BEA, 'c@ñandú.example', EVE] });
    expect(one.mail).toMatchObject({
      subject,
      from: { name: 'Ana Muñoz' },
      to: [{ name: 'Soto, Bea', address: BEA }],
    });
    expect(one.mail.text.trim()).toBe(body.trim());
    expect(
      one.mail.attachments.map(({ filename, content }) => [filename, Buffer.from(content).toString()]),
    ).toEqual([['año.csv', 'a,b\n']]);
    expect(one.raw).not.toMatch(/eve@|Auto-Submitted/i);
    expect(await messages('Sent')).toMatchObject([
      { flags: ['\\Seen'], mail: { messageId: one.mail.messageId, bcc: [{ address: EVE }] } },
    ]);
    expect(await refusal('send', { ...args, from: 'boss@work.example' })).toMatch(/^invalid: `from`/);
  });

  test('a call always has the same Message-ID, and Sent never gets a second copy', async () => {
    const { call, sent, messages, seed, address } = await fresh();
    onMessage((message) => sent().length === 1 && seed(message.raw, { folder: 'Sent' }));
    for (const callId of ['a', 'a', 'b']) await call('send', { to: address, ...hello }, { callId });
    const [first, again, other] = sent().map(({ mail }) => mail.messageId);
    expect([again === first, other === first]).toEqual([true, false]);
    expect(await messages('Sent')).toHaveLength(2);
  });

  test('it is yellow only if every recipient is the owner, however another is hidden', async () => {
    const options = {
      mail: { aliases: 'kim@alias.example' },
      settings: { owner: { addresses: 'me@job.example' } },
    };
    const { appraise, address: me, refusal, sent } = await fresh(options);
    const own = { to: [`Me <${me.toUpperCase()}>`], cc: ['kim@alias.example'], bcc: ['me@job.example'] };
    expect(await appraise('send', { ...own, ...hello })).toMatchObject({ risk: 'yellow' });
    for (const more of [
      { cc: [EVE] },
      { bcc: [EVE] },
      { to: [`${me}, ${EVE}`] },
      { to: [`${me}; ${EVE}`] },
      { to: [`Family: ${me}, ${EVE};`] },
      { to: [`Me <${EVE}>`] },
      { to: [`A: B: ${EVE};;, ${me}`] },
      { to: [`${me} <${me}>, "${EVE.toUpperCase()}" <${EVE}>`] },
    ])
      expect(await appraise('send', { to: me, ...hello, ...more })).toMatchObject({
        risk: 'red',
        destinations: expect.arrayContaining([EVE]),
        why: expect.stringContaining('`owner.addresses`'),
      });
    for (const to of [
      '\u212aim@alias.example',
      `${me}.else.example`,
      me.replace('@', '+x@'),
      'me@jоb.example',
    ])
      expect(await appraise('send', { to, ...hello }), to).toMatchObject({ risk: 'red' });
    for (const more of [
      { to: `${me}\r\nBcc: ${EVE}` },
      { subject: `Hi\r\nBcc: ${EVE}` },
      { to: `"${me}" <${EVE}>` },
      { to: `${me} ${EVE}` },
      { to: `<${me}> <${EVE}>` },
      { to: `"${EVE}"@home.example` },
      { to: `<@else.example:${me}>` },
      { to: `${EVE} <${me}>` },
      { to: `x${me} <${me}>` },
      { to: 'bea@1.2' },
      { to: 'Bea' },
      { to: '' },
    ])
      expect(await refusal('send', { to: me, ...hello, ...more }), JSON.stringify(more)).toMatch(
        /^(invalid|arguments)/,
      );
    expect(sent()).toEqual([]);
  });

  test('a reply goes where the original says, in its thread, from the address that it reached', async () => {
    const { seed, call, appraise, sent, messages, address } = await fresh({
      mail: { aliases: 'ana@alias.example' },
    });
    const id = await seed({
      ...question,
      to: 'ana@alias.example',
      cc: 'Team: c@work.example;',
      references: '<0@x>',
    });
    await call('reply', { id, body: 'Yes.', all: true });
    expect(sent()).toMatchObject([
      {
        from: 'ana@alias.example',
        to: [BEA, 'c@work.example'],
        mail: { subject: 'Re: Lunch', inReplyTo: '<q@work.example>', references: '<0@x> <q@work.example>' },
      },
    ]);
    expect(await messages()).toMatchObject([{ flags: ['\\Answered'] }]);

    const replying = async (original, all) =>
      appraise('reply', { id: await seed({ ...question, from: address, ...original }), body: 'Yes.', all });
    expect(await replying({ cc: EVE })).toMatchObject({ risk: 'yellow', facts: { to: address } });
    expect(await replying({ cc: EVE }, true)).toMatchObject({ risk: 'red', facts: { cc: EVE } });
    expect(await replying({ replyTo: { name: address, address: EVE } })).toMatchObject({
      risk: 'red',
      facts: { to: EVE },
    });
    for (const replyTo of [`${address}, ${EVE}`, `Us: ${address}, ${EVE};`, address.replace('@', '+x@')])
      expect(await replying({ replyTo }), replyTo).toMatchObject({ risk: 'red' });
    expect(await replying({ to: BEA })).toMatchObject({ risk: 'red', facts: { to: BEA } });
  });

  test('what an original smuggles in its subject stays in the subject', async () => {
    const { seed, call, sent } = await fresh();
    const id = await seed(
      raw(`From: ${BEA}`, 'Subject: =?utf-8?Q?Hi=0D=0ABcc:_eve@else.example?=', '', 'Hi'),
    );
    await call('reply', { id, body: 'Hi.' });
    expect(sent()).toMatchObject([{ to: [BEA], mail: { subject: `Re: Hi Bcc: ${EVE}` } }]);
  });

  test('automated mail is marked and not answered, though a draft can be left', async () => {
    const { seed, call, refusal, sent, messages } = await fresh();
    let id;
    for (const header of [
      'Auto-Submitted: auto-replied',
      'X-Autoreply: yes',
      'Precedence: bulk',
      'List-Id: <news.work.example>',
      ['List-Id: <news.work.example>', 'List-Post: NO'],
      ['List-Post: <mailto:team@work.example>', 'Auto-Submitted: auto-replied'],
      'Return-Path: <>',
      'Content-Type: multipart/report; boundary=b',
      'Reply-To: no-reply@work.example',
    ]) {
      id = await seed(raw(`From: ${BEA}`, 'Message-ID: <a@x>', header, '', 'I am away.'));
      expect(await refusal('reply', { id, body: 'Thanks.' }), String(header)).toMatch(
        /^invalid: .*not answered/,
      );
    }
    expect((await call('search')).messages.map(({ marks }) => marks)).toEqual(
      Array(9).fill('unread, automated'),
    );
    expect(await call('draft', { answers: id, to: BEA, bcc: EVE, body: 'Thanks.' })).toMatch(
      /as Drafts:\d+:1\./,
    );
    expect(await messages('Drafts')).toMatchObject([
      {
        flags: ['\\Draft', '\\Seen'],
        mail: { inReplyTo: '<a@x>', to: [{ address: BEA }], bcc: [{ address: EVE }] },
      },
    ]);
    expect(sent()).toEqual([]);
    await call('reply', { id: await seed(raw(`From: ${BEA}`, 'Auto-Submitted: no', '', 'Hi')), body: 'Hi.' });
    expect(sent()).toHaveLength(1);
  });

  test('a person who wrote through a discussion list is answered, with the owner’s approval', async () => {
    const { seed, call, appraise, sent } = await fresh();
    const TEAM = 'team@work.example';
    const headers = {
      Precedence: 'list',
      'List-Id': '<team.work.example>',
      'List-Post': `<https://work.example/post>, <mailto:${TEAM}>`,
      'List-Unsubscribe': '<mailto:leave@work.example>',
    };
    const id = await seed({ ...question, to: TEAM, headers });
    expect((await call('search')).messages).toMatchObject([{ marks: 'unread' }]);
    const args = { id, body: 'Yes.', all: true };
    expect(await appraise('reply', args)).toMatchObject({ risk: 'red', facts: { to: BEA, cc: TEAM } });
    await call('reply', args);
    expect(sent()).toMatchObject([{ to: [BEA, TEAM] }]);
  });

  test('a large file is attached, up to the limit of a mail and that of the server', async () => {
    const { home, appraise, refusal, address, sent } = await fresh();
    function attaching(...sizes) {
      const attachments = sizes.map((mib, index) => {
        home.write(`workspace/ana/${index}.bin`, '');
        truncateSync(`${home.workspace}/ana/${index}.bin`, mib * MIB);
        return `${index}.bin`;
      });
      return { to: address, ...hello, attachments };
    }
    expect((await appraise('send', attaching(26))).facts.attachments).toContain('26.0 MiB');
    expect(await refusal('send', attaching(16))).toMatch(/^invalid: .*larger than.*Nothing was sent/);
    expect(await refusal('send', attaching(51))).toMatch(/^invalid: .*50 MiB/);
    expect(await refusal('send', attaching(2, 49))).toMatch(/^invalid: .*51.0 MiB .* 50 MiB/);
    expect(sent()).toEqual([]);
  });

  test('a forward carries the text and the attachments, or the original whole but for its Bcc', async () => {
    const { seed, call, appraise, sent } = await fresh();
    const content = Buffer.from([0, 255, 13, 10, 10]);
    const id = await seed({ ...question, attachments: [{ filename: 'menú.pdf', content }] });
    expect((await appraise('forward', { id, to: EVE })).facts).toMatchObject({
      forwards: `"Lunch" from Bea <${BEA}>`,
      attachments: expect.stringContaining('menú.pdf'),
    });
    await call('forward', { id, to: EVE, body: 'Look.' });
    const own = await seed(
      raw('Subject: A\xc3\xb1o', 'Bcc: hidden@x.example,', ' more@x.example', 'To: a@x.example', '', 'Mine'),
    );
    await call('forward', { id: own, to: EVE, asAttachment: true });

    const [inline, whole] = sent().map(({ mail }) => mail);
    expect(inline).toMatchObject({ subject: 'Fwd: Lunch', attachments: [{ filename: 'menú.pdf' }] });
    expect(inline.text).toMatch(/^Look\.\n\n-+ Forwarded.*From: Bea.*Tomorrow\?/s);
    expect(Buffer.from(inline.attachments[0].content)).toEqual(content);
    const inner = await PostalMime.parse(whole.attachments[0].content);
    expect([inner.subject, inner.headers.map(({ key }) => key)]).toEqual(['Año', ['subject', 'to']]);
  });

  test('no file of the harness, and none with a secret, can be attached', async () => {
    const { refusal, address } = await fresh({
      files: {
        'workspace/ana/copy.txt': `p=${PASSWORD}`,
        'workspace/ana/wide.txt': Buffer.from(`\ufeffp=${PASSWORD}`, 'utf16le'),
      },
    });
    for (const path of ['../../.env', '../../arnes.yaml', 'copy.txt', 'wide.txt'])
      expect(await refusal('send', { to: address, ...hello, attachments: [path] })).toMatch(/^forbidden/);
  });

  test('refused recipients are named, and a refusal is never an unknown outcome', async () => {
    const account = servers.account();
    const [smtp, imap] = [await proxyTo(account.settings.smtp), await proxyTo(account.settings.imap)];
    const { call, refusal, sent } = await desk(account, { mail: { smtp: smtp.at, imap: imap.at } });
    const to = (...list) => ({ to: list, ...hello });
    expect(await call('send', to(BEA, 'unknown@x.example'))).toMatch(
      /to bea@work.example\.\nNOT sent to unknown@x.example \(550/,
    );
    expect(await refusal('send', to('unknown@x.example'))).toMatch(/^invalid: .*550.*Nothing was sent/);
    expect(await refusal('send', to('busy@x.example'))).toMatch(/^transient: .*451.*Nothing was sent/);
    smtp.drop(/MAIL FROM/);
    expect(await refusal('send', to(BEA))).toMatch(/^transient: .*Nothing was sent/);
    expect(sent()).toHaveLength(1);
    imap.drop(/APPEND/);
    expect(await call('send', to(BEA))).toMatch(/^Sent .*copy may be missing/s);
    onMessage(() => Promise.reject(Object.assign(new Error('Looks like spam'), { responseCode: 554 })));
    expect(await refusal('send', to(BEA))).toMatch(/^invalid: .*554 Looks like spam/);
  });

  test('the owner approves the real recipients, and a changed attachment voids the approval', async () => {
    const account = servers.account();
    const fleet = await fleetOf(account, { files: { 'workspace/ana/plan.txt': 'first' } });
    const id = await account.seed({ ...question, replyTo: EVE });
    async function approved(meanwhile) {
      const runId = await fleet.begin(
        'ana',
        doing(['mail_reply', { id, body: 'Yes.', attachments: ['plan.txt'] }]),
      );
      const approval = await fleet.askedBy(runId);
      expect(approval.facts).toMatchObject({ to: EVE, attachments: expect.stringContaining('plan.txt') });
      expect(account.sent()).toEqual([]);
      meanwhile?.();
      await fleet.answer(approval, 'approved');
      return faults(await fleet.traceWhenEnded(runId));
    }
    expect(await approved(() => fleet.home.write('workspace/ana/plan.txt', 'other'))).toEqual([
      'mail_reply denied',
    ]);
    expect(await approved()).toEqual(['mail_reply ok']);
    expect(account.sent()).toMatchObject([{ to: [EVE] }]);
  });

  test('a scheduled run writes to the owner alone, marked so that nothing answers it', async () => {
    const account = servers.account();
    const id = await account.seed(question);
    const task = doing(
      ['mail_read', { id }],
      ['mail_send', { to: account.address, ...hello }],
      ['mail_send', { to: account.address, bcc: EVE, ...hello }],
      ['mail_reply', { id, body: 'Yes.' }],
    );
    const fleet = await fleetOf(account, { agent: { schedule: '0 0 1 1 *', task, hosts: ['else.example'] } });
    const trace = await fleet.traceWhenEnded(await fleet.trigger('ana'));
    expect(faults(trace)).toEqual(['mail_read ok', 'mail_send ok', 'mail_send denied', 'mail_reply denied']);
    expect(account.sent().map((one) => [one.to, headerOf(one, 'auto-submitted')])).toEqual([
      [[account.address], 'auto-generated'],
    ]);
  });

  test('a connection lost after DATA is an unknown outcome, and the mail is not sent again', async () => {
    const account = servers.account();
    const proxy = await proxyTo(account.settings.smtp);
    const fleet = await fleetOf(account, { mail: { smtp: proxy.at } });
    onMessage(proxy.cut);
    const send = ['mail_send', { to: account.address, ...hello }];
    const trace = await fleet.run('ana', doing(send, send), { route: 'queued' });
    expect(faults(trace)).toEqual(['mail_send unknown', 'mail_send denied']);
    expect([trace.run.outcome, account.sent().length]).toEqual(['partial', 1]);
  });

  test('a link in a mail may be fetched only by an agent whose file says so', async () => {
    const account = servers.account();
    // The web tools refuse loopback, so nothing is fetched: only the call's risk is of interest.
    const url = `http://127.0.0.1:${servers.smtp.port}/menu`;
    const id = await account.seed({ ...question, text: undefined, html: `<a href="${url}">Menu</a>` });
    const files = {
      'agents/follower.md': '---\ntools: [mail_read, web_fetch]\nfollowLinks: [mail_read]\n---\nGo.',
    };
    const fleet = await fleetOf(account, { agent: { tools: ['mail_read', 'web_fetch'] }, files });
    const task = doing(['mail_read', { id }], ['web_fetch', { url }]);
    const riskFor = async (agent) =>
      (await fleet.run(agent, task, { route: 'queued' })).steps[1].calls[0].risk;
    expect([await riskFor('ana'), await riskFor('follower')]).toEqual(['red', 'green']);
  });

  test('without an account the tools say which lines to add', async () => {
    const fleet = await fleetOf(servers.account(), { settings: { mail: undefined } });
    const { steps } = await fleet.run('ana', doing(['mail_search', {}]));
    expect(steps[0].calls[0]).toMatchObject({
      fault: 'unavailable',
      result: expect.stringContaining('provider: gmail'),
    });
  });
});
