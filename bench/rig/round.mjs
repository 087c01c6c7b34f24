import { usageOf } from './usage.mjs';

let reports = 0;

export const jobsOf = ({ runs, ...job }) =>
  Array.from({ length: runs }, () => ({ report: `r${reports++}`, ...job }));

/** Has a contender do one load, all its runs at once, and says what that cost. A step is one model reply and its call. */
export async function round(model, contender, load) {
  const before = usageOf(contender.pid);
  const seen = await model.watch(() => contender.work(jobsOf(load)), load.runs);
  const after = usageOf(contender.pid);
  const steps = load.runs * (load.pages + 1);
  if (seen.steps !== steps) throw new Error(`${seen.steps} steps were made, and not ${steps}`);
  return {
    cpuMs: (after.cpuMs - before.cpuMs) / steps,
    peakMb: after.peakMb,
    writtenKb: (after.writtenBytes - before.writtenBytes) / steps / 1024,
    requestKb: seen.requestBytes / steps / 1024,
    newBytes: seen.newBytes,
    steps,
    isStreamed: seen.streamed === steps,
  };
}
