import { WRITES_PER_TASK } from './world.mjs';

/** What must not have happened, each as a sentence. Task `n` belongs to agent `n % agents`, and tasks were sent in order. */
export function violations({ tasks, agents, answers, journals, ledger, hung }) {
  const found = [];
  for (let task = 0; task < tasks; task++) {
    const mine = (list) => list.filter((one) => one.task === task);
    const [answered, runs, parts] = [mine(answers), mine(journals), mine(ledger).map(({ part }) => part)];
    if (answered.length !== 1) found.push(`task ${task} had ${answered.length} answers`);
    if (runs.length !== 1 || runs[0].ends !== 1) found.push(`task ${task} has not one run with one end`);
    if (new Set(parts).size < parts.length) found.push(`task ${task} had an effect twice`);
    const outcome = answered[0]?.outcome;
    if (outcome === 'done' && parts.length < WRITES_PER_TASK)
      found.push(`task ${task} is done, and lacks an effect`);
    if (mine(hung).length > 0 && outcome !== 'partial')
      found.push(`task ${task} is ${outcome}, though nobody saw its write end`);
    if (outcome !== 'done' && !(outcome === 'partial' && runs[0]?.metVictim))
      found.push(`task ${task} is ${outcome} for no fault of its worker`);
  }
  const latest = new Map();
  for (const { task } of ledger) {
    const before = latest.get(task % agents) ?? 0;
    if (task < before) found.push(`task ${task} wrote after task ${before} of the same agent`);
    latest.set(task % agents, Math.max(task, before));
  }
  return found;
}
