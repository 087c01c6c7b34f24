import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { rankTools } from '../../src/ranking/rank-tools.ts';
import { examplesIn } from '../support/manual.ts';
import { ENGLISH_REQUESTS, inEnglish, inSpanish, OBLIQUE_REQUESTS, SPANISH_REQUESTS } from './assistant.ts';

describe.each([
  ['English', inEnglish],
  ['Spanish', inSpanish],
])("of an assistant's 42 tools described in %s", (_language, tools) => {
  test.each([
    { kind: 'Spanish', requests: SPANISH_REQUESTS, shown: 12, percent: 95 },
    { kind: 'English', requests: ENGLISH_REQUESTS, shown: 12, percent: 95 },
    { kind: 'Spanish', requests: SPANISH_REQUESTS, shown: 5, percent: 85 },
    { kind: 'English', requests: ENGLISH_REQUESTS, shown: 5, percent: 85 },
    { kind: 'oblique', requests: OBLIQUE_REQUESTS, shown: 12, percent: 70 },
  ])('the first $shown serve $percent% of the $kind requests', ({ requests, shown, percent }) => {
    const missed = requests.filter(([query, tool]) => !rankTools(query, tools, shown).includes(tool));
    expect(100 * (1 - missed.length / requests.length), missed.join('\n')).toBeGreaterThanOrEqual(percent);
  });
});

test("the manual's example gives what it says", () => {
  const [, setUp, call, promised] = /from 'arnes';(.*)\n(rankTools.*); \/\/ (.*)/s.exec(
    examplesIn('docs/ranking.md', 'js')[0],
  );
  const [given, expected] = runInNewContext(`${setUp} [${call}, ${promised}]`, { rankTools });
  expect([...given]).toEqual([...expected]);
});
