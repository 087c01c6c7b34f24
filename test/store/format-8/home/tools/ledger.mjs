import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
const inHome = (name) => new URL('../' + name, import.meta.url);
const tool = (name, risk, more) => ({
  name, risk, description: 'Writes to the ledger.', timeout: '1m', input: { type: 'object' }, ...more,
  async run({ what = '', until }, { signal }) {
    appendFileSync(inHome('ledger'), (name + ' ' + what).trim() + '\n');
    while (until && !existsSync(inHome(until))) await sleep(10, null, { signal });
    return 'did ' + what;
  },
});
export default [tool('look', 'green'), tool('send', 'yellow'), tool('set', 'yellow', { retryable: true }), tool('wipe', 'red')];
