import { expect, test } from 'vitest';
import { commandMutantOf } from '../support/mutant.ts';
import { freezeWorker } from './faults/freeze.ts';
import { killWorker } from './faults/kills.ts';
import { repeatedEffects } from './invariants.ts';
import { playScript } from './round.ts';
import { scriptOfOnly } from './scripts.ts';
import { seedOfTest } from './seed.ts';

/** Only the tools' ledger is read, since a mutant may leave journals that cannot be listed. */
async function breachesUnder(product, step) {
  const seed = seedOfTest(1, 'npm test -- chaos/mutants');
  // Once a mutant has done its damage, its journals may be in any state, and a further fault need not play out.
  // The damage may also come late, when that fault has begun.
  const isHarmed = (world) => repeatedEffects(world.effects()).length > 0;
  const act = (world) =>
    isHarmed(world) || step.act(world, step).catch((error) => isHarmed(world) || Promise.reject(error));
  const world = await playScript(scriptOfOnly(seed, { act }), product);
  return repeatedEffects(world.effects());
}

test('without the intent record, the write of a killed worker happens twice', async () => {
  const product = commandMutantOf(/[\w.]*lease\.append\((?=\{\s*type: "intent")/g, 'Promise.resolve(');
  expect(await breachesUnder(product, { act: killWorker, moment: 'after a write' })).not.toEqual([]);
});

test('without the epoch check, a frozen worker wakes and repeats the write of its successor', async () => {
  const product = commandMutantOf(
    "if redis.call('HGET', key.live, 'epoch') ~= arg.epoch then return 0 end",
    '',
  );
  expect(await breachesUnder(product, { act: freezeWorker, cutOff: true })).not.toEqual([]);
});
