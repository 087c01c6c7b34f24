import { writeFileSync } from 'node:fs';

/** The wall clock of the product's processes, which read it through `planted/clock.mjs`. */
export class Clock {
  #offsetMs = 0;
  #dates = new Set();

  constructor(file) {
    this.file = file;
    // It is about noon there, so that neither a jump of some hours nor the real midnight changes the date.
    const hoursBehind = new Date().getUTCHours() - 12;
    this.timezone = `Etc/GMT${hoursBehind < 0 ? '' : '+'}${hoursBehind}`;
    writeFileSync(file, '');
    this.set(Date.now());
  }

  now() {
    return Date.now() + this.#offsetMs;
  }

  set(at) {
    this.#offsetMs = at - Date.now();
    this.#dates.add(new Date(at).toLocaleDateString('sv', { timeZone: this.timezone }));
    // Written in place, so that no reader finds the file empty.
    writeFileSync(this.file, Float64Array.of(this.#offsetMs), { flag: 'r+' });
  }

  datesVisited() {
    return this.#dates.size;
  }
}
