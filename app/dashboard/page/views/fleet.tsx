/** The first page: every agent, by mode. */
import { useContext, useRef } from 'preact/hooks';
import { MODES, type Mode } from '../../../../src/config/words.ts';
import { sum } from '../../../../src/system/numbers.ts';
import { oneLine } from '../../../../src/system/text.ts';
import type { AgentStatus, Status } from '../../../operations/status.ts';
import { to } from '../address.ts';
import { money, NONE } from '../format.ts';
import { LiveStatus } from '../live.ts';
import { Dot, TONES } from '../parts/badge.tsx';
import { Empty, Figure, Loaded, When } from '../parts/layout.tsx';
import { Quoted } from '../parts/text.tsx';
import { useSteady } from '../steady.ts';
import { say } from '../words/say.ts';

const WORST_FIRST = MODES.toReversed();

/** The share of the budget at which the harness warns the owner. */
const LOW_BUDGET = 0.8;

export const FleetView = () => (
  <>
    <h1 class="unseen">{say.sections.fleet}</h1>
    <Loaded live={useContext(LiveStatus)}>
      {(status) => (
        <>
          <Summary status={status} />
          {status.agents.length > 0 ? <Agents agents={status.agents} /> : <Empty>{say.noAgents}</Empty>}
        </>
      )}
    </Loaded>
  </>
);

function Summary({ status }: { status: Status }) {
  const { agents, spentTodayUsd, dailyBudgetUsd, approvals, breakers, outbox, aside, deaf } = status;
  const share = dailyBudgetUsd > 0 ? Math.min(1, spentTodayUsd / dailyBudgetUsd) : 1;
  const tripped = breakers.filter(({ state }) => state !== 'closed').length;
  const faults = tripped + Object.keys(outbox.errors).length + aside.length + (deaf ? 1 : 0);
  return (
    <dl class="summary">
      <Figure label={say.spentToday}>
        {money(spentTodayUsd)} <small>{say.outOf(money(dailyBudgetUsd))}</small>
        <span class="meter" data-tone={share >= 1 ? 'bad' : share >= LOW_BUDGET ? 'warn' : 'busy'}>
          <span style={{ width: `${share * 100}%` }} />
        </span>
      </Figure>
      <Figure label={say.underWay}>
        <a href={to.section('runs')}>{sum(agents.map(({ pending }) => pending))}</a>
      </Figure>
      <Figure label={say.awaitYou}>
        <a href={to.section('approvals')} data-tone={approvals > 0 ? 'warn' : undefined}>
          {approvals}
        </a>
      </Figure>
      <Figure label={say.faults}>
        <a href={to.section('supervision')} data-tone={faults > 0 ? 'bad' : undefined}>
          {faults}
        </a>
      </Figure>
    </dl>
  );
}

function Agents({ agents }: { agents: AgentStatus[] }) {
  const area = useRef<HTMLDivElement>(null);
  const byName = new Map(agents.map((agent) => [agent.name, agent]));
  // While the owner is busy here, an agent whose mode changes takes its new colour but keeps its place.
  const places = useSteady(agents, ({ name, mode }) => `${mode} ${name}`, area);
  const inMode = (mode: Mode): AgentStatus[] =>
    places.filter((place) => place.mode === mode).map((place) => byName.get(place.name) ?? place);
  return (
    <div class="modes" ref={area}>
      {WORST_FIRST.map((mode) => (
        <Group key={mode} mode={mode} agents={inMode(mode)} />
      ))}
    </div>
  );
}

function Group({ mode, agents }: { mode: Mode; agents: AgentStatus[] }) {
  if (agents.length === 0) return null;
  return (
    <section class={`mode ${mode}`} aria-label={say.modes[mode]}>
      <h2>
        {say.modes[mode]} <small>{agents.length}</small>
      </h2>
      <ul>
        {agents.map((agent) => (
          <li key={agent.name}>
            <Tile agent={agent} explains={mode !== 'normal'} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Tile({ agent, explains }: { agent: AgentStatus; explains: boolean }) {
  const { name, mode, paused, nextRunAt, pending, spentTodayUsd, detail } = agent;
  const next = nextRunAt ? <When at={nextRunAt} /> : NONE;
  return (
    <a class="tile" href={to.agent(name)} data-tone={TONES[mode]} title={name}>
      <span class="name">
        <Dot word={mode} />
        <b>{name}</b>
      </span>
      <span
        class="next"
        data-tone={mode === 'normal' && detail ? 'warn' : pending > 0 && !paused ? 'busy' : undefined}
      >
        {mode === 'normal' && detail
          ? say.fileError
          : paused
            ? say.words.paused
            : pending > 0
              ? say.pending(pending)
              : next}
      </span>
      <span class="spent">{money(spentTodayUsd)}</span>
      {explains && (
        <span class="why">
          <Quoted text={oneLine(detail ?? '', 200)} />
        </span>
      )}
    </a>
  );
}
