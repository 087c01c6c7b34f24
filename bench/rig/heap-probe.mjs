// Loaded into the soak's hub, which has `--expose-gc`. On SIGUSR2 it prints what is alive, buffers included.
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

async function report() {
  // Some memory is let go only by callbacks that follow a collection.
  for (let times = 0; times < 3; times++) {
    globalThis.gc();
    await sleep(100);
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  writeSync(1, `${heapUsed + arrayBuffers}\n`);
}

process.on('SIGUSR2', () => void report());
