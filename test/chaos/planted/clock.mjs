// Preloaded into each process of the product. They all read one file at each look at the time, so a jump reaches them
// at the same instant, as a step of the machine's clock would.
import { openSync, readSync } from 'node:fs';

const file = openSync(process.env.CHAOS_CLOCK, 'r');
const offset = new Float64Array(1);
const trueNow = Date.now;

Date.now = () => {
  readSync(file, offset, 0, offset.byteLength, 0);
  return trueNow() + offset[0];
};

globalThis.Date = new Proxy(Date, {
  construct: (target, args, kind) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], kind),
});
