export const PREFIX = 'arnes';

/** Every key that Arnés keeps in Redis, apart from BullMQ's own under `arnes:runs:` and `arnes:schedules:`. */
export const keys = {
  /** Hash: the format version, and the home that this Redis belongs to. */
  meta: `${PREFIX}:meta`,
  /** Stream: a run's events, numbered from 1. */
  journal: (runId: string) => `${PREFIX}:journal:${runId}`,
  /** Hash: a run that has not ended, with its epoch, its outside job if any, and whether it is overdue. */
  live: (runId: string) => `${PREFIX}:live:${runId}`,
  /** Set: the lists that want a run when it ends. */
  replyTo: (runId: string) => `${PREFIX}:reply-to:${runId}`,
  /** Sorted set: the runs whose journal is in Redis, by time of admission. */
  held: `${PREFIX}:held`,
  /** List: ended runs that wait for the archive. */
  ended: `${PREFIX}:ended`,
  /** Sorted set: an agent's unended runs, in order of admission. */
  line: (agent: string) => `${PREFIX}:line:${agent}`,
  /** Set: the agents whose line is not empty. */
  lines: `${PREFIX}:lines`,
  /** Sorted set: an agent's unended scheduled runs, by the time when they become too late. */
  scheduled: (agent: string) => `${PREFIX}:scheduled:${agent}`,
  /** Hash and sorted set: producers' ids, with their run and with their age. */
  ids: `${PREFIX}:ids`,
  idAges: `${PREFIX}:id-ages`,
  /** Hash: each agent's last run, which gives its mode. */
  lastRuns: `${PREFIX}:last-runs`,
  /** String: the USD spent on a local day. */
  spent: (day: string) => `${PREFIX}:spent:${day}`,
  /** Hash: how far each agent's due times have been settled. */
  cursors: `${PREFIX}:cursors`,
  /** Hash: the last good file of each agent whose file is now broken. */
  keptAgents: `${PREFIX}:kept-agents`,
  /** Set: the settings and tool files that were edited after the hub read them. */
  unloadedEdits: `${PREFIX}:unloaded-edits`,
  /** Streams: tasks from other programs, and those of them that were refused. */
  inbox: `${PREFIX}:inbox`,
  rejected: `${PREFIX}:rejected`,
};
