import { setTimeout as sleep } from 'node:timers/promises';

/** It bounds a hang, and outlasts the minute for which an agent's open breaker holds its tasks. */
const PATIENCE_MS = 90_000;

/** What `look` gives once that is truthy, or undefined if it never is. */
export async function eventually(look, withinMs = PATIENCE_MS) {
  for (const start = performance.now(); performance.now() - start < withinMs; await sleep(20)) {
    const found = await look();
    if (found) return found;
  }
}

/** For what the simulation cannot go on without. */
export async function until(what, look) {
  const found = await eventually(look);
  if (!found) throw new Error(`The simulation waited in vain until ${what}.`);
  return found;
}
