/** One agent: why it is as it is, its runs, its versions and its file. */
import { useContext } from 'preact/hooks';
import type { AgentProfile } from '../../../operations/agent-profile.ts';
import type { AgentStatus, Status } from '../../../operations/status.ts';
import { to } from '../address.ts';
import { actions, sources } from '../api.ts';
import { money, NONE } from '../format.ts';
import { LiveStatus, PACE, useLive } from '../live.ts';
import { Button, useAction } from '../parts/action.tsx';
import { Badge, TONES } from '../parts/badge.tsx';
import { Figure, Fold, Heading, Loaded, Panel, When } from '../parts/layout.tsx';
import { RunList } from '../parts/run-list.tsx';
import { Passage, Quoted } from '../parts/text.tsx';
import { say } from '../words/say.ts';
import { Versions } from './versions.tsx';

export function AgentView({ name }: { name: string }) {
  const status = useContext(LiveStatus).value;
  const agent = status?.agents.find((one) => one.name === name);
  const breaker = status?.breakers.find((one) => one.name === `agent:${name}` && one.state !== 'closed');
  return (
    <Loaded live={useLive(sources.agent(name), PACE.easy)}>
      {(profile) =>
        agent && (
          <>
            <Heading title={name}>
              <Controls agent={agent} isHeld={agent.paused || breaker !== undefined} />
            </Heading>
            <Standing agent={agent} profile={profile} />
            <Why agent={agent} problems={profile.problems} breaker={breaker} />
            <Panel title={say.sections.runs}>
              <RunList agent={name} first={10} />
            </Panel>
            {!profile.job.command && <Versions agent={name} />}
            <Definition profile={profile} />
          </>
        )
      }
    </Loaded>
  );
}

/** Pausing and resuming have a button each, so that neither turns into the other under a finger. */
function Controls({ agent: { name, paused }, isHeld }: { agent: AgentStatus; isHeld: boolean }) {
  const { isBusy, act } = useAction();
  const follow = ({ runId }: { runId: string }): void => location.assign(to.run(runId));
  return (
    <>
      <a class="button" href={to.chartsOf(name)}>
        {say.sections.charts}
      </a>
      <Button label={say.pause} isIdle={isBusy || paused} onPress={() => act(() => actions.pause(name))} />
      <Button label={say.resume} isIdle={isBusy || !isHeld} onPress={() => act(() => actions.resume(name))} />
      <Button
        label={say.runNow}
        look="main"
        isIdle={isBusy}
        onPress={() => act(() => actions.trigger(name), follow)}
      />
    </>
  );
}

const Standing = ({ agent, profile }: { agent: AgentStatus; profile: AgentProfile }) => (
  <dl class="figures panel">
    <Figure label={say.mode}>
      <Badge word={agent.mode} /> {agent.paused && <Badge word="paused" />}
    </Figure>
    <Figure label={say.nextRun}>
      {agent.nextRunAt && !agent.paused ? <When at={agent.nextRunAt} /> : NONE}
    </Figure>
    <Figure label={say.schedule}>{profile.schedule ?? NONE}</Figure>
    <Figure label={say.spentToday}>
      {money(agent.spentTodayUsd)}{' '}
      {profile.dailyBudgetUsd !== null && say.outOf(money(profile.dailyBudgetUsd))}
    </Figure>
    <Figure label={say.models}>{profile.models.join(' → ') || NONE}</Figure>
  </dl>
);

interface WhyProps {
  agent: AgentStatus;
  problems: string[];
  breaker?: Status['breakers'][number];
}

function Why({ agent: { mode, detail, lastRunId, lastRunAt }, problems, breaker }: WhyProps) {
  if (!detail && !breaker) return null;
  const isOfFile = problems.length > 0;
  const reasons = [detail ?? '', ...problems.slice(1)].filter(Boolean);
  return (
    <section class="callout" data-tone={mode === 'normal' ? 'warn' : TONES[mode]}>
      <h2>{mode === 'normal' ? say.needsAttention : say.why[mode]}</h2>
      {reasons.map((reason) => (
        <Passage key={reason} text={reason} />
      ))}
      {breaker && <p>{say.breakerHolds}</p>}
      {lastRunId && lastRunAt && !isOfFile && (
        <p>
          <a href={to.run(lastRunId)}>{say.seeTheRun}</a> · <When at={lastRunAt} />
        </p>
      )}
    </section>
  );
}

const JOB_PARTS = ['after', 'watch', 'before', 'command', 'outputs'] as const;

function Definition({ profile: { description, task, tools, job, instructions } }: { profile: AgentProfile }) {
  if (instructions === null) return null;
  return (
    <Panel title={say.itsFile}>
      {description && <Passage text={description} />}
      <dl class="lines">
        {JOB_PARTS.filter((part) => job[part]).map((part) => (
          <Figure key={part} label={say.job[part]}>
            <Quoted text={job[part] ?? ''} />
          </Figure>
        ))}
        {!job.command && (
          <>
            <Figure label={say.task}>
              <Quoted text={task ?? NONE} />
            </Figure>
            <Figure label={say.tools}>{tools.join(', ') || NONE}</Figure>
          </>
        )}
      </dl>
      {instructions && (
        <Fold summary={say.instructions}>
          <Passage text={instructions} isCode />
        </Fold>
      )}
    </Panel>
  );
}
