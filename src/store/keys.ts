export const PREFIX = 'arnes';

/** Every key that Arnés keeps in Redis, apart from BullMQ's own under `arnes:runs:` and `arnes:schedules:`. */
export const keys = {
  /** Hash: the format version, the home that this Redis belongs to, and whether its hub has yet to stop in good order. */
  meta: `${PREFIX}:meta`,
  /** Stream: a run's events, numbered from 1. */
  journal: (runId: string) => `${PREFIX}:journal:${runId}`,
  /** Hash: a run that has not ended, with its epoch, its outside job, its reservation, its wait, its approval, and whether it is overdue. */
  live: (runId: string) => `${PREFIX}:live:${runId}`,
  /** Set: the lists that want a run when it ends. */
  replyTo: (runId: string) => `${PREFIX}:reply-to:${runId}`,
  /** Sorted set: the runs whose journal is in Redis, by time of admission. */
  held: `${PREFIX}:held`,
  /** List: ended runs that wait for the archive. */
  ended: `${PREFIX}:ended`,
  /** Sorted set: ended runs with a call whose result may yet come, by their end. They go to the archive later. */
  lingering: `${PREFIX}:lingering`,
  /** List: the results that came after their call had been given up. */
  lateResults: (runId: string) => `${PREFIX}:late-results:${runId}`,
  /** Lists: the ended runs that wait for a judge; and the scores that wait for the archive. */
  judging: `${PREFIX}:judging`,
  scores: `${PREFIX}:scores`,
  /** Sorted sets: an agent's unended runs, in order of admission; and the owner's own among them. */
  line: (agent: string) => `${PREFIX}:line:${agent}`,
  ownLine: (agent: string) => `${PREFIX}:own-line:${agent}`,
  /** Set: an agent's runs that a worker holds, or held when it died. */
  working: (agent: string) => `${PREFIX}:working:${agent}`,
  /** Set: the agent's runs that are out of its line, waiting for an approval. */
  asking: (agent: string) => `${PREFIX}:asking:${agent}`,
  /** Set: the agents whose line is not empty. */
  lines: `${PREFIX}:lines`,
  /** Sorted set: an agent's unended scheduled runs, by the time when they become too late. */
  scheduled: (agent: string) => `${PREFIX}:scheduled:${agent}`,
  /** Hash and sorted set: producers' ids, with their run and with their age. */
  ids: `${PREFIX}:ids`,
  idAges: `${PREFIX}:id-ages`,
  /** Hash: what a thread remembers. */
  thread: (id: string) => `${PREFIX}:thread:${id}`,
  /** Sorted set: the threads, least recently used first. */
  threads: `${PREFIX}:threads`,
  /** Hash, stream and sorted set: the facts and proposals; their latest changes; and digests of the facts that are gone. */
  memory: `${PREFIX}:memory`,
  memoryChanges: `${PREFIX}:memory-changes`,
  memoryGone: `${PREFIX}:memory-gone`,
  /** Hash: the tools that a router's model last picked for each agent's scheduled task. */
  picks: `${PREFIX}:picks`,
  /** Hash: each agent's last run, which gives its mode. */
  lastRuns: `${PREFIX}:last-runs`,
  /** Hashes: each agent's last output, for those that list it under `outputs`; and what each watch last saw. */
  outputs: `${PREFIX}:outputs`,
  watched: `${PREFIX}:watched`,
  /** List: the latest days on which money was reserved. The first is the budget's day. */
  days: `${PREFIX}:days`,
  /** String and hash: the USD spent on a local day, by the fleet and by each agent. */
  spent: (day: string) => `${PREFIX}:spent:${day}`,
  spentBy: (day: string) => `${PREFIX}:spent-by:${day}`,
  /** Hash: the billionths of a dollar that calls in flight have reserved, for each agent and, as `*`, for the fleet. */
  reserved: `${PREFIX}:reserved`,
  /** String: the day on which a call outside any run was paid for, until it is settled. */
  prepaid: (id: string) => `${PREFIX}:prepaid:${id}`,
  /** Hash: what has halted the fleet, `command` or `file`, and when. */
  halt: `${PREFIX}:halt`,
  /** String: why work waits for room on the hub's disk, while it does. */
  diskHalt: `${PREFIX}:disk-halt`,
  /** Sets: the agents that are paused; the unended runs that the owner has cancelled. */
  paused: `${PREFIX}:paused`,
  cancelling: `${PREFIX}:cancelling`,
  /** Set: the tools that the owner has taken away, as `TOOL` for every agent or `TOOL AGENT` for one. */
  revoked: `${PREFIX}:revoked`,
  /** Hash: an approval's run, deadline and state. What it asks for is in the run's journal. */
  approval: (id: string) => `${PREFIX}:approval:${id}`,
  /** Sorted set and list: the pending approvals, by deadline; and the latest of those that are settled. */
  approvals: `${PREFIX}:approvals`,
  settledApprovals: `${PREFIX}:settled-approvals`,
  /** Stream: the audit entries that wait to be chained. */
  audit: `${PREFIX}:audit`,
  /** String: the last record of the audit log, and where it ends. */
  auditHead: `${PREFIX}:audit-head`,
  /** String: a digest of each of the home's files, as the audit log last saw them. */
  auditedFiles: `${PREFIX}:audited-files`,
  /** Hash: each breaker that has seen a failure. */
  breakers: `${PREFIX}:breakers`,
  /** Stream: what has happened that the owner may have to hear of. */
  news: `${PREFIX}:news`,
  /** Hash: what the owner has been told, and what waits for the digest. */
  told: `${PREFIX}:told`,
  /** List: the messages that wait for a destination. */
  outbox: (destination: string) => `${PREFIX}:outbox:${destination}`,
  /** Hash: why each destination that is failing does so. */
  outboxErrors: `${PREFIX}:outbox-errors`,
  /** Stream: the messages that a destination refused for good. */
  undelivered: `${PREFIX}:undelivered`,
  /** Stream and sorted set: what the owner has done in Telegram and that waits to be heard; and the ids of the latest updates. */
  telegramUpdates: `${PREFIX}:telegram-updates`,
  telegramSeen: `${PREFIX}:telegram-seen`,
  /** Hash and list: what each of the bot's latest messages was about, and their order. */
  telegramSent: `${PREFIX}:telegram-sent`,
  telegramSentOrder: `${PREFIX}:telegram-sent-order`,
  /** Hash: how far each delivery has come; each chat's wait; each conversation's agent and latest message; and why the bot is deaf, if it is. */
  telegram: `${PREFIX}:telegram`,
  /** Hash and sorted set: the reminders, and when each is due. */
  reminders: `${PREFIX}:reminders`,
  remindersDue: `${PREFIX}:reminders-due`,
  /** Hash: how far each agent's due times have been settled. */
  cursors: `${PREFIX}:cursors`,
  /** Hash: the last good file of each agent whose file is now broken. */
  keptAgents: `${PREFIX}:kept-agents`,
  /** Set: the settings and tool files that were edited after the hub read them. */
  unloadedEdits: `${PREFIX}:unloaded-edits`,
  /** String: digests of the hub's settings and files, for the workers on an outside Redis. */
  hubHome: `${PREFIX}:hub-home`,
  /** Sorted set: the jobs that a worker elsewhere has left to the hub's machine, oldest first. */
  handed: `${PREFIX}:handed`,
  /** A copy of a key, which a backup reads at leisure. It expires. */
  snapshot: (rest: string) => `${PREFIX}:snapshot:${rest}`,
  /** Set: the backups that are measuring the archive, which stands still meanwhile. It expires. */
  measuring: `${PREFIX}:measuring`,
  /** Hash: the tasks and messages that were on their way when a backup was taken, and wait for the owner since its restore. */
  setAside: `${PREFIX}:set-aside`,
  /** Set: the runs that wait in the same way, out of their lines. */
  undecided: `${PREFIX}:undecided`,
  /** Streams: tasks from other programs, and those of them that were refused. */
  inbox: `${PREFIX}:inbox`,
  rejected: `${PREFIX}:rejected`,
};
