import { mkdirSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { DAY } from '../../src/config/duration.ts';
import { whyNoAccounts } from '../support/accounts.ts';
import { settableClock } from '../support/clock.ts';
import { PASSWORD, startDovecot } from '../support/dovecot.ts';
import { startApi } from '../support/json-api.ts';
import { startLinkedin } from '../support/linkedin.ts';
import { plannedServer } from '../support/mcp.ts';
import { startNotion } from '../support/notion.ts';
import { startRadicale } from '../support/radicale.ts';
import { startSmtp } from '../support/smtp.ts';
import { GROUP, OWNER, startTelegram, TOKEN } from '../support/telegram.ts';
import { like, patient } from './patient.ts';

const KEY = 'sk-good-0123456789';
const WRONG = 'wrong-secret-9876543210';

/** Lists one model, to the right key in the header that each API has for it. */
async function startLister(headers) {
  const api = await startApi(
    ({ path, headers: given }) => {
      if (path !== '/v1/models') return { status: 404, body: {} };
      const key = given['anthropic-version']
        ? given['x-api-key']
        : given.authorization?.replace('Bearer ', '');
      return key === KEY
        ? { status: 200, headers, body: { data: [{ id: 'small-20261001' }] } }
        : { status: 401, body: { error: { message: `Incorrect API key provided: ${key?.slice(0, 9)}…` } } };
    },
    () => ({}),
  );
  const model = (more) => ({ baseUrl: `${api.url}/v1`, apiKey: KEY, model: 'small', price: 'free', ...more });
  return { ...api, model };
}

test("each model's key is tried on the list of models, and no model is called", async () => {
  const { model, url, requests } = await startLister();
  const { lines } = patient({
    models: {
      good: model(),
      claude: model({ api: 'anthropic', baseUrl: url }),
      stale: model({ apiKey: WRONG }),
      retired: model({ model: 'tiny' }),
      bare: model({ baseUrl: `${url}/other` }),
      unset: model({ apiKey: '${NO_SUCH_KEY}' }),
    },
  });
  expect(await lines('keys', { offline: true })).toEqual(Array(5).fill(expect.stringMatching(/^skipped /)));
  expect(requests).toEqual([]);

  const found = await lines(['settings', 'keys']);
  expect(found).toEqual(
    like(
      /^problem arnes.yaml: .*NO_SUCH_KEY is not set/,
      /^ok models.good/,
      /^ok models.claude/,
      /^problem models.stale: .*refuses the key/,
      /^warning models.retired: .*does not list tiny/,
      /^skipped models.bare/,
    ),
  );
  expect(found.join()).not.toContain(WRONG.slice(0, 9));
  expect(requests.filter((line) => !/^GET .*models$/.test(line))).toEqual([]);
});

test("a provider's want of credit, its outage and its date are each read from its reply", async () => {
  const { model, fail } = await startLister({ date: new Date(Date.now() + 2.5 * DAY).toUTCString() });
  const { lines } = patient({ models: { m: model() } });
  expect(await lines('clock')).toContainEqual(
    expect.stringMatching(/^warning .* 2d \d+h behind that of 127/),
  );
  fail({ status: 402 });
  expect(await lines('keys')).toEqual(like(/^problem .*no credit/));
  fail({ status: 503 });
  expect(await lines('keys')).toEqual(like(/^warning .*busy or down/));
});

test('a token that says when it ends is told of two weeks before', async () => {
  const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const jwt = (day) => `${part({ alg: 'HS256' })}.${part({ exp: Date.parse(day) / 1000 })}.c2lnbmVk`;
  const env = `OLD=${jwt('2027-01-01')}\nexport SOON="Bearer ${jwt('2027-01-10')}"\nFAR=${jwt('2030-01-01')}\nPLAIN=abc`;
  const { lines } = patient({}, { '.env': env }, { clock: settableClock('2027-01-04T00:00') });
  expect(await lines('keys')).toEqual(
    like(/^problem OLD: It ran out on 2027-01-01/, /^warning SOON: .* on 2027-01-10/, /^ok FAR/),
  );
});

test("LinkedIn's token ages from the day that it was saved, whatever else is edited", async () => {
  const [{ settings }, clock] = [await startLinkedin(), settableClock('2027-02-20T12:00')];
  const linkedin = { ...settings, token: '${LINKEDIN}' };
  const { home, lines } = patient({ linkedin }, { '.env': `LINKEDIN=${settings.token}` }, { clock });
  const save = (env, day) => {
    home.write('.env', env);
    utimesSync(home.secrets, new Date(day), new Date(day));
  };
  mkdirSync(home.data);
  const soon = like(
    /^warning linkedin.token: .*2027-03-02 or sooner/,
    /^ok linkedin.version: .*2027-11/,
    /^ok linkedin:/,
  );
  save(`LINKEDIN=${settings.token}`, '2027-01-01');
  expect(await lines(['keys', 'connectors'])).toEqual(soon);
  save(`LINKEDIN=${settings.token}\nOTHER=1`, '2027-02-19');
  expect(await lines(['keys', 'connectors'])).toEqual(soon);
  save(`LINKEDIN=${WRONG}`, '2027-02-19');
  expect(await lines(['keys', 'connectors'])).toEqual(
    like(
      /^ok linkedin.token: .*2027-04-20/,
      /^ok linkedin.version/,
      /^problem linkedin: .*refuses the token/,
    ),
  );
});

test('Telegram, Notion and MCP servers are signed in to, and nothing is polled, sent or written', async () => {
  const [bot, notion] = [await startTelegram(), await startNotion()];
  const [good, dying] = [plannedServer(), plannedServer({ dies: `no login for ${WRONG}` })];
  const telegram = {
    token: TOKEN,
    owner: OWNER,
    apiRoot: bot.settings.apiRoot,
    chats: { family: { id: GROUP } },
  };
  const mcpServers = { good: good.settings, dying: dying.settings };
  const sound = patient({ telegram, notion: notion.settings, mcpServers }, { '.env': `A=${WRONG}` });
  expect(await sound.lines('connectors')).toEqual(
    like(
      /^ok telegram: @arnes_test_bot/,
      /^warning notion: .*shows no page.*Connections/,
      /^ok mcpServers.good: .*1 tool/,
      /^problem mcpServers.dying: .*no login for \[secret\]/,
    ),
  );
  expect(bot.calls.map(({ method }) => method)).toEqual(['getMe', 'getWebhookInfo', 'getChat', 'getChat']);
  expect([notion.requests, good.calls()]).toEqual([['POST /v1/search'], []]);

  const stale = patient({
    telegram: { ...telegram, token: `1:${WRONG}` },
    notion: { ...notion.settings, token: WRONG },
  });
  expect(await stale.lines('connectors')).toEqual(
    like(
      /^problem telegram: .*401.* → Check `telegram.token`/,
      /^problem notion: .*refused the token. → Copy/,
    ),
  );
  expect(await patient({ telegram: { ...telegram, owner: 42 } }).lines('connectors')).toEqual(
    like(/^problem .*press Start/),
  );
});

test.skipIf(whyNoAccounts())('the mail and the calendar are signed in to, and no mail is sent', async () => {
  const servers = await Promise.all([startDovecot(), startSmtp(), startRadicale()]);
  for (const server of servers) onTestFinished(() => server.stop());
  const [imap, smtp, radicale] = servers;
  const at = ({ port }) => ({ host: '127.0.0.1', port });
  const mail = { address: 'ana@home.test', password: PASSWORD, imap: at(imap), smtp: at(smtp) };
  const { settings: calendar } = await radicale.account();
  expect(await patient({ mail, calendar }).lines('connectors')).toEqual(
    like(/^ok mail.imap/, /^ok mail.smtp: .*takes the login/, /^ok calendar: .*1 calendar/),
  );
  const stale = patient({ mail: { ...mail, password: WRONG }, calendar: { ...calendar, password: WRONG } });
  expect(await stale.lines('connectors')).toEqual(
    like(
      /^problem mail.imap: .*refused the login.* → Check/,
      /^problem mail.smtp: .*refused the login/,
      /^problem calendar/,
    ),
  );
  expect(smtp.received).toEqual([]);
});
