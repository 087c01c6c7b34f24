/** The fleet on a phone: what is wrong first, and no table. */
import { localMinute } from '../../src/system/clock.ts';
import { oneLine, usd } from '../../src/system/text.ts';
import { lines } from '../../supervisors/alerts/desk.ts';
import type { Status } from '../operations/status.ts';
import type { Words } from './words.ts';

const MOST_NEXT = 5;

export function statusText(status: Status, timezone: string, { status: say }: Words): string {
  const { haltedBy, diskFull, agents, breakers, approvals, outbox, spentTodayUsd, dailyBudgetUsd } = status;
  const unwell = agents.filter(({ mode }) => mode !== 'normal');
  const paused = agents.flatMap((agent) => (agent.paused ? agent.name : []));
  const next = agents
    .flatMap(({ name, nextRunAt, paused: isPaused }) =>
      nextRunAt && !isPaused ? { name, at: Date.parse(nextRunAt) } : [],
    )
    .toSorted((a, b) => a.at - b.at)
    .slice(0, MOST_NEXT);
  const trouble = (mark: string, name: string, detail: string | null): string =>
    `${mark} ${name}: ${oneLine(detail ?? '', 120)}`;
  return lines(
    haltedBy === 'owner' && say.halted,
    diskFull !== null && say.diskFull,
    say.agents(agents.length - unwell.length, agents.length),
    ...unwell.map(({ name, mode, detail }) =>
      trouble(mode === 'dead' ? '🔴' : '🟡', `${name} (${say.modes[mode]})`, detail),
    ),
    ...breakers
      .filter(({ state }) => state !== 'closed')
      .map(({ name, detail }) => trouble('⚡', name, detail)),
    ...Object.entries(outbox.errors).map(([name, why]) => trouble('📭', name, why)),
    ...status.aside.map((one) => trouble('🚧', say.aside(one.host), one.why)),
    paused.length > 0 && say.paused(paused.join(', ')),
    approvals > 0 && say.approvals(approvals),
    say.spent(usd(spentTodayUsd), usd(dailyBudgetUsd)),
    next.length > 0 && say.next,
    ...next.map(({ name, at }) => `${localMinute(at, timezone)}  ${name}`),
  );
}
