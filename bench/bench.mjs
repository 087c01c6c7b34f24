// Measures the real `arnes start` beside its peers, and holds each figure to its target. docs/performance.md has the method.
// Usage: npm run bench -- [PART…] [--repeats N]
import { parseArgs } from 'node:util';
import { startModel } from './rig/children.mjs';
import { printMachine, printVerdicts } from './rig/report.mjs';

const PARTS = ['loops', 'idle', 'disk', 'start', 'latency', 'scale', 'large', 'workers'];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { repeats: { type: 'string', default: '3' } },
});
const repeats = Number(values.repeats);
if (positionals.some((part) => !PARTS.includes(part)) || !Number.isInteger(repeats) || repeats < 1) {
  console.error(`Usage: npm run bench -- [${PARTS.join('|')}]… [--repeats N]`);
  process.exit(2);
}

printMachine();
const model = await startModel();
const verdicts = [];
for (const part of positionals.length > 0 ? positionals : PARTS) {
  console.log(`\n${part}`);
  const { measure } = await import(`./parts/${part}.mjs`);
  verdicts.push(...(await measure(model, repeats)));
}
await model.stop();
printVerdicts(verdicts);
