/** What the owner hears of a run that has ended: its report, and an alert if it begins an incident. */
import { HOUR } from '../../src/config/duration.ts';
import { TELEGRAM } from '../../src/config/telegram.ts';
import type { NewsOf } from '../../src/journal/news.ts';
import { oneLine, shortId, tally } from '../../src/system/text.ts';
import { type Desk, lines } from './desk.ts';
import { isOpen } from './incidents.ts';
import type { Phrases } from './phrases.ts';

/** An agent that runs more often than hourly has a second and a third chance soon enough. */
const BAD_RUNS_OF_FREQUENT = 3;

/** So many queued runs in an hour make an agent frequent. From then on, two an hour keep it so. */
const FREQUENT_RUNS = 5;

const add = (counts: Map<string, number>, key: string): unknown =>
  counts.set(key, (counts.get(key) ?? 0) + 1);

export function hearOfEnd(desk: Desk, run: NewsOf<'ended'>): void {
  const { told, facts } = desk;
  const { agent, outcome, route } = run;
  told.spentUsd += run.costUsd;
  if (outcome === 'missed') add(told.missed, agent);
  if (outcome === 'done') {
    told.badRuns.delete(agent);
    desk.mend((subject) => subject === `agent:${agent}`);
  }
  if (run.cause === 'budget')
    desk.raise('budget', `day:${facts.budget.day}`, { text: facts.say.budgetSpent(run.detail) });
  if (run.chat) answer(desk, run);
  // The owner was there, and has seen all the rest.
  if (route === 'interactive') return;

  if (route === 'queued') notePace(desk, agent);
  if (!report(desk, run)) for (const tool of run.writes) add(told.silentWrites, `${agent}: ${tool}`);
  if (outcome === 'partial' || outcome === 'failed') noteBadRun(desk, run);
  if (run.unknown.length > 0 && !told.summarised.includes(run.runId)) {
    const text = lines(facts.say.unknown(agent, tally(run.unknown)), facts.say.see(shortId(run.runId)));
    desk.send({ kind: 'alert', text, agent, runId: run.runId, outcome });
  }
}

function notePace({ told: { paces }, facts: { now } }: Desk, agent: string): void {
  const { since, runs } = paces.get(agent) ?? { since: now, runs: 0 };
  const hours = Math.floor(Math.abs(now - since) / HOUR);
  if (hours === 0) paces.set(agent, { since, runs: Math.min(FREQUENT_RUNS, runs + 1) });
  else paces.set(agent, { since: now, runs: hours === 1 && runs === FREQUENT_RUNS ? FREQUENT_RUNS - 1 : 1 });
}

const withWrites = ({ output = '', writes }: NewsOf<'ended'>, say: Phrases): string =>
  lines(output, writes.length > 0 && !output.includes('Writes made:') && `\n${say.writes(tally(writes))}`);

function answer(desk: Desk, run: NewsOf<'ended'>): void {
  const { agent, runId, outcome, reason, chat, files } = run;
  const { say } = desk.facts;
  const isHalted = reason === 'halted';
  const hasMore = !isHalted || run.writes.length + run.unknown.length > 0;
  const text = lines(hasMore && (withWrites(run, say) || say.noAnswer), isHalted && say.liftTheHalt);
  desk.send({ kind: 'answer', text, agent, runId, outcome, chat, files });
}

/** Whether a report went anywhere. */
function report(desk: Desk, run: NewsOf<'ended'>): boolean {
  const { agent, runId, outcome, output, silent, publishable, files, wantedRed } = run;
  const { say, audiences, usual } = desk.facts;
  const { deliver: to, goAhead, hasRedTool } = desk.facts.agent(agent) ?? {};
  if (output === undefined || silent || outcome === 'cancelled' || to?.length === 0) return false;
  const readers = audiences.filter((name) => (to ?? usual).includes(name));
  const isWithheld = !publishable && readers.length > 0;
  desk.send({
    kind: 'report',
    text: withWrites(run, say),
    agent,
    runId,
    outcome,
    files,
    goAhead: (goAhead ?? (hasRedTool || wantedRed)) || undefined,
    isPublishable: publishable,
    // What an audience may not have goes to the owner instead.
    to: to && readers.length > 0 && (isWithheld || files) ? [...to, 'log', TELEGRAM] : to,
  });
  const why = run.unverified ? say.withheldUnverified : say.withheld;
  if (isWithheld) desk.send({ kind: 'warning', text: why(agent, readers.join(', ')), agent, runId });
  return true;
}

function noteBadRun(
  desk: Desk,
  { agent, runId, outcome, reason, detail, cause: shared }: NewsOf<'ended'>,
): void {
  const { told, facts } = desk;
  const inARow = (told.badRuns.get(agent)?.inARow ?? 0) + 1;
  told.badRuns.set(agent, { inARow, detail: oneLine(detail, 200) });
  // Each of these has an alert of its own.
  if (shared === 'budget' || shared?.startsWith('unlisted:') || reason === 'unknown_effect') return;

  const cause = shared ?? `${outcome}:${agent}`;
  const isFrequent = facts.agent(agent)?.frequent || told.paces.get(agent)?.runs === FREQUENT_RUNS;
  const known = told.incidents.get(cause);
  // A run can run out of time just as its model comes back. If the outage has returned, a breaker will say so.
  const isTolerated = inARow < BAD_RUNS_OF_FREQUENT || (cause === 'outage' && known !== undefined);
  if (isFrequent && isTolerated && !isOpen(known)) return;
  const { say } = facts;
  const what = outcome === 'failed' ? say.failed(agent, detail) : say.partial(agent, detail);
  const text = lines(what, inARow > 1 && say.inARow(inARow), say.see(shortId(runId)));
  desk.raise(cause, `agent:${agent}`, { text, agent, runId, outcome });
  const { agents = [] } = told.incidents.get(cause) ?? {};
  if (!agents.includes(agent)) agents.push(agent);
}
