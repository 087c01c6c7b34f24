/** LinkedIn's API: who the token belongs to, and a new post. Nothing here is tried twice. */
import { z } from 'zod';
import { formatDuration } from '../../config/duration.ts';
import type { LinkedinSettings } from '../../config/linkedin.ts';
import { propertyOf } from '../../system/errors.ts';
import { oneLine, parseJson } from '../../system/text.ts';
import { CutOff, toolError } from '../../tools/tool.ts';
import { exchange, type Reply, retryAfterMs, serverFault } from '../http/exchange.ts';
import { littleText } from './little-text.ts';

const service = 'LinkedIn';
const POST_URN = /urn:li:(share|ugcPost):\d+/;

export interface Author {
  urn: string;
  name: string;
}

const member = z.object({ sub: z.string().regex(/^[\w-]+$/), name: z.string().optional() });

export async function authorOf(account: LinkedinSettings, signal: AbortSignal): Promise<Author> {
  const { author, baseUrl, token } = account;
  if (author) return { urn: author, name: author };
  const headers = { authorization: `Bearer ${token}` };
  const reply = await exchange({ service, url: `${baseUrl}/v2/userinfo`, headers, isWrite: false }, signal);
  if (reply.status >= 500) throw serverFault({ service, isWrite: false }, reply.status);
  if (reply.status === 403)
    throw toolError(
      'failed',
      'LinkedIn does not say whose token this is. Make one that also has the scopes openid and profile, or set `linkedin.author` in arnes.yaml.',
    );
  const { data } = member.safeParse(parseJson(reply.text));
  if (reply.status !== 200 || !data) throw refusal(reply, account);
  const urn = `urn:li:person:${data.sub}`;
  return { urn, name: data.name ? `${oneLine(data.name, 100)} (${urn})` : urn };
}

export async function publish(
  text: string,
  author: Author,
  account: LinkedinSettings,
  signal: AbortSignal,
): Promise<string> {
  const headers = {
    authorization: `Bearer ${account.token}`,
    'content-type': 'application/json',
    'linkedin-version': account.version,
    'x-restli-protocol-version': '2.0.0',
  };
  const body = JSON.stringify({
    author: author.urn,
    commentary: littleText(text.toWellFormed()),
    visibility: 'PUBLIC',
    distribution: { feedDistribution: 'MAIN_FEED', targetEntities: [], thirdPartyDistributionChannels: [] },
    lifecycleState: 'PUBLISHED',
    isReshareDisabledByAuthor: false,
  });
  const url = `${account.baseUrl}/rest/posts`;
  const reply = await exchange({ service, url, method: 'POST', headers, body, isWrite: true }, signal);
  if (reply.status >= 500) throw serverFault({ service, isWrite: true }, reply.status);
  // A redirect may follow a post that was made, so only a 4xx says that none was.
  if (reply.status >= 400) throw refusal(reply, account);
  const link = linkIn(String(reply.headers['x-restli-id']).replace(/%3A/gi, ':'));
  if (link) return `Published: ${link}`;
  if (reply.status === 201) return 'Published. LinkedIn gave no link to the post.';
  throw new CutOff(`LinkedIn answered HTTP ${reply.status}, and named no post.`);
}

function linkIn(text: string): string | undefined {
  const [urn] = POST_URN.exec(text) ?? [];
  return urn && `https://www.linkedin.com/feed/update/${urn}/`;
}

function refusal(reply: Reply, { version }: LinkedinSettings): Error {
  const refused = (kind: Parameters<typeof toolError>[0], why: string): Error =>
    toolError(kind, `Nothing was published. ${why}`);
  const { status, text } = reply;
  if (/DUPLICATE_POST|is a duplicate/.test(text)) {
    const earlier = linkIn(text) ?? 'a recent post';
    return refused('invalid', `LinkedIn already has this text, in ${earlier}, and takes no duplicate.`);
  }
  const message = propertyOf(parseJson(text), 'message');
  const said = typeof message === 'string' ? ` (${oneLine(message, 300)})` : '';
  switch (status) {
    case 400:
    case 422:
      return refused('invalid', `LinkedIn did not accept the post${said}.`);
    case 401:
      return refused(
        'failed',
        'LinkedIn refused the token. Tokens last 60 days: make a new one at https://www.linkedin.com/developers/tools/oauth, put it where `linkedin.token` in arnes.yaml takes it from, and restart Arnés.',
      );
    case 403:
      return refused(
        'failed',
        `The token may not post as this author${said}. It needs the scope w_member_social, from the product "Share on LinkedIn", or w_organization_social for an organization.`,
      );
    case 426:
      return refused(
        'failed',
        `Version ${version} of LinkedIn's API is not active. Set \`linkedin.version\` in arnes.yaml to a recent month, as YYYYMM.`,
      );
    case 429: {
      const waitMs = retryAfterMs(reply);
      const when = waitMs
        ? `in ${formatDuration(waitMs)}`
        : 'after midnight UTC, when its daily limits reset';
      return refused('transient', `LinkedIn has had too many requests. Try again ${when}.`);
    }
    default:
      return refused(
        'failed',
        `LinkedIn's reply, HTTP ${status}${said}, was not expected. Check \`linkedin.baseUrl\`.`,
      );
  }
}
