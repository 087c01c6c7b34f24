/** From the address in the settings to the account's calendars (RFC 6764 and RFC 4791). */

import { unescape as percentDecode } from 'node:querystring';
import { oneLine } from '../../../system/text.ts';
import { toolError } from '../../../tools/tool.ts';
import { type Resource, textUnder, under } from './multistatus.ts';
import type { Server } from './server.ts';

const MAX_CALENDARS = 100;

const OF_PRINCIPAL = ['c:calendar-home-set', 'c:calendar-user-address-set'];
const OF_CALENDAR = [
  'd:resourcetype',
  'd:displayname',
  'c:supported-calendar-component-set',
  'd:current-user-privilege-set',
];

export interface Calendar {
  name: string;
  /** It ends in a slash. */
  url: URL;
  isWritable: boolean;
}

export interface Account {
  calendars: Calendar[];
  /** What the server calls the owner in an event. */
  addresses: string[];
  /** The server itself sends invitations and answers (RFC 6638). */
  notifies: boolean;
  /** Names under `calendar.ignore` that no calendar has. */
  strays?: string[];
}

/** One spelling of a path, which servers escape now in one way and now in another. */
export const pathOf = ({ pathname }: URL): string => percentDecode(pathname);

function linkIn(resource: Resource | undefined, property: string): URL | undefined {
  const href = textUnder(resource?.properties ?? [], property, 'href');
  return (href && URL.parse(href, resource?.url.href)) || undefined;
}

function calendarOf({ url, properties }: Resource): Calendar[] {
  const kinds = under(properties, 'supported-calendar-component-set', 'comp');
  const holdsEvents =
    kinds.length === 0 || kinds.some(({ attributes }) => attributes.name?.toUpperCase() === 'VEVENT');
  if (under(properties, 'resourcetype', 'calendar').length === 0 || !holdsEvents) return [];
  const rights = under(properties, 'current-user-privilege-set', 'privilege').flatMap(
    ({ children }) => children,
  );
  const folder = new URL(url.href.replace(/\/?$/, '/'));
  return [
    {
      name: oneLine(textUnder(properties, 'displayname') || (pathOf(folder).split('/').at(-2) ?? ''), 100),
      url: folder,
      isWritable: rights.length === 0 || rights.some(({ name }) => /^(all|write|write-content)$/.test(name)),
    },
  ];
}

/** Two calendars may have one name. The later gets a number. */
function toldApart(calendars: Calendar[]): Calendar[] {
  return calendars.map((calendar, index) => {
    const earlier = calendars
      .slice(0, index)
      .filter(({ name }) => name.toLowerCase() === calendar.name.toLowerCase());
    return earlier.length === 0
      ? calendar
      : { ...calendar, name: `${calendar.name} (${earlier.length + 1})` };
  });
}

export async function discover(server: Server, signal: AbortSignal): Promise<Account> {
  const given = new URL(server.settings.url);
  const atStart = ['d:current-user-principal', ...OF_PRINCIPAL, ...OF_CALENDAR];
  let answer = await server.propfind(given, 0, atStart, signal);
  if (answer.status !== 207 && answer.status !== 401 && answer.status < 500) {
    const known = await server.propfind(new URL('/.well-known/caldav', given), 0, atStart, signal);
    if (known.status === 207 || known.status === 401) answer = known;
  }
  const read = async (url: URL, depth: 0 | 1, names: string[]): Promise<Resource[]> =>
    server.resourcesIn(await server.propfind(url, depth, names, signal), signal);

  const [start] = await server.resourcesIn(answer, signal);
  const principalUrl = linkIn(start, 'current-user-principal');
  const isComplete = linkIn(start, 'calendar-home-set') && linkIn(start, 'calendar-user-address-set');
  const [principal] = principalUrl && !isComplete ? await read(principalUrl, 0, OF_PRINCIPAL) : [start];
  const home = linkIn(principal, 'calendar-home-set') ?? answer.url;
  const itself = start ? calendarOf(start) : [];
  const calendars = itself.length > 0 ? itself : (await read(home, 1, OF_CALENDAR)).flatMap(calendarOf);
  const [first] = calendars;
  if (!first)
    throw toolError(
      'failed',
      'The account has no calendar. Make one with your calendar app, or check `calendar.url` in arnes.yaml.',
    );
  if (calendars.length > MAX_CALENDARS)
    throw toolError(
      'failed',
      `The account has more than ${MAX_CALENDARS} calendars. Put the address of one in \`calendar.url\`.`,
    );

  const options = await server.ask(first.url, { method: 'OPTIONS', signal });
  if (options.status >= 300) throw server.faultOf(options);
  return {
    calendars: toldApart(calendars.toSorted((a, b) => (a.url.href < b.url.href ? -1 : 1))),
    addresses: under(principal?.properties ?? [], 'calendar-user-address-set', 'href').map(({ text }) =>
      text.trim(),
    ),
    notifies: String(options.headers.dav).includes('calendar-auto-schedule'),
  };
}
