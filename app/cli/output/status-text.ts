import { formatDuration } from '../../../src/config/duration.ts';
import { MODES } from '../../../src/config/words.ts';
import { keys } from '../../../src/store/keys.ts';
import { nameOf } from '../../../src/store/presence.ts';
import { count, shortId, usd } from '../../../src/system/text.ts';
import type { Status } from '../../operations/status.ts';
import { type Colours, cell, table, toned } from './terminal.ts';

export function statusText(
  {
    haltedBy,
    diskFull,
    agents,
    breakers,
    approvals,
    revoked,
    processes,
    aside,
    inbox,
    outbox,
    deaf,
    redis,
    spentTodayUsd,
    dailyBudgetUsd,
  }: Status,
  now: number,
  c: Colours,
): string {
  const hub = processes.find(({ role }) => role === 'hub');
  const workers = processes.filter(({ role }) => role === 'worker');
  const modes = MODES.flatMap((mode) => {
    const inMode = agents.filter((agent) => agent.mode === mode).length;
    return inMode > 0 ? toned(c, mode, `${inMode} ${mode}`) : [];
  });
  const inboxNotes = [
    inbox.waiting > 0 && `${inbox.waiting} waiting`,
    inbox.rejected > 0 && `${inbox.rejected} refused (kept in ${keys.rejected})`,
  ];
  const outboxNotes = [
    outbox.waiting > 0 && `${outbox.waiting} waiting`,
    ...Object.entries(outbox.errors).map(([name, why]) => c.red(`the ${name} is failing: ${cell(why, 100)}`)),
    outbox.undelivered > 0 && `${outbox.undelivered} refused (kept in ${keys.undelivered})`,
  ];
  const facts = {
    fleet:
      haltedBy &&
      `${c.red('halted')}${haltedBy === 'owner' ? '; `arnes unhalt` lifts that' : ', for want of room'}`,
    disk: diskFull && c.red(cell(diskFull, 500)),
    hub: hub
      ? `${c.green('running')} (pid ${hub.pid} on ${hub.host})`
      : `${c.yellow('not running')}, so no schedule fires; \`arnes start\` starts it`,
    workers:
      workers.length > 0 &&
      `${count(workers.length, 'more worker')} (${cell(workers.map(nameOf).join(', '), 300)})`,
    aside: aside
      .map((one) => `${c.yellow(cell(nameOf(one), 100))} takes no runs: ${cell(one.why, 500)}`)
      .join(`\n${' '.repeat(8)}`),
    redis,
    agents: modes.join(', ') || 'none',
    today: `${usd(spentTodayUsd)} of ${usd(dailyBudgetUsd)}`,
    waiting: approvals > 0 && `${c.yellow(count(approvals, 'approval'))}; \`arnes approvals\` shows them`,
    revoked: revoked.map(({ tool, agent }) => (agent ? `${tool} (from ${agent})` : tool)).join(', '),
    deaf: deaf && c.red(cell(deaf, 300)),
    inbox: inboxNotes.filter(Boolean).join(', '),
    outbox: outboxNotes.filter(Boolean).join(', '),
  };
  const heading = Object.entries(facts).flatMap(([name, value]) =>
    value ? `${c.dim(name.padEnd(8))}${value}` : [],
  );

  const away = (instant: string): string =>
    formatDuration(Math.ceil(Math.abs(Date.parse(instant) - now) / 1000) * 1000);
  const rows = agents.map(({ name, mode, paused, nextRunAt, pending, lastRunId, lastRunAt, detail }) => [
    cell(name, 64),
    toned(c, mode),
    paused ? c.yellow('paused') : nextRunAt ? `in ${away(nextRunAt)}` : c.dim('-'),
    lastRunAt ? `${c.dim(lastRunId ? shortId(lastRunId) : '(pruned)')} ${away(lastRunAt)} ago` : c.dim('-'),
    [pending > 0 && `${count(pending, 'run')} pending`, detail].filter(Boolean).join('; '),
  ]);
  const tripped = breakers
    .filter(({ state }) => state !== 'closed')
    .map(({ name, state, probeAt, detail }) => [
      cell(name, 72),
      c.red(state),
      probeAt === null ? 'under way' : Date.parse(probeAt) > now ? `in ${away(probeAt)}` : 'its next call',
      detail,
    ]);
  return [
    ...heading,
    ...(tripped.length > 0 ? ['', table(c, ['BREAKER', 'STATE', 'PROBE', 'CAUSE'], tripped)] : []),
    ...(rows.length > 0 ? ['', table(c, ['AGENT', 'MODE', 'NEXT RUN', 'LAST RUN', 'NOTE'], rows)] : []),
  ].join('\n');
}
