/** What the operations act on. `app/runtime/` builds it. */

import type { Admissions } from '../../queues/admissions.ts';
import type { RunQueue } from '../../queues/run-queue.ts';
import type { RunWorker } from '../../queues/worker.ts';
import type { Environment, Home } from '../../src/config/home.ts';
import type { Digests } from '../../src/config/home-digests.ts';
import type { Problem } from '../../src/config/problems.ts';
import type { Roster } from '../../src/config/roster.ts';
import type { Secrets } from '../../src/config/secrets.ts';
import type { Settings } from '../../src/config/settings.ts';
import type { Shelf } from '../../src/config/shelf.ts';
import type { Connector, Resolver } from '../../src/connectors/connector.ts';
import type { McpServers } from '../../src/connectors/mcp/servers.ts';
import type { Toolbox } from '../../src/executor/execution.ts';
import type { History } from '../../src/journal/history.ts';
import type { Claimer } from '../../src/journal/lease.ts';
import type { Model } from '../../src/models/model.ts';
import type { Redact } from '../../src/security/redact.ts';
import type { Redis } from '../../src/store/connection.ts';
import type { Clock } from '../../src/system/clock.ts';
import type { Branch, Service } from '../../src/system/service.ts';
import type { Logger } from '../../src/telemetry/log.ts';
import type { Registry } from '../../src/tools/tool.ts';

/** Where and when a process runs. */
export interface Place {
  home: Home;
  env: Environment;
  clock: Clock;
  log: Logger;
  /** For the web tools. Default: the system's. */
  resolve?: Resolver;
}

/** A home, read into everything that runs need. */
export interface Setup extends Place {
  settings: Settings;
  secrets: Secrets;
  redact: Redact;
  tools: Registry;
  connectors: Connector[];
  mcp: McpServers;
  readPage: Toolbox['readPage'];
  models: ReadonlyMap<string, Model>;
  roster: Roster;
  shelf: Shelf;
  /** The names of the destinations that are set up. */
  destinations: string[];
  warnings: Problem[];
  /** Of the settings and tools as they were read. Empty with the private Redis, which no other home can use. */
  loaded: Digests;
  /** The secrets that the settings need and that have no value. */
  unset: Problem[];
  /** Gives the fleet tools the fleet that they act on. */
  lend(fleet: Fleet): void;
}

/** The parts that every process which admits or works runs has, over one connection. */
export interface Fleet extends Service {
  setup: Setup;
  redis: Redis;
  history: History;
  admissions: Admissions;
  queue: RunQueue;
  claimer: Claimer;
  /** Makes this process a worker. `isCopy` says whether its home is another than the hub's. */
  work(isCopy?: () => boolean): Promise<RunWorker>;
}

/** What a running hub shows over HTTP. */
export interface HubView {
  fleet: Fleet;
  /** Of its Redis. */
  address: string;
  /** Its supervisors and their services, down to the worker. */
  tree(): Branch;
}
