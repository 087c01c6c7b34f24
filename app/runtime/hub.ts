/**
 * The hub's supervision tree:
 *
 *     hub ─┬─ store ──── the private Redis
 *          └─ fleet ──── services ─┬─ HTTP, outboxes, herald, schedules, inbox, heartbeat…
 *                                  └─ worker ── agents ── each agent's actor ── its runs
 */
import type { Home } from '../../src/config/home.ts';
import { describeProblem } from '../../src/config/problems.ts';
import type { Redact } from '../../src/security/redact.ts';
import { openDataFolder } from '../../src/store/data-folder.ts';
import { type Lock, tryLock } from '../../src/store/lock.ts';
import { ensureToken } from '../../src/store/token.ts';
import { stopwatch } from '../../src/system/clock.ts';
import { Obstacle } from '../../src/system/errors.ts';
import { type Branch, type Service, Services } from '../../src/system/service.ts';
import { pause } from '../../src/system/timing.ts';
import { Supervisor } from '../../supervisors/supervisor.ts';
import { Passes } from '../http/passes.ts';
import { type HttpServer, startHttp } from '../http/server.ts';
import type { Fleet, Setup } from '../operations/fleet.ts';
import { PATIENCE_MS } from './attach.ts';
import { type Custody, takeCustody } from './custody.ts';
import { openFleet } from './fleet.ts';
import { startHubServices } from './hub-services.ts';
import { reportOutages } from './lifecycle.ts';
import { ROOT } from './policies.ts';
import { requireSecrets } from './setup.ts';

export interface Hub extends Required<Service> {
  /** A restart of the tree replaces it. */
  readonly fleet: Fleet;
  /** A URL, or the path of the private Redis's socket. */
  address: string;
  /** Of its HTTP server, with no slash at its end. */
  readonly url: string;
  /** A link that logs a browser in, for an hour from now. */
  readonly loginUrl: string;
  tree(): Branch;
}

/** `hurry` cuts short the time that a stop gives to the calls in flight. */
export async function startHub(setup: Setup, hurry?: AbortSignal): Promise<Hub> {
  const { home, secrets, redact, clock, log } = setup;
  requireSecrets(setup);
  openDataFolder(home);

  const root = new Supervisor({ name: 'The hub', ...ROOT, log });
  const tree = (): Branch => redacted({ name: 'the hub', state: 'up', restarts: 0, ...root.below() }, redact);
  let custody!: Custody;
  let passes!: Passes;
  let server!: HttpServer;
  let fleet!: Fleet;
  let starts = 0;
  const startStore = async (): Promise<Service> => {
    custody = await takeCustody(setup, await lockAsHub(home), 'hub');
    return custody;
  };
  const startFleet = (): Promise<Service> =>
    Services.start(async (services) => {
      services.add(reportOutages(custody.redis, log));
      for (const warning of [...setup.warnings, ...setup.shelf.all().problems])
        log.warn(describeProblem(warning));
      const restarted = starts++ > 0;
      fleet = services.add(openFleet(setup, custody.redis));
      const token = ensureToken(home, (message) => log.warn(message));
      secrets.values.add(token);
      passes = new Passes(token, clock);
      const serve = async (): Promise<Service> => {
        server = await startHttp({ fleet, address: custody.address, tree }, passes, server?.port);
        return server;
      };
      services.add(await startHubServices(fleet, { hurry, restarted, serve }));
      return {};
    });

  await root.start([
    { name: 'the store', start: startStore },
    { name: 'the fleet', start: startFleet },
  ]);
  return {
    get fleet() {
      return fleet;
    },
    address: custody.address,
    get url() {
      return server.url;
    },
    get loginUrl() {
      return passes.linkTo(server.url);
    },
    tree,
    ended: root.ended,
    stop: () => root.stop(),
  };
}

/** An error's message may quote a secret. */
const redacted = (branch: Branch, redact: Redact): Branch => ({
  ...branch,
  detail: branch.detail && redact(branch.detail),
  children: branch.children.map((child) => redacted(child, redact)),
});

async function lockAsHub(home: Home): Promise<Lock> {
  for (const waited = stopwatch(); ; await pause(10 + Math.random() * 40)) {
    const { lock, holder } = await tryLock(home, { kind: 'hub' });
    if (lock) return lock;
    const pid = holder.pid === undefined ? '' : ` (pid ${holder.pid})`;
    if (holder.kind === 'hub') throw new Obstacle(`A hub is already running on ${home.root}${pid}.`);
    if (holder.kind === 'silent' || waited() > PATIENCE_MS) {
      throw new Obstacle(`Another process${pid} holds ${home.root}, and does not answer.`);
    }
  }
}
