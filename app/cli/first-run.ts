// What `npm start` runs: the hub if there is a home or a key to make one with, and otherwise the demo.
import { parseArgs } from 'node:util';
import { findHome } from '../../src/config/home.ts';
import { hasHome, initHome, providersWithKeys } from '../operations/init.ts';
import { tuneEngineFor } from './launch/engine.ts';

const args = process.argv.slice(2);
const { values } = parseArgs({ args, strict: false, options: { home: { type: 'string' } } });
const home = findHome(typeof values.home === 'string' ? values.home : undefined, process.env);

if (!hasHome(home) && providersWithKeys(process.env).length > 0) {
  const { keys } = initHome(home, process.env);
  const copied = keys.length > 0 ? `, with ${keys.join(' and ')} in its .env` : '';
  console.error(`Wrote a starter home at ${home.root}${copied}. Nothing in it is scheduled.`);
  console.error('Try it from another terminal: npx arnes run assistant "How full are the disks?"');
}
if (!hasHome(home))
  console.error(
    `There is no home at ${home.root} and no provider's key in the environment, so this is the demo.`,
  );

const command = hasHome(home) ? 'start' : 'demo';
tuneEngineFor(command);
const { runCli } = await import('./program.ts');
await runCli([command, ...args]);
