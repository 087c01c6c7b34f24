import { setTimeout as sleep } from 'node:timers/promises';
import { randomOf } from '../random.ts';
import { until } from '../waiting.ts';

/**
 * Every call that the product makes to a model or a tool, as `{ stage, process, agent, task }`. It is where a fault is
 * aimed, and where one sees that a run is moving.
 */
export class Calls {
  log = [];
  #traps = new Set();
  #armed = [];
  #seed;

  constructor(seed) {
    this.#seed = seed;
  }

  /** Takes as long as the call should, and gives the orders of whoever trapped it. */
  async serve(details, [shortestMs, longestMs] = [0, 0]) {
    const call = { ...details, at: performance.now(), open: true };
    this.log.push(call);
    const trap = [...this.#traps].find(({ wanted }) => wanted(call));
    this.#traps.delete(trap);
    const ms = randomOf(this.#seed, call.task, call.item).between(shortestMs, longestMs);
    const orders = await (trap ? new Promise((release) => trap.spring({ ...call, release })) : sleep(ms));
    call.open = false;
    return orders;
  }

  /** The next such call. It gets no answer until its `release` is called. */
  trap(what, wanted) {
    let caught;
    this.#traps.add({ wanted, spring: (call) => (caught = call) });
    return until(what, () => caught);
  }

  /** Each fault waits for the next call to its `target`, a model or a tool. */
  arm(faults) {
    this.#armed.push(...faults);
  }

  disarm() {
    this.#armed = [];
  }

  takeFault(target) {
    const index = this.#armed.findIndex((armed) => armed.target === target);
    return index < 0 ? undefined : this.#armed.splice(index, 1)[0];
  }
}
