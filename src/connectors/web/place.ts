import type { IncomingMessage } from 'node:http';
import type { Caller } from '../../tools/caller.ts';
import type { ConnectorPlace } from '../connector.ts';
import { type Get } from '../http/wire.ts';

export interface WebPlace extends ConnectorPlace {
  /** The port that the hub took, which the settings do not tell if it took a free one. Asked at each request. */
  httpPort?(this: void): Promise<number | undefined> | number | undefined;
  /** Those of the hub's machine, which may not be this one. */
  hubAddresses?(this: void): Promise<string[] | undefined>;
  /** Default: those of this machine's interfaces. */
  ownAddresses?(this: void): string[];
  /** Default: over the network. */
  send?(this: void, get: Get): Promise<IncomingMessage>;
}

/** One call of `web_fetch`. */
export interface Visit {
  place: WebPlace;
  caller: Caller;
  signal: AbortSignal;
}
