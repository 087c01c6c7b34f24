/** What another runtime has on disk, in words that belong to neither. The readers make it, and the plan reads it. */
import type { ModelSettings } from '../../../src/config/settings.ts';
import type { Loose } from './loose.ts';
import type { Key, Variables } from './variables.ts';

/** A set of jobs with what they share: a profile of Hermes, or an agent of OpenClaw. */
export interface Profile {
  /** Empty for the main one. */
  name: string;
  folder: string;
  variables: Variables;
  /** Its settings and its jobs as they were parsed, in which secrets may stand. */
  documents: unknown[];
  timezone?: string;
  /** The default chain, first choice first. */
  models: Endpoint[];
  /** What it had in a conversation, as a job has `models` and `allowed`. */
  chat: Pick<Work, 'models' | 'allowed'>;
  servers: [name: string, settings: Loose][];
  telegram: { token?: string; users: string[]; apiRoot?: string };
  search: { brave?: string; searxng?: string };
  personas: string[];
  skills: string[];
  scripts: string;
  /** The folder in which its models' relative paths lay. */
  workspace?: string;
  memories: string[];
  jobs: Job[];
}

export interface Endpoint extends Pick<ModelSettings, 'api' | 'baseUrl' | 'price' | 'window' | 'maxOutput'> {
  provider: string;
  model: string;
  key?: Key;
}

export interface Job {
  id?: string;
  name?: string;
  enabled: boolean;
  /** A string says why it cannot be carried over. */
  work: Work | string;
}

export interface Work {
  description?: string;
  timing: Timing;
  /** The next due time that the source has stored. */
  next?: Stamp;
  /** How many more times it was to run, if that is bounded. */
  runsLeft?: number;
  prompt: string;
  command?: Script;
  before?: Script;
  watch?: Script | { url: string };
  /** Undefined means the profile's. */
  models?: Endpoint[];
  /** The tools and the sets of tools that it may use. Undefined means all. */
  allowed?: string[];
  skills: string[];
  /** The ids or names of the jobs whose last output it is given, or `self`. */
  outputs: string[];
  workdir?: string;
  timeoutMs?: number;
  recallsMemory?: boolean;
  targets: Target[];
  lastOutput?: { text: string; at: number };
  /** How it will differ, as far as its reader can tell. */
  differences: string[];
}

export type Timing =
  /** Each of `lines` and of `zones` is a way to read it, the likeliest first. With no zone it is the machine's. */
  | { kind: 'cron'; lines: string[]; zones: string[]; staggerMs?: number }
  | { kind: 'every'; everyMs: number; anchor?: number }
  | { kind: 'at'; at: number };

export interface Stamp {
  at: number;
  /** Such as `-03:00`, if it was written with one. */
  offset?: string;
}

export interface Script {
  /** A file among the profile's scripts is given by its absolute path. */
  argv: string[];
  cwd?: string;
  env?: Record<string, string>;
  input?: string;
  timeoutMs?: number;
}

export type Target =
  | { kind: 'owner' }
  | { kind: 'telegram'; chat: string; topic?: string }
  | { kind: 'webhook'; url: string }
  | { kind: 'other'; platform: string };
