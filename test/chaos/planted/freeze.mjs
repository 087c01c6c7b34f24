// Preloaded into each process of the product. When a tool says so, it stops the process in the act of sending a run's
// intent to Redis. A worker frozen any earlier could notice on waking that it has lost the run; for this one, only the
// epoch check stands between it and the effect.
import { Socket } from 'node:net';

const doomedRuns = new Set();
process.on('chaos:intent', ({ runId, freeze }) =>
  freeze ? doomedRuns.add(runId) : doomedRuns.delete(runId),
);

Socket.prototype.write = new Proxy(Reflect.get(Socket.prototype, 'write'), {
  apply(write, socket, args) {
    for (const runId of doomedRuns) {
      if (![runId, '"type":"intent"'].every((part) => String(args[0]).includes(part))) continue;
      doomedRuns.delete(runId);
      process.kill(process.pid, 'SIGSTOP');
    }
    return Reflect.apply(write, socket, args);
  },
});
