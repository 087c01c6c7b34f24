import { Worker } from 'node:worker_threads';

const WATCH = `
const { ms, message } = require('node:worker_threads').workerData;
setTimeout(() => {
  require('node:fs').writeSync(2, message);
  process.kill(process.pid, 'SIGKILL');
}, ms);`;

/** A loop in a tool's file, or a read from a dead mount, stops every timer of this thread. Another thread ends the process then. */
export function killAfter(ms: number, message: string): void {
  new Worker(WATCH, { eval: true, execArgv: [], workerData: { ms, message } }).on('error', () => {}).unref();
}
