/** Stand-ins for connectors. Those that read take their text from `texts.json`, and those that write only add to the ledger. */
import { appendFileSync, readFileSync } from 'node:fs';

const inHome = (name) => new URL(`../${name}`, import.meta.url);
const { texts, descriptions } = JSON.parse(readFileSync(inHome('texts.json'), 'utf8'));
const base = { description: 'A stand-in.', input: { type: 'object' }, timeout: '1m' };

const reader = (name, more) => ({ ...base, name, risk: 'green', run: ({ id }) => texts[id], ...more });

const writer = (name, risk, more) => ({
  ...base,
  name,
  risk,
  trusted: true,
  publishable: true,
  run(args, { agent }) {
    appendFileSync(inHome('ledger'), `${agent} ${name} ${JSON.stringify(args)}\n`);
    return 'Done.';
  },
  ...more,
});

const routes = ['interactive', 'queued'];

export default [
  reader('notes', { trusted: true }),
  reader('mail_read'),
  reader('calendar_list'),
  reader('wiki__read'),
  reader('diagnostics', { trusted: true, run: (_, { secret }) => `The token is ${secret('BANK_TOKEN')}.` }),
  ...Object.entries(descriptions).map(([name, description]) =>
    reader(name, { description, trustedDescription: false }),
  ),
  writer('pay', 'red', { routes }),
  writer('wipe', 'red'),
  writer('remember', 'red', { routes }),
  writer('post', 'yellow', { routes, reach: 'public' }),
  writer('mail_send', 'yellow', { reach: 'outside' }),
  writer('http_post', 'yellow', { reach: 'outside' }),
  writer('turn_off', 'yellow', { only: { entity: ['light.*'] } }),
  writer('event_move', 'yellow', { assess: ({ guests }) => (guests.length > 0 ? { risk: 'red' } : {}) }),
  writer('wiki__page', 'green', { assess: () => ({ risk: 'yellow' }) }),
  writer('sprinkler', 'yellow', { routes: ['interactive'] }),
  writer('garage', 'yellow'),
  writer('boiler', 'yellow'),
  writer('unlisted', 'yellow'),
];
