import { formatDuration } from '../../../src/config/duration.ts';
import { MODES } from '../../../src/config/words.ts';
import { keys } from '../../../src/store/keys.ts';
import { count } from '../../../src/system/text.ts';
import type { Status } from '../../operations/status.ts';
import { type Colours, cell, shortId, table, toned, usd } from './terminal.ts';

export function statusText(
  { agents, processes, inbox, redis, spentTodayUsd }: Status,
  now: number,
  c: Colours,
): string {
  const hub = processes.find(({ role }) => role === 'hub');
  const workers = processes.filter(({ role }) => role === 'worker').length;
  const modes = MODES.flatMap((mode) => {
    const inMode = agents.filter((agent) => agent.mode === mode).length;
    return inMode > 0 ? toned(c, mode, `${inMode} ${mode}`) : [];
  });
  const inboxNotes = [
    inbox.waiting > 0 && `${inbox.waiting} waiting`,
    inbox.rejected > 0 && `${inbox.rejected} refused (kept in ${keys.rejected})`,
  ];
  const facts = {
    hub: hub
      ? `${c.green('running')} (pid ${hub.pid} on ${hub.host})`
      : `${c.yellow('not running')}, so no schedule fires; \`arnes start\` starts it`,
    workers: workers > 0 && count(workers, 'more worker'),
    redis,
    agents: modes.join(', ') || 'none',
    today: usd(spentTodayUsd),
    inbox: inboxNotes.filter(Boolean).join(', '),
  };
  const heading = Object.entries(facts).flatMap(([name, value]) =>
    value ? `${c.dim(name.padEnd(8))}${value}` : [],
  );

  const away = (instant: string): string =>
    formatDuration(Math.ceil(Math.abs(Date.parse(instant) - now) / 1000) * 1000);
  const rows = agents.map(({ name, mode, nextRunAt, pending, lastRunId, lastRunAt, detail }) => [
    cell(name, 64),
    toned(c, mode),
    nextRunAt ? `in ${away(nextRunAt)}` : c.dim('-'),
    lastRunAt && lastRunId ? `${c.dim(shortId(lastRunId))} ${away(lastRunAt)} ago` : c.dim('-'),
    [pending > 0 && `${count(pending, 'run')} pending`, detail].filter(Boolean).join('; '),
  ]);
  return [
    ...heading,
    ...(rows.length > 0 ? ['', table(c, ['AGENT', 'MODE', 'NEXT RUN', 'LAST RUN', 'NOTE'], rows)] : []),
  ].join('\n');
}
