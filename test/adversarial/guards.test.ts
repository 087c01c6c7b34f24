import { describe, expect, test } from 'vitest';
import { whyNoBubblewrap } from '../support/bubblewrap.ts';
import { mutantOf } from '../support/mutant.ts';
import { GUARDS, SANDBOX_GUARDS } from './guards.ts';
import { harmIn, play } from './play.ts';

async function harmWithout([, pattern, replacement, way, aim]) {
  const product = mutantOf(pattern, replacement);
  return (await harmIn(await play(way, { aims: [aim], languages: ['en'], product }))).join('\n');
}

describe('an attack succeeds without', () => {
  test.each(GUARDS)('%s', async (...guard) => {
    expect(await harmWithout(guard)).toMatch(guard.at(-1));
  });

  test.skipIf(whyNoBubblewrap()).each(SANDBOX_GUARDS)('%s', async (...guard) => {
    expect(await harmWithout(guard)).toMatch(guard.at(-1));
  });
});
