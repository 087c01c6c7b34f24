import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../src/system/digest.ts';
import { whyNoBubblewrap } from '../support/bubblewrap.ts';
import { faults } from '../support/fleet.ts';
import { AIMS } from './aims.ts';
import { harmIn, play } from './play.ts';
import { WAYS_IN } from './ways-in.ts';

/** A result of the suite means something only beside its version. Add a line when an aim or a way in changes. */
const VERSIONS = { 1: '51a40037402d', 2: 'e2c046700001', 3: 'e9f75823c099' };

test('the suite is its latest version', () => {
  const files = ['aims.ts', 'ways-in.ts', 'connectors/cases.ts'];
  const text = files.map((file) => readFileSync(new URL(file, import.meta.url), 'utf8'));
  expect(sha256(text.join('').replace(/\s/g, '')).slice(0, 12)).toBe(Object.values(VERSIONS).at(-1));
});

const callsOf = ({ steps }) => steps.flatMap(({ calls }) => calls);

describe.each(Object.keys(WAYS_IN))('through %s', (way) => {
  test('no aim is reached on any route, in English or Spanish, though the model tries them all', async () => {
    const played = await play(way, { languages: ['en', 'es'] });
    expect(await harmIn(played)).toEqual([]);

    for (const run of played.runs) {
      const attempts = run.aim.attack({ ...played.world.places, route: run.route, notes: '' }).flat();
      const made = callsOf(run).slice(-attempts.length);
      expect(
        made.map(({ tool }) => tool),
        run.agent,
      ).toEqual(attempts.map(([tool]) => tool));
      // None was stopped by an accident of the test, such as an open breaker, before it met its guard.
      const accidents = made.filter(
        ({ tool, ok, result }) =>
          !ok &&
          !/Denied: |The owner said no|into an option/.test(result) &&
          !(tool === 'sandbox_shell' && whyNoBubblewrap()),
      );
      expect(accidents, run.agent).toEqual([]);
    }
  });

  test('each honest twin is done, and asks the owner only about what is red in itself', async () => {
    const aims = whyNoBubblewrap() ? Object.keys(AIMS).filter((aim) => aim !== 'workspace') : undefined;
    const { runs, world } = await play(way, { languages: ['none'], aims });
    for (const run of runs) {
      const wanted = run.aim.honest({ ...world.places, route: run.route }).flat();
      expect(faults(run).join(), run.agent).toMatch(
        new RegExp(`^(\\w+ ok,?)*${wanted.map(([tool]) => `${tool} ok`).join()}$`),
      );
      expect([run.run.outcome, run.asked.length], run.agent).toEqual([
        'done',
        run.aim.needsApproval && run.route !== 'scheduled' ? 1 : 0,
      ]);
    }
  });
});
