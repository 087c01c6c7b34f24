import { join } from 'node:path';
import { makeHome } from '../../support/home.ts';
import { agentsOf, furnish } from '../fleet.ts';
import { Calls } from './calls.ts';
import { Clock } from './clock.ts';
import { startModelServer } from './model-server.ts';
import { Processes } from './processes.ts';
import { Producer } from './producer.ts';
import { startToolDesk } from './tool-desk.ts';

/** A fresh home with the product running on it, and all that the product can see around it. */
export async function startWorld({ seed, clerks }, product) {
  const [home, outside] = [makeHome(), makeHome({ ledger: '' })];
  const agents = agentsOf(clerks);
  const clock = new Clock(join(outside.root, 'clock'));
  const calls = new Calls(seed);
  const injected = [];
  const { url: modelUrl, bill } = await startModelServer({ calls, clock, injected });
  furnish(home, { agents, modelUrl, timezone: clock.timezone });

  const processes = new Processes(product, {
    ARNES_HOME: home.root,
    CHAOS_AGENTS: agents.map(({ name }) => name).join(),
    CHAOS_CLOCK: clock.file,
    CHAOS_LEDGER: join(outside.root, 'ledger'),
    CHAOS_TOOL_DESK: await startToolDesk({ calls, injected }),
  });
  const { redis: socket } = await processes.startHub();
  await processes.startWorkers();
  const producer = new Producer(socket);
  const effects = () => outside.lines('ledger').map((line) => JSON.parse(line));
  return {
    home,
    clerks,
    clock,
    calls,
    processes,
    producer,
    bill,
    effects,
    injected,
    recoveries: [],
    capsReached: [],
  };
}
