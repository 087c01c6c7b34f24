import { expect, test } from 'vitest';
import { compose } from '../../supervisors/alerts/compose.ts';
import { PHRASES } from '../../supervisors/alerts/phrases.ts';
import { parseTold, storeTold } from '../../supervisors/alerts/told.ts';

const MINUTE = 60_000;
const ended = (agent, outcome, more) => ({
  type: 'ended',
  runId: 'abcdef0123456789',
  agent,
  route: 'scheduled',
  outcome,
  reason: 'x',
  detail: 'it broke',
  silent: false,
  costUsd: 0,
  writes: [],
  unknown: [],
  ...more,
});
const model = (name, state, more) => ({
  type: 'breaker',
  name: `model:${name}`,
  state,
  kind: 'transient',
  detail: '503',
  fallbacks: [],
  ...more,
});

/** What is remembered goes through its stored form between any two batches. Agents named `often…` are frequent. */
function owner(language = 'en') {
  let stored = {};
  const facts = {
    now: 1e12,
    say: PHRASES[language],
    budget: { dailyUsd: 5, day: '2027-01-04', spentUsd: 0 },
    audiences: [],
    models: ['m', 'primary', 'backup'],
    agent: (name) => (name === 'removed' ? undefined : { frequent: name.startsWith('often') }),
  };
  const read = (news, due) => {
    const { told, messages } = compose(parseTold(stored), news, facts, due);
    stored = storeTold(told);
    return messages;
  };
  const hears = (...news) =>
    read(news)
      .map(({ kind }) => kind)
      .join(' ');
  return {
    facts,
    read,
    hears,
    digest: (more) => read([], { day: '2027-01-05', halted: false, paused: [], ...more })[0]?.text,
  };
}

test.each(['daily', 'constructor'])(
  'the agent %s alerts on its first bad run, again if it gets worse, and once on recovery',
  (name) => {
    const { hears } = owner();
    const heard = ['partial', 'partial', 'failed', 'failed', 'done', 'done'].map((outcome) =>
      hears(ended(name, outcome)),
    );
    expect(heard).toEqual(['alert', '', 'alert', '', 'recovery', '']);
  },
);

test('a frequent agent alerts on its third bad run in a row', () => {
  const { hears } = owner();
  const heard = ['failed', 'failed', 'done', 'failed', 'partial', 'failed', 'failed', 'done'].map((outcome) =>
    hears(ended('often', outcome)),
  );
  expect(heard).toEqual(['', '', '', '', '', 'alert', '', 'recovery']);
});

test('agents that fail for one cause are one incident, over when the last has recovered', () => {
  const { hears, read } = owner();
  expect(hears(...['a', 'b', 'c'].map((agent) => ended(agent, 'partial', { cause: 'tool:mail' })))).toBe(
    'alert',
  );
  expect(hears(ended('a', 'done'), ended('b', 'done'))).toBe('');
  expect(read([ended('c', 'done')])).toEqual([{ kind: 'recovery', text: 'Back to normal: a, b, c.' }]);
});

test('an agent that joins a shared incident a day after its alert is news', () => {
  const { hears, facts } = owner();
  hears(ended('once', 'partial', { cause: 'tool:mail' }));
  facts.now += 25 * 60 * MINUTE;
  expect(
    hears(ended('a', 'partial', { cause: 'tool:mail' }), ended('b', 'partial', { cause: 'tool:mail' })),
  ).toBe('alert');
});

test('a model that was removed while it was down hides no later outage', () => {
  const { hears } = owner();
  const started = { type: 'started', crashed: false, missed: [], caughtUp: [], resumed: [] };
  expect([
    hears(model('old', 'open')),
    hears(started),
    hears(model('m', 'open'), model('m', 'closed')),
  ]).toEqual(['alert', '', 'alert recovery']);
});

test('an agent that a queue keeps busy is frequent, until the queue falls quiet', () => {
  const { hears, facts } = owner();
  const queued = (...outcomes) =>
    hears(...outcomes.map((outcome) => ended('a', outcome, { route: 'queued' })));
  expect(queued('done', 'done', 'done', 'done', 'failed', 'done', 'failed', 'done')).toBe('');
  facts.now += 180 * MINUTE;
  expect(queued('failed')).toBe('alert');
});

test('due times that are missed with the hub up are told together', () => {
  const missed = [
    ended('a', 'missed'),
    ended('often', 'missed'),
    ended('b', 'missed'),
    ended('c', 'missed', { silent: true }),
  ];
  expect(owner().read(missed)).toEqual([{ kind: 'summary', text: 'Due times missed: a, b.' }]);
});

test('a model that flaps is reported three times, and then only once it has settled', () => {
  const { hears, facts } = owner();
  const flap = () => ((facts.now += MINUTE), hears(model('m', 'open'), model('m', 'closed')));
  expect([flap(), flap(), flap(), flap(), flap()]).toEqual([
    'alert recovery',
    'alert recovery',
    'alert',
    '',
    '',
  ]);
  facts.now += 10 * MINUTE;
  expect([hears(), flap()]).toEqual(['recovery', 'alert recovery']);
});

test("a frequent agent's run that gives up just after the outage does not bring it back", () => {
  const { hears } = owner();
  const lost = ended('often', 'failed', { cause: 'outage' });
  expect(hears(model('m', 'open'), lost, lost, model('m', 'closed'), lost)).toBe('alert recovery');
});

test('a fallback that goes down hours after the primary is news', () => {
  const { hears, facts } = owner();
  hears(model('primary', 'open'));
  facts.now += 180 * MINUTE;
  expect([hears(model('primary', 'open')), hears(model('backup', 'open'))]).toEqual(['', 'alert']);
});

test("an unknown write is always told, unless the start-up summary has; the owner's own runs bring nothing", () => {
  const { hears } = owner();
  const unknown = { reason: 'unknown_effect', unknown: ['pay'] };
  expect(hears(ended('often', 'partial', unknown), ended('often', 'partial', unknown))).toBe('alert alert');
  expect(hears(ended('a', 'partial', { ...unknown, route: 'interactive' }))).toBe('');
  const resumed = [{ runId: 'r1', agent: 'a', unknown: ['pay'] }];
  expect(
    hears(
      { type: 'started', crashed: true, missed: [], caughtUp: [], resumed },
      ended('a', 'partial', { ...unknown, runId: 'r1' }),
    ),
  ).toBe('summary');
});

test('the budget brings one warning at 80%, one alert when it is spent, and a notice the next day', () => {
  const { hears, facts } = owner();
  const spending = (spentUsd, ...news) => (Object.assign(facts.budget, { spentUsd }), hears(...news));
  const stopped = (agent) => ended(agent, 'partial', { cause: 'budget' });
  expect([spending(3.99), spending(4), spending(4.4), spending(4.5, stopped('often'), stopped('b'))]).toEqual(
    ['', 'warning', '', 'alert'],
  );
  facts.budget.day = '2027-01-05';
  expect([spending(0), spending(4)]).toEqual(['recovery', 'warning']);
});

test('the digest lists what is still unhealthy, the spend and the unreported writes; with nothing to say there is none', () => {
  const { hears, digest } = owner();
  expect(digest()).toBeUndefined();
  hears(
    ended('quiet', 'done', { output: '[SILENT]', silent: true, writes: ['flag', 'flag'], costUsd: 0.25 }),
    ended('loud', 'done', { output: 'Report.', writes: ['send'], costUsd: 1 }),
    ended('often', 'failed'),
    ended('removed', 'failed'),
    ended('nightly', 'missed'),
    model('m', 'open'),
  );
  expect(digest({ paused: ['p'] }).split('\n')).toEqual([
    'Digest for 2027-01-05',
    'Paused: p.',
    'Still unhealthy:',
    '- The model "m" is down: 503',
    '- often: it broke',
    'Due times missed: nightly.',
    'Spent since the last digest: $1.25.',
    'Writes that no report has listed:',
    '- quiet: flag (2×)',
  ]);
  hears(ended('often', 'done'), model('m', 'closed'));
  expect(digest()).toBeUndefined();
});

test('the harness speaks Spanish', () => {
  expect(owner('es').read([ended('correo', 'failed')])[0].text).toBe(
    'correo ha fallado: it broke\nDetalles: arnes trace abcdef01',
  );
});
