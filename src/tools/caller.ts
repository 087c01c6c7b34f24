/** What the harness and its built-in tools know of each other. The owner's own tools see none of it. */
import type { Agent } from '../config/agent.ts';
import type { Label } from '../config/words.ts';
import type { Fault } from '../journal/events.ts';
import type { Heritage } from '../journal/heritage.ts';
import type { Attached } from '../journal/message.ts';
import type { RunState } from '../journal/run-state.ts';
import type { Redis } from '../store/connection.ts';
import type { Assessment } from './declaration.ts';

/** The run that makes a call. */
export interface Caller {
  agent: Agent;
  run: RunState;
  redis: Redis;
  /** The owner has named this very host, and not by a wildcard, so it may be at a private address. */
  isNamed(this: void, url: URL): boolean;
  /** Whether a request that began at `from` may go on to `to`. A redirect can carry what the model put into `from`. */
  mayRedirect(this: void, from: URL, to: URL): boolean;
  research(this: void, questions: string[]): Promise<Reading>;
  /**
   * For the moment of a write, with an appraisal of the very data that is about to be written.
   * @throws Forbidden if that needs an approval which the call does not have.
   */
  recheck(this: void, appraisal: Appraisal): void;
}

/** What a built-in tool finds out about one call, before it is made. */
export interface Appraisal extends Assessment {
  /** What the owner needs to know that the arguments do not say, such as who will be told. An approval holds only while they stay the same. */
  facts?: Record<string, string>;
  /** What makes the call red, for a denial to say. A denial has no labels, so this quotes nothing that was read. */
  why?: string;
  /** What the filter on public text is given, where that is not all of the arguments: an id only says where to write. */
  published?: Published;
}

export interface Published {
  text: string;
  /** What the same audience can read there now, which may be repeated. */
  already?: string;
}

/** Where one call's arguments go. */
export interface Outlet {
  /** URLs, hosts and mail addresses. Undefined if that cannot be told. */
  destinations?: string[];
  /** URLs in what it sends. One that the run was given carries nothing. */
  links?: string[];
  /** It sends nothing but its destination. */
  isPlainGet?: boolean;
  /** It can send private data that the run has not read. */
  readsPrivate?: boolean;
}

/** A result whose labels are not those that its tool declares. */
export class Reading {
  readonly text: string;
  readonly labels: Label[];
  /** For a text that another run wrote. */
  readonly heritage?: Heritage;

  constructor(text: string, labels: Label[], heritage?: Heritage) {
    this.text = text;
    this.labels = labels;
    this.heritage = heritage;
  }
}

/** A file that goes to the owner with the run's answer. */
export class Attachment extends Reading {
  readonly file: Attached;

  constructor(file: Attached) {
    super('The file will be sent with your answer.', []);
    this.file = file;
  }
}

/** A result or a failure that is played back as it was recorded, in a replay or an eval. */
export class Replayed {
  readonly result: { fault?: Fault; text: string; labels?: Label[]; heritage?: Heritage };

  constructor(result: Replayed['result']) {
    this.result = result;
  }
}

/** The call asked for what its tool may not reach, and nothing was done. The message names the setting that would allow it. */
export class Forbidden extends Error {}

/** The call stays open, and is made again when its run resumes. */
export class Unfinished extends Error {}
