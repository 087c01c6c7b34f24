/** Signs in to each service that the home is set up for, through the connector's own code, and only reads. */
import type { AccountSettings } from '../../src/config/calendar.ts';
import type { LinkedinSettings } from '../../src/config/linkedin.ts';
import type { MailSettings } from '../../src/config/mail.ts';
import type { McpServerSettings } from '../../src/config/mcp.ts';
import type { NotionSettings } from '../../src/config/notion.ts';
import type { SettingsFile } from '../../src/config/settings.ts';
import { chatsOf, type TelegramSettings } from '../../src/config/telegram.ts';
import type { ConnectorPlace } from '../../src/connectors/connector.ts';
import { exchange } from '../../src/connectors/http/exchange.ts';
import { McpServer } from '../../src/connectors/mcp/server.ts';
import { count } from '../../src/system/text.ts';
import type { Place } from '../operations/fleet.ts';
import { botApi, type Failure } from '../telegram/api.ts';
import { NEW_LINKEDIN_TOKEN } from './expiry.ts';
import { ok, type Probe, problem, skipped, type Verdict, warning } from './finding.ts';
import { lacksSecret, type Reading } from './reading.ts';

type Ask = (signal: AbortSignal) => Promise<Verdict>;

export function connectorProbes(place: Place, file: SettingsFile, { redact, hide }: Reading): Probe[] {
  const { settings } = file;
  const { telegram, mail, calendar, notion, linkedin, web, mcpServers } = settings;
  const keepSecret = (value: string) => {
    hide(value);
    return () => {};
  };
  const site: ConnectorPlace = { ...place, settings, redact, keepSecret };
  const searxng = web.search?.searxng;
  const asks: [subject: string, ask: Ask | undefined][] = [
    ['telegram', telegram && ((signal) => ofTelegram(telegram, signal))],
    ['mail.imap', mail && ((signal) => ofImap(mail, signal))],
    ['mail.smtp', mail && ((signal) => ofSmtp(mail, signal))],
    ['calendar', calendar?.account && ofCalendar(calendar.account, site)],
    ...Object.entries(calendar?.feeds ?? {}).map(([name, url]): [string, Ask] => [
      `calendar.feeds.${name}`,
      ofFeed(name, url, site),
    ]),
    ['notion', notion && ((signal) => ofNotion(notion, signal))],
    ['linkedin', linkedin && ((signal) => ofLinkedin(linkedin, signal))],
    ['web.search.searxng', searxng === undefined ? undefined : ofSearxng(searxng, site)],
    [
      'web.search.brave',
      web.search?.brave === undefined
        ? undefined
        : async () => skipped('Not asked, as each search is paid for.'),
    ],
    ...Object.entries(mcpServers).map(([name, server]): [string, Ask] => [
      `mcpServers.${name}`,
      ofMcpServer(name, server, site),
    ]),
  ];
  return asks.flatMap(([subject, ask]): Probe[] => {
    // Both of the mail's servers take the account's password.
    if (!ask || lacksSecret(file, subject.replace(/^mail\..*/, 'mail'))) return [];
    const remedy = `Check \`${subject}\` in arnes.yaml, and that its server can be reached from here.`;
    return [
      { area: 'connectors', subject, remedy, isOnline: true, ask: async (signal) => [await ask(signal)] },
    ];
  });
}

/** It does not poll, which would cut off the hub's own poll. */
async function ofTelegram(settings: TelegramSettings, signal: AbortSignal): Promise<Verdict> {
  const ask = botApi(settings);
  const refusal = ({ why }: Failure, about = ''): Error =>
    new Error(`${about}${why.replace(/; check (.*)/, '. Check $1')}.`);
  const bot = await ask((api, within) => api.getMe(within), { signal });
  if (!bot.ok) throw refusal(bot);
  const hook = await ask((api, within) => api.getWebhookInfo(within), { signal });
  if (hook.ok && hook.value.url)
    return problem(
      'The bot has a webhook, so Arnés hears nothing.',
      "Remove it with the Bot API's deleteWebhook, or make a bot for Arnés alone.",
    );
  for (const { id, destination } of chatsOf(settings)) {
    const chat = await ask((api, within) => api.getChat(id, within), { signal });
    if (!chat.ok && (chat.code === 400 || chat.code === 403)) throw refusal(chat, `For ${destination}, `);
  }
  return ok(`@${bot.value.username} is signed in.`);
}

async function ofImap(account: MailSettings, signal: AbortSignal): Promise<Verdict> {
  const imap = new (await import('../../src/connectors/mail/imap.ts')).Imap(account);
  await imap.use(signal, (client) => client.noop()).finally(() => imap.close());
  return ok(`${account.imap.host} takes the login.`);
}

async function ofSmtp({ smtp, timeout }: MailSettings, signal: AbortSignal): Promise<Verdict> {
  const { connectionTo, faultOf } = await import('../../src/connectors/mail/smtp.ts');
  const connection = connectionTo(smtp, timeout);
  signal.addEventListener('abort', () => connection.close());
  const failure = await new Promise<unknown>((resolve) => {
    const logIn = (): void => connection.login({ user: smtp.user, pass: smtp.password }, resolve);
    connection
      .on('error', resolve)
      .connect((error) => (error || !connection.allowsAuth ? resolve(error) : logIn()));
  });
  connection.close();
  if (failure) throw faultOf(failure, smtp);
  return ok(`${smtp.host} ${connection.allowsAuth ? 'takes the login' : 'answers, and asks for no login'}.`);
}

const ofCalendar =
  (account: AccountSettings, site: ConnectorPlace): Ask =>
  async (signal) => {
    const { storeOf } = await import('../../src/connectors/calendar/work.ts');
    const { calendars } = await storeOf(account, site).account(signal);
    return ok(`It is signed in, with ${count(calendars.length, 'calendar')}.`);
  };

const ofFeed =
  (name: string, url: string, site: ConnectorPlace): Ask =>
  async (signal) => {
    const { readFeed } = await import('../../src/connectors/calendar/feed.ts');
    await readFeed(name, url, site, signal);
    return ok('Its address gives a calendar.');
  };

async function ofNotion(settings: NotionSettings, signal: AbortSignal): Promise<Verdict> {
  const { NOT_SHARED, withApi } = await import('../../src/connectors/notion/api.ts');
  const { results } = await withApi({ settings, quietUntil: 0 }, signal, ({ client }) =>
    client.search({ page_size: 1 }),
  );
  return results.length > 0
    ? ok('It takes the token.')
    : warning('It takes the token, and shows no page.', NOT_SHARED);
}

async function ofLinkedin(
  { baseUrl, token, author }: LinkedinSettings,
  signal: AbortSignal,
): Promise<Verdict> {
  const headers = { authorization: `Bearer ${token}` };
  const { status } = await exchange(
    { service: 'LinkedIn', url: `${baseUrl}/v2/userinfo`, headers, isWrite: false },
    signal,
  );
  if (status === 401) return problem('It refuses the token, which lasts 60 days.', NEW_LINKEDIN_TOKEN);
  // A token for posting alone may not ask whose it is.
  if (status === 200 || (status === 403 && author)) return ok('It takes the token.');
  if (status === 403)
    return problem(
      'It does not say whose token this is.',
      'Make one that also has the scopes openid and profile, or set `linkedin.author`.',
    );
  throw new Error(`LinkedIn answered HTTP ${status}.`);
}

const ofSearxng =
  (url: string, site: ConnectorPlace): Ask =>
  async (signal) => {
    const [{ askSearxng }, { asker }] = await Promise.all([
      import('../../src/connectors/web/searxng.ts'),
      import('../../src/connectors/web/service.ts'),
    ]);
    await askSearxng({ query: 'weather' }, url, asker(site, signal));
    return ok('It answers a search.');
  };

const ofMcpServer =
  (name: string, settings: McpServerSettings, place: ConnectorPlace): Ask =>
  async (signal) => {
    const server = new McpServer({ name, settings, place, isTaken: () => false, onChange() {} });
    signal.addEventListener('abort', () => void server.stop());
    await server.start().finally(() => server.stop());
    return ok(`It starts, and offers ${count(server.tools?.length ?? 0, 'tool')}.`);
  };
