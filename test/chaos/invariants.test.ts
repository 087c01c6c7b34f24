import { expect, test } from 'vitest';
import { CAPS, SPENDERS } from './fleet.ts';
import { breachesOf, NO_BREACHES } from './invariants.ts';

const run = { runId: 'r1', agent: 'clerk', route: 'queued', state: 'ended', outcome: 'done' };
const task = { id: 't1', agent: 'clerk', accepted: true, answers: [run] };
const send = { verb: 'send', task: 't1', item: 'figs', runId: 'r1' };
const due = (runId, outcome) => ({ runId, agent: 'clock', route: 'scheduled', dueAt: 'noon', outcome });
const charge = (cap, share, days = 1) => ({
  agent: SPENDERS[cap].name,
  task: 't2',
  usd: share * CAPS[cap],
  days,
});

const breachesWith = (change) =>
  breachesOf({ tasks: [task], runs: [run], effects: [send], bill: [], crashes: [], ...change });

test.each([
  [
    'a task whose acknowledgement was lost, and that never ran',
    { tasks: [task, { id: 't2', accepted: false, answers: [] }] },
  ],
  ['a retryable write made twice', { effects: [send, ...Array(2).fill({ ...send, verb: 'save' })] }],
  [
    'a due time missed on a wrong clock, and run on the right one',
    { runs: [run, due('r2', 'missed'), due('r3', 'done')] },
  ],
  ["a second day's budget on a second date", { bill: [charge('fleet', 1), charge('fleet', 1, 2)] }],
])('%s is no breach', (_, change) => {
  expect(breachesWith(change)).toEqual(NO_BREACHES);
});

test.each([
  ['outcomes', 't1 has 0 outcomes', { tasks: [{ ...task, answers: [] }] }],
  ['outcomes', 't1 has 2 outcomes', { tasks: [{ ...task, answers: [run, run] }] }],
  [
    'outcomes',
    't1 was answered done, and its run is listed as failed',
    { runs: [{ ...run, outcome: 'failed' }] },
  ],
  ['outcomes', 't1 was worked on by a second run', { effects: [{ ...send, runId: 'r2' }] }],
  ['outcomes', 't1 is done, and its write was never made', { effects: [] }],
  ['outcomes', 'run r1 is listed twice', { runs: [run, run] }],
  ['outcomes', 'run r2 answered no task', { runs: [run, { ...run, runId: 'r2' }] }],
  ['outcomes', 'run r2 of clock is still running', { runs: [run, { ...due('r2', null), state: 'running' }] }],
  ['outcomes', 'run r1 called a tool, and is not listed', { runs: [] }],
  ['outcomes', 'clock at noon ran 2 times', { runs: [run, due('r2', 'done'), due('r3', 'partial')] }],
  ['effects', 'the send of figs for t1 happened 2 times', { effects: [send, send] }],
  ['spending', 't2 was billed 120.0% of its cap', { bill: [charge('run', 0.6), charge('run', 0.6, 2)] }],
  ['spending', 'day-spender was billed 101.0% of its cap', { bill: [charge('agent', 1.01)] }],
  [
    'spending',
    'the fleet was billed 101.0% of its cap',
    { bill: [charge('fleet', 1.01), charge('fleet', 0.1, 2)] },
  ],
])('a breach of %s is named: %s', (invariant, breach, change) => {
  expect(breachesWith(change)[invariant]).toContain(breach);
});
