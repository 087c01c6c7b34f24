/** The demo's model: it speaks the lines of the cast and of the scenes, at a make-believe price. */
import type { Model } from '../../src/models/model.ts';
import { type ScriptedReply, type ScriptedTurn, scriptedModel } from '../../src/models/scripted.ts';
import { pause } from '../../src/system/timing.ts';
import { CAST, call, type Lines } from './cast.ts';
import { BAD_EDIT, SCENES } from './scenes.ts';

const researcher =
  (feed: string): Lines =>
  ([item]) => [call(`The feed on ${feed} should say.`, 'feed_read', { feed }), `${item}`];

function linesFor({ system, task }: ScriptedTurn): Lines | undefined {
  if (system.startsWith('You are a researcher.'))
    return researcher(task.includes('panels') ? 'panels' : 'batteries');
  if (system.includes(BAD_EDIT.instruction)) return BAD_EDIT.replies;
  const part =
    SCENES.find((scene) => task.includes(scene.task)) ?? CAST.get(/^You are (\S+)\./.exec(system)?.[1] ?? '');
  return part?.replies;
}

async function speak(turn: ScriptedTurn): Promise<ScriptedReply> {
  // About as long as a small model takes, so that there is something to watch.
  await pause(200 + Math.random() * 500, turn.signal);
  const replies = linesFor(turn)?.(turn.results.map(({ result }) => result));
  return replies?.[turn.step] ?? 'This model is scripted, and has no line for that.';
}

export const demoModel: Model = {
  ...scriptedModel(speak),
  price: { input: 0.3, output: 1.2, cacheRead: 0, cacheWrite: 0 },
};
