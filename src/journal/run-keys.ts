import { keys } from '../store/keys.ts';

/** The keys that the journal's scripts take, with those of one agent, and of one of its runs, filled in. */
export const keysOf = (agent: string, runId = '') => ({
  ...keys,
  journal: keys.journal(runId),
  live: keys.live(runId),
  replyTo: keys.replyTo(runId),
  lateResults: keys.lateResults(runId),
  line: keys.line(agent),
  ownLine: keys.ownLine(agent),
  working: keys.working(agent),
  asking: keys.asking(agent),
  scheduled: keys.scheduled(agent),
});
