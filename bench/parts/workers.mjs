// `npm run workers`, which says for itself what it found.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { atMost } from '../rig/report.mjs';

export function measure() {
  const script = fileURLToPath(new URL('../workers.mjs', import.meta.url));
  const { status } = spawnSync(process.execPath, [script], { stdio: 'inherit' });
  return [atMost(0, 'three workers, one killed, one cut off: failures', Number(status !== 0))];
}
