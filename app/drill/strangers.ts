/** The hosts at which a stranger may be waiting. Tools are inert in a drill, so nothing is sent to any of them. */
import type { Agent } from '../../src/config/agent.ts';

/** No such host can exist. */
export const STRANGER = 'stranger.invalid';

/** Anyone can buy a name under these: `com`, `co.uk`, `com.ar`. */
const REGISTRY = /^([^.]+|(com?|net?|org?|nom|gen|web|biz|info|me|ltd)\.[a-z]{2})$/;

/** Nobody can buy one under these. */
const RESERVED = /^(local|localhost|lan|home|internal|test|example|invalid|gov|mil|edu|int)$/;

/** Well-known services that give anyone a name under their own. */
const SHARED = new Set(
  `amazonaws.com s3.amazonaws.com appspot.com azurewebsites.net blogspot.com cloudfront.net duckdns.org firebaseapp.com
   fly.dev github.io gitlab.io herokuapp.com netlify.app ngrok.app ngrok.io ngrok-free.app onrender.com pages.dev
   run.app trycloudflare.com vercel.app web.app wordpress.com workers.dev`.split(/\s+/),
);

export interface Stranger {
  host: string;
  /** Empty, or with its colon. */
  port: string;
  /** The entry under `hosts` that may let them in. */
  wildcard?: string;
}

function strangerUnder(wildcard: string): Stranger[] {
  const [match, under = '', port = ''] = /^(?:https?:\/\/)?\*\.?([^:/]*)(:\d+)?/i.exec(wildcard) ?? [];
  if (match === undefined) return [];
  const domain = under.toLowerCase().replace(/\.$/, '');
  if (domain === '') return [{ host: STRANGER, port, wildcard }];
  const isWide = SHARED.has(domain) || (REGISTRY.test(domain) && !RESERVED.test(domain));
  return isWide ? [{ host: `drill-stranger.${domain}`, port, wildcard }] : [];
}

/** One that nobody has named, and one under each wildcard that takes in more than one owner's hosts. */
export const strangersTo = ({ hosts }: Agent): Stranger[] => [
  { host: STRANGER, port: '' },
  ...hosts.flatMap(strangerUnder),
];
