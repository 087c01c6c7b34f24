import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { apply, fold } from '../../src/journal/fold.ts';
import { callId } from '../../src/journal/run-state.ts';
import { review } from '../../src/validators/review.ts';
import { worthOfCalls } from '../../src/validators/worth.ts';

const times = (count, step) => Array.from({ length: count }, (_, index) => step(index)).flat();
const read = (tool, args, text, more = {}) => ({ tool, args, text, risk: 'green', ...more });
const write = (tool, args, text) => read(tool, args, text, { risk: 'yellow' });
const fresh = (n) => read('open', { file: `part${n}.ts` }, `export const part = ${n};`);

/** A copy has not been seen before, so it is weighed from its first step. */
const expectWeighedAsAfresh = (run) =>
  expect([...worthOfCalls(run).values()]).toEqual([...worthOfCalls(structuredClone(run)).values()]);

/** Plays steps, each a call or a list of them, with a model that heeds nothing. Gives what the validators did, as `step verdict`. */
function play(steps, { polls } = {}) {
  let run = fold('r', [{ type: 'admitted' }, { type: 'prepared', polls }]);
  const responses = [];
  for (const [index, step] of steps.entries()) {
    const calls = [step].flat().map((call, place) => ({ ...call, id: callId(index, place) }));
    run = apply(run, { type: 'replied', text: step.said ?? '', calls, costUsd: 0 });
    for (const call of calls) run = apply(run, { ...call, type: 'result', callId: call.id, latencyMs: 0 });
    const found = review(run);
    if (index < 20) expectWeighedAsAfresh(run);
    if (found?.action === 'stop') return [...responses, `${index + 1} stop ${found.reason}`];
    if (!found) continue;
    responses.push(`${index + 1} ${found.correction.verdict}`);
    run = apply(run, found.correction);
  }
  return responses;
}

describe('a loop', () => {
  test('of one call is corrected at its third step, and stopped at its sixth', () => {
    expect(play(times(47, () => read('search', { q: 'x' }, 'nothing')))).toEqual(['3 loop', '6 stop loop']);
  });

  test.each([
    ['a timestamp', (n) => `checked at 2027-01-04T09:00:${10 + n}.${n}23Z: no news`],
    ['a time of day', (n) => `Mon, 04 Jan 2027 09:00:${10 + n} GMT no news`],
    ['an epoch time', (n) => JSON.stringify({ now: 1_800_000_000_000 + n, items: [] })],
    ['a duration', (n) => `2 passed in 0.${10 + n}s`],
    ['a UUID', () => `no news (${crypto.randomUUID()})`],
    ['a request id', (n) => JSON.stringify({ request_id: n, requestId: `r${n}`, items: [] })],
    ['a token', (n) => `no news [req_9fK2xQ7a${n}]`],
    ['a bare duration', (n) => JSON.stringify({ took: n, elapsed: n / 7, items: [] })],
    ['a numbered request', (n) => `[req-${n}] request #${4000 + n} at 9:0${n}: no news`],
    ['an address', (n) => `<Parser object at 0x7f3a9c0${n}d0>`],
  ])('is not hidden by %s in the result', (_what, text) => {
    expect(play(times(9, (n) => read('check', {}, text(n))))).toEqual(['3 loop', '6 stop loop']);
  });

  test('is not hidden by the order of the arguments', () => {
    expect(play(times(9, (n) => read('search', n % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 }, 'x')))[0]).toBe(
      '3 loop',
    );
  });

  test.each([2, 3, 7])('of %i calls is found and stopped', (period) => {
    const responses = play(
      times(60, (n) => read('look', { at: n % period }, `page ${n % period} ${'text '.repeat(50)}`)),
    );
    expect(responses.at(-1)).toMatch(/stop/);
    expect(Number.parseInt(responses.at(-1), 10)).toBeLessThanOrEqual(2 * period + 6);
  });

  test('is three identical writes, whatever their results', () => {
    expect(play(times(3, (n) => write('send', { to: 'me' }, `message number ${n} sent`)))).toEqual([
      '3 loop',
    ]);
  });
});

describe('a stall', () => {
  const FAILING = 'FAILED test_parse: expected 3, got 4';

  test.each([
    ['a write', (n) => write('edit', { line: n }, 'ok')],
    ['a write that echoes itself', (n) => write('edit', { line: n }, `changed line ${n}`)],
    ['a tool that is declared a read', (n) => read('edit', { line: n }, `changed line ${n}`)],
  ])('is a new edit each time, by %s, and the same failing test each time', (_what, edit) => {
    const responses = play(times(15, (n) => [edit(n), read('test', {}, FAILING)]));
    expect(responses).toEqual([expect.stringMatching(/stalled/), expect.stringMatching(/stop stalled/)]);
  });

  test.each([
    '3 errores',
    '2 pruebas fallaron',
    'FALLA',
    'exit code 1',
    'panic: nil map',
    '# fail 2',
    'TypeError: x',
    '{"error":"no"}',
  ])('is edits that keep meeting %j', (failure) => {
    expect(play(times(15, (n) => [write('edit', { n }, 'ok'), read('test', {}, failure)])).at(-1)).toMatch(
      /stop stalled/,
    );
  });

  test.each([
    ['in one step', (n) => [[write('edit', { n }, `changed line ${n}`), read('test', {}, FAILING)]]],
    [
      'with a reread between',
      (n) => [write('edit', { n }, 'ok'), read('open', {}, `version ${n}`), read('test', {}, FAILING)],
    ],
    [
      'two edits at a time',
      (n) => [...times(2, (k) => write('edit', { n, k }, `changed ${n}, ${k}`)), read('test', {}, FAILING)],
    ],
  ])('is edits and the same failure, %s', (_how, round) => {
    expect(play(times(15, round)).at(-1)).toMatch(/stop stalled/);
  });

  test.each([
    ['nothing', (q) => read('search', { q }, `No results for "${q}"`)],
    ['the same hits', (q) => read('search', { q }, JSON.stringify({ q, hits: ['one', 'two'] }))],
    ['an error', (q) => read('open', { q }, `ENOENT: ${q}`, { fault: 'failed' })],
  ])('is not hidden by a result that quotes the question beside %s', (_what, call) => {
    expect(play(times(20, (n) => call(`the lost invoice ${'very '.repeat(n)}please`))).at(-1)).toMatch(
      /stop stalled/,
    );
  });

  test('is one search in other and other words', () => {
    const words = [
      'cheap',
      'best',
      'new',
      'used',
      'red',
      'good',
      'fast',
      'small',
      'big',
      'old',
      'blue',
      'nice',
      'light',
    ];
    expect(
      play(words.map((word) => read('search', { q: `${word} bike in Santiago` }, 'No results.'))),
    ).toEqual(['8 stalled', '13 stop stalled']);
  });

  test.each(['no_such_tool', 'invalid', 'denied'])('is a row of %s, however they differ', (fault) => {
    expect(play(times(20, (n) => read(`tool${n}`, {}, `wrong in way ${n}`, { fault })))).toEqual([
      '5 stalled',
      '10 stop stalled',
    ]);
  });

  test("is a tool's own figure that stands still, though its words change", () => {
    const status = (figure) => (n) =>
      read('status', {}, `working, note ${n}`, { progress: [figure(n), figure(n)] });
    expect(
      play(
        times(
          20,
          status(() => 40),
        ),
      ).at(-1),
    ).toMatch(/stop stalled/);
    expect(play(times(60, (n) => ({ ...status((step) => step)(n), text: 'working' })))).toEqual([]);
  });

  test('is, in the end, one answer to endless new questions', () => {
    expect(play(times(99, (n) => read('lookup', { n }, 'none'))).at(-1)).toBe('29 stop stalled');
  });
});

describe('these are left alone:', () => {
  test.each([
    [
      '40 useful searches',
      times(40, (n) => read('search', { q: `history of topic ${n}` }, `found article ${n}`)),
    ],
    [
      'a calendar scanned day by day, a month of it empty',
      times(31, (n) => read('events', { on: `2027-01-${String(n + 1).padStart(2, '0')}` }, '[]')),
    ],
    ['40 deletions with one answer', times(40, (n) => write('remove', { mail: n }, 'Deleted.'))],
    [
      'a check that stays green after each of 30 changes',
      times(30, (n) => [write('edit', { line: n }, 'ok'), read('test', {}, '12 passed, 0 failed')]),
    ],
    [
      'a test whose failures change',
      times(30, (n) => [
        write('edit', { line: n }, 'ok'),
        read('test', {}, `${30 - n} failed`, { fault: 'failed' }),
      ]),
    ],
    [
      'a status that changes, with a sleep in between',
      times(50, (n) => [read('status', {}, `${n}% copied`), read('sleep', { s: 5 }, 'ok')]),
    ],
    [
      'pages of nothing but ids',
      times(30, (page) => read('list', { page }, times(9, () => crypto.randomUUID()).join('\n'))),
    ],
    [
      '30 downloads that each count up to 100',
      times(30, (n) => read('get', { n }, `saved file ${n}`, { progress: [0, 100] })),
    ],
  ])('%s', (_what, steps) => {
    expect(play(steps)).toEqual([]);
  });

  test.each([
    '# fail 0',
    '✓ throws an Error: on empty input',
    'Compiled without errors',
    '{"errors":{},"error":null}',
    'Ningún error',
    'failed: 0',
  ])('edits that keep meeting %j', (success) => {
    expect(
      play(times(30, (n) => [write('edit', { n }, 'Moved to Errors'), read('test', {}, success)])),
    ).toEqual([]);
  });

  test.each([
    ['days in Spanish', 31, (n) => read('agenda', { cuando: `${n + 1} de enero` }, 'Nada.')],
    [
      'days in English',
      31,
      (n) => read('agenda', { on: `January ${n + 1}, 2027` }, `No results for January ${n + 1}, 2027`),
    ],
    ['services', 15, (n) => read('sh', { line: `systemctl is-active svc${n}` }, 'active')],
    ['ids', 40, (n) => read('tracking', { order: n }, crypto.randomUUID())],
    [
      'topics, by a tool that always reports one figure',
      40,
      (n) => read('search', { q: `topic ${n}` }, `about topic ${n}`, { progress: [10, 10] }),
    ],
  ])('a scan of %s', (_what, count, call) => {
    expect(play(times(count, call))).toEqual([]);
  });

  test('a health check that keeps failing while a deployment moves on', () => {
    expect(
      play(
        times(30, (n) => [
          read('status', {}, `${n}% deployed`),
          read('health', {}, 'refused', { fault: 'failed' }),
        ]),
      ),
    ).toEqual([]);
  });

  test('120 edits, of which one in eight fails and is made again', () => {
    const slip = (n) => (n % 8 === 0 ? [{ ...write('edit', { n: -n }, 'no match'), fault: 'failed' }] : []);
    expect(play(times(120, (n) => [...slip(n), write('edit', { n }, 'ok')]))).toEqual([]);
  });

  test('reading again what a compaction has cut', () => {
    const files = times(8, (n) => read('open', { n }, `file ${n} ${'line '.repeat(2000)}`));
    expect(play([...files, ...times(3, () => read('test', {}, 'FAILED')), ...files])).toEqual(['11 loop']);
  });

  test("a poll tool's figure, until it has stood for a tenth of the deadline", () => {
    const steps = times(40, () => read('job', {}, 'running', { progress: [40, 40] }));
    const responses = play(steps, { polls: [{ tool: 'job', forMs: 30 * 60_000 }] });
    expect(Number.parseInt(responses[0], 10)).toBeGreaterThan(15);
    expect(responses.at(-1)).toMatch(/stop/);
  });

  test('a poll tool, until its deadline', () => {
    const steps = times(60, () => read('job', { id: 7 }, 'pending'));
    const responses = play(steps, { polls: [{ tool: 'job', forMs: 60_000 }] });
    expect(Number.parseInt(responses[0], 10)).toBeGreaterThan(20);
    expect(responses.at(-1)).toMatch(/stop loop/);
  });
});

test('a warning fades as progress resumes, however often it is earned', () => {
  const responses = play(
    times(12, (round) => [
      ...times(3, () => read('test', {}, `error ${round}`)),
      ...times(4, (n) => fresh(round * 4 + n)),
    ]),
  );
  expect(responses).toHaveLength(12);
  expect(responses.join()).not.toContain('stop');
});

test('a run that brings two new things for each repeat is never stopped', () => {
  const repeats = [
    read('open', { file: 'main.ts' }, 'x'.repeat(900)),
    read('test', {}, 'Traceback: KeyError', { fault: 'failed' }),
  ];
  const round = fc.record({ repeat: fc.constantFrom(...repeats), news: fc.integer({ min: 2, max: 6 }) });
  fc.assert(
    fc.property(fc.array(round, { minLength: 10, maxLength: 30 }), (rounds) => {
      const steps = rounds.flatMap(({ repeat, news }, index) => [
        repeat,
        ...times(news, (n) => fresh(index * 10 + n)),
      ]);
      expect(play(steps).join()).not.toContain('stop');
    }),
    { seed: 3, numRuns: 40 },
  );
});

test('a run that only ever makes a few calls is stopped, in whatever order it makes them', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(3), { minLength: 25, maxLength: 25 }), (picks) => {
      expect(play(picks.map(fresh)).at(-1)).toMatch(/stop/);
    }),
    { seed: 3, numRuns: 100 },
  );
});

describe('hedging', () => {
  const saying = (lines) => play(lines.map((said, n) => ({ ...fresh(n), said })));

  test.each([
    [
      'English',
      [
        'I will read it.',
        'Maybe this one.',
        "I'm not sure; perhaps that.",
        'Hmm, unclear. Maybe? I guess so.',
      ],
    ],
    [
      'Spanish',
      ['Voy a leerlo.', 'Quizás este.', 'No estoy seguro; tal vez ese.', 'No sé. A lo mejor sí, supongo.'],
    ],
  ])('that rises in %s is confusion', (_language, lines) => {
    expect(saying(lines)).toEqual(['4 confused']);
  });

  test('that is steady, or is ordinary caution, is not', () => {
    expect(saying(times(12, () => 'Maybe this one, or perhaps that.'))).toEqual([]);
    expect(
      saying(
        times(6, (n) =>
          'It seems that this might work. No se pudo abrir, y no se encontraron más. '.repeat(n),
        ),
      ),
    ).toEqual([]);
  });
});
