import { expect, test } from 'vitest';
import { createActor } from 'xstate';
import { runMachine } from '../../actors/run-machine.ts';
import { fold } from '../../src/journal/fold.ts';

test('a run that is drained just before it is told to wait lets go, and does not go round for ever', () => {
  const run = fold('r', [{ type: 'admitted', agent: 'a' }]);
  const scope = { lease: { run }, signal: new AbortController().signal, clock: Date.now };
  let looks = 0;
  const machine = runMachine.provide({
    actions: { prepare() {}, record() {} },
    // No timeout could end such a loop.
    guards: { isInterrupted: ({ context }) => context.draining && ++looks < 100 },
  });
  const actor = createActor(machine, { input: scope }).start();

  actor.send({ type: 'drain' });
  actor.send({ type: 'done', move: { to: 'wait', waitMs: 100 } });
  expect([actor.getSnapshot().value, looks]).toEqual(['letGo', 1]);
});
