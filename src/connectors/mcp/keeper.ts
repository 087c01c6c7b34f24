/** Supervises one server for all the runs of a process: starts it on demand, backs off after a crash, stops it when idle. */
import { formatDuration, SECOND } from '../../config/duration.ts';
import type { McpServerSettings } from '../../config/mcp.ts';
import { stopwatch } from '../../system/clock.ts';
import { messageOf, neverConnected } from '../../system/errors.ts';
import type { Branch } from '../../system/service.ts';
import { pause, unlessAborted } from '../../system/timing.ts';
import { toolError } from '../../tools/tool.ts';
import type { ConnectorPlace } from '../connector.ts';
import type { Session } from './session.ts';

/** A call sits out a backoff of up to `waited`, and fails at once during a longer one. */
const BACKOFF_MS = { first: 250, most: 30 * SECOND, waited: 5 * SECOND };

export interface Charge {
  name: string;
  settings: McpServerSettings;
  place: ConnectorPlace;
  onListed(this: void, tools: unknown[]): void;
}

/** One start of the server, until its end. */
interface Life {
  session: Promise<Session>;
  ending: AbortController;
  users: number;
  idle?: NodeJS.Timeout;
  relisting?: boolean;
}

export class Keeper {
  readonly #charge: Charge;
  #current?: Life;
  /** The current one, and those that are finishing their calls or being stopped. */
  readonly #lives = new Map<Life, Promise<void> | undefined>();
  #failures?: { inARow: number; since: () => number; why: string };
  #restarts = 0;
  #lastFailure?: string;

  constructor(charge: Charge) {
    this.#charge = charge;
  }

  /** `work` gives `expired` if the server has forgotten the session. It is then done once more, in a new one. */
  async use<Value>(
    signal: AbortSignal,
    work: (session: Session) => Promise<Value | 'expired'>,
  ): Promise<Value> {
    for (let tries = 0; tries < 2; tries++) {
      const life = this.#current ?? this.#begin();
      clearTimeout(life.idle);
      life.users++;
      try {
        const value = await work(await unlessAborted(life.session, signal));
        if (value !== 'expired') return value;
        this.#retire(life);
      } finally {
        if (--life.users === 0) this.#rest(life, signal.aborted);
      }
    }
    throw toolError(
      'transient',
      `the MCP server ${this.#charge.name} forgets each session as soon as it begins`,
    );
  }

  /** A handshake does not show that, as a server may crash on each call. */
  answered(): void {
    this.#failures = undefined;
  }

  /** A server that rests until its next call counts as up. */
  branch(): Branch {
    const state = this.#failures && !this.#current ? 'down' : 'up';
    return {
      name: this.#charge.name,
      state,
      restarts: this.#restarts,
      detail: this.#lastFailure,
      children: [],
    };
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#lives.keys()].map((life) => this.#end(life)));
  }

  #begin(): Life {
    const { inARow = 0, since, why } = this.#failures ?? {};
    const waitMs = since ? Math.min(BACKOFF_MS.most, BACKOFF_MS.first * 2 ** (inARow - 1)) - since() : 0;
    if (waitMs > BACKOFF_MS.waited) {
      const text = `the MCP server ${this.#charge.name} is down, and is not tried again for ${formatDuration(waitMs)}: ${why}`;
      throw toolError('transient', text);
    }
    if (this.#failures) this.#restarts++;
    const ending = new AbortController();
    // A program may hold a port or a lock, so the one before must be gone.
    const earlier = [...this.#lives.values()].filter((ended) => ended !== undefined);
    const ready = Promise.all([...earlier, pause(Math.max(0, waitMs), ending.signal)]);
    const life: Life = { ending, users: 0, session: ready.then(() => this.#open(life)) };
    life.session.catch(() => this.#end(life));
    this.#lives.set(life, undefined);
    this.#current = life;
    return life;
  }

  async #open(life: Life): Promise<Session> {
    const { name, place, onListed } = this.#charge;
    const { openSession } = await import('./session.ts');
    const onToolsChanged = (): void => void this.#relist(life);
    const session = await openSession({ ...this.#charge, signal: life.ending.signal, onToolsChanged }).catch(
      (error: unknown) => {
        this.#failed(life, messageOf(error));
        const text = `the MCP server ${name} could not start: ${messageOf(error)}`;
        throw toolError(neverConnected(error) ? 'transient' : 'failed', text);
      },
    );
    void session.ended.then((why) => {
      if (this.#failed(life, why)) place.log.warn(`The MCP server ${name} stopped: ${why}`);
      return this.#end(life);
    });
    onListed(session.listed);
    return session;
  }

  /** False if it was being ended on purpose. */
  #failed(life: Life, why: string): boolean {
    if (this.#current !== life) return false;
    this.#retire(life);
    this.#failures = { inARow: (this.#failures?.inARow ?? 0) + 1, since: stopwatch(), why };
    this.#lastFailure = why;
    return true;
  }

  /** However often a server announces a change, it is asked a few times a second at most. */
  async #relist(life: Life): Promise<void> {
    if (life.relisting) return;
    life.relisting = true;
    await pause(BACKOFF_MS.first, life.ending.signal);
    life.relisting = false;
    const tools = await life.session.then((session) => session.list()).catch(() => undefined);
    if (tools && this.#current === life) this.#charge.onListed(tools);
  }

  #rest(life: Life, wasCut: boolean): void {
    if (this.#current !== life) return void this.#end(life);
    const { idle } = this.#charge.settings;
    if (idle !== 'never') life.idle = setTimeout(() => void this.#end(life), idle).unref();
    if (wasCut) void this.#endIfHung(life);
  }

  /** A server that serves one call at a time is silent while it works, so it is judged only when no call waits for it. */
  async #endIfHung(life: Life): Promise<void> {
    const isHung = await life.session.then((session) => session.isHung()).catch(() => false);
    if (!isHung || life.users > 0 || !this.#failed(life, 'it had stopped answering')) return;
    this.#charge.place.log.warn(`The MCP server ${this.#charge.name} does not answer, and is stopped.`);
    await this.#end(life);
  }

  #retire(life: Life): void {
    if (this.#current === life) this.#current = undefined;
  }

  async #end(life: Life): Promise<void> {
    if (!this.#lives.has(life)) return;
    this.#retire(life);
    clearTimeout(life.idle);
    life.ending.abort();
    const ended = this.#lives.get(life) ?? life.session.then((session) => session.close()).catch(() => {});
    this.#lives.set(life, ended);
    await ended;
    this.#lives.delete(life);
  }
}
