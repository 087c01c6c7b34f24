/** One run: how it stands, what it was asked, its timeline, its answer and its scores. */

import { useContext } from 'preact/hooks';
import { sum } from '../../../../src/system/numbers.ts';
import { shortId } from '../../../../src/system/text.ts';
import type { Timeline } from '../../../operations/timeline.ts';
import { to } from '../address.ts';
import { actions } from '../api.ts';
import { dateAndTime, money, NONE, number, timeTaken } from '../format.ts';
import { LiveStatus } from '../live.ts';
import { AskingButton, useAction } from '../parts/action.tsx';
import { Badge, TONES } from '../parts/badge.tsx';
import { Figure, Fold, Heading, Loaded, Panel } from '../parts/layout.tsx';
import { Passage, Quoted } from '../parts/text.tsx';
import { say } from '../words/say.ts';
import { Scores } from './scores.tsx';
import { Story, useTimeline } from './story.tsx';

export const RunView = ({ runId }: { runId: string }) => (
  <Loaded live={useTimeline(runId)}>
    {(timeline) => (
      <>
        <Head timeline={timeline} />
        <Standing timeline={timeline} />
        <Hold timeline={timeline} />
        <Verdict timeline={timeline} />
        <Given timeline={timeline} />
        <Panel title={say.timeline}>
          <Story timeline={timeline} />
        </Panel>
        {timeline.run.output && (
          <Panel title={say.answer}>
            <Passage text={timeline.run.output} isCode={timeline.run.reason === 'ran'} />
          </Panel>
        )}
        {timeline.run.state === 'ended' && timeline.run.startedAt && !timeline.parent && (
          <Scores timeline={timeline} />
        )}
      </>
    )}
  </Loaded>
);

interface Of {
  timeline: Timeline;
}

function Head({ timeline: { run, parent } }: Of) {
  const { isBusy, act } = useAction();
  const title = (
    <>
      <a href={to.agent(run.agent)}>{run.agent}</a> <span class="id">{shortId(run.runId)}</span>
    </>
  );
  return (
    <Heading title={title}>
      {parent ? (
        <a href={to.run(parent)}>{say.researcherOf(shortId(parent))}</a>
      ) : (
        <AskingButton
          label={say.cancel.label}
          look="danger"
          question={say.cancel.question}
          isIdle={isBusy || run.state === 'ended'}
          onPress={() => act(() => actions.cancel(run.runId))}
        >
          {say.cancel.effect}
        </AskingButton>
      )}
    </Heading>
  );
}

const Standing = ({ timeline: { run, steps } }: Of) => (
  <dl class="figures panel">
    <Figure label={say.outcome}>
      <Badge word={run.outcome ?? run.state} />
    </Figure>
    <Figure label={say.when}>{dateAndTime(run.admittedAt)}</Figure>
    <Figure label={say.route}>{say.routes[run.route]}</Figure>
    <Figure label={say.steps}>{run.steps}</Figure>
    <Figure label={say.tokens}>
      {number(sum(steps.map(({ tokensIn, tokensOut }) => tokensIn + tokensOut)))}
    </Figure>
    <Figure label={say.cost}>{money(run.costUsd)}</Figure>
    <Figure label={say.took}>{timeTaken(run)}</Figure>
    <Figure label={say.version}>
      <span class="id">{run.version ?? NONE}</span>
    </Figure>
  </dl>
);

/** Why a run that has not ended stands still, where that is the owner's doing. */
function Hold({ timeline: { run, events } }: Of) {
  const status = useContext(LiveStatus).value;
  const isUnattended = run.route === 'queued' || run.dueAt !== null;
  const isPaused = isUnattended && status?.agents.some(({ name, paused }) => name === run.agent && paused);
  const isAsking = run.state === 'waiting' && events.at(-1)?.type === 'asked';
  const held = run.state === 'queued' && (status?.halted ? say.heldByHalt : isPaused && say.heldByPause);
  if (!isAsking && !held) return null;
  return (
    <p class="callout" data-tone="warn">
      {held || <a href={to.section('approvals')}>{say.waitsForYou}</a>}
    </p>
  );
}

function Verdict({ timeline: { run } }: Of) {
  if (!run.outcome || (run.outcome === 'done' && run.output)) return null;
  return (
    <section class="callout" data-tone={TONES[run.outcome]}>
      <h2>
        {say.whyItEnded} <code>{run.reason}</code>
      </h2>
      <Passage text={run.detail ?? ''} />
    </section>
  );
}

const Given = ({ timeline: { task, data, system, tools, read } }: Of) => (
  <Panel title={say.task}>
    <Passage text={task} />
    {data && (
      <Fold summary={say.data}>
        <Passage text={data} isCode />
      </Fold>
    )}
    {system !== null && (
      <Fold summary={say.given}>
        <dl class="lines">
          <Figure label={say.tools}>{tools.join(', ') || NONE}</Figure>
          <Figure label={say.untrusted}>
            <Quoted text={read.untrusted.join(', ') || NONE} />
          </Figure>
          <Figure label={say.private}>
            <Quoted text={read.private.join(', ') || NONE} />
          </Figure>
        </dl>
        <Passage text={system} isCode />
      </Fold>
    )}
  </Panel>
);
