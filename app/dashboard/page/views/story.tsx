/** A run's steps in order, with the harness's events between them and each researcher inside the call that started it. */
import { Fragment } from 'preact';
import { isRoutine } from '../../../../src/journal/routine.ts';
import type { TracedEvent } from '../../../../src/journal/trace.ts';
import { oneLine, shortId } from '../../../../src/system/text.ts';
import type { Timeline, TimelineStep } from '../../../operations/timeline.ts';
import { to } from '../address.ts';
import { sources } from '../api.ts';
import { duration, money, number, percent } from '../format.ts';
import { type Live, PACE, useLive } from '../live.ts';
import { Badge } from '../parts/badge.tsx';
import { Empty, Fold, Loaded } from '../parts/layout.tsx';
import { Passage, Quoted } from '../parts/text.tsx';
import { say } from '../words/say.ts';
import { Call } from './call.tsx';

/** The run's figures and its nested researchers already say what these would. */
const SAID_ELSEWHERE = ['admitted', 'started', 'ended', 'delegated', 'researched'];

const OF_A_PROGRAM = ['watch', 'before', 'command', 'gave', 'went_wrong'];

/** An ended run can still gain a score, or a result that comes late. */
const PACES = { queued: PACE.quick, running: PACE.quick, waiting: PACE.easy, ended: PACE.slow };

export const useTimeline = (runId: string): Live<Timeline> =>
  useLive(sources.timeline(runId), ({ run }) => PACES[run.state]);

export function Story({ timeline: { run, steps, events } }: { timeline: Timeline }) {
  const notable = events.filter(({ type }) => !SAID_ELSEWHERE.includes(type));
  const eventsAfter = (step: number) =>
    notable
      .filter((event) => event.step === step)
      .map((event, index) => <Happening key={index} event={event} />);
  if (steps.length + notable.length === 0) return <Empty>{say.noSteps}</Empty>;
  return (
    <ol class="story">
      {eventsAfter(0)}
      {steps.map((step, index) => (
        <Fragment key={index}>
          <Step runId={run.runId} step={step} place={index + 1} output={run.output} />
          {eventsAfter(index + 1)}
        </Fragment>
      ))}
    </ol>
  );
}

const Happening = ({ event: { type, detail } }: { event: TracedEvent }) => (
  <li class="event" data-tone={isRoutine({ type }) ? 'quiet' : 'warn'}>
    <b>{say.events[type] ?? type.replaceAll('_', ' ')}</b>{' '}
    <Passage text={detail} isCode={OF_A_PROGRAM.includes(type)} />
  </li>
);

interface StepProps {
  runId: string;
  step: TimelineStep;
  place: number;
  output: string | null;
}

function Step({ runId, step, place, output }: StepProps) {
  const { text, reason, calls } = step;
  const about = step.tokensEstimated ? '~' : '';
  const figures = [
    step.model,
    say.tokensInOut(about + number(step.tokensIn), about + number(step.tokensOut)),
    step.tokensCached > 0 && say.cached(percent(step.cacheShare)),
    money(step.costUsd),
    duration(step.latencyMs),
  ];
  const isAnswer = calls.length === 0 && output?.startsWith(text.trim());
  return (
    <li class="step">
      <span class="place">{place}</span>
      <div class="said">
        <p>
          {isAnswer ? (
            say.answered
          ) : step.reasonBy === 'harness' ? (
            <i>{say.noReason}</i>
          ) : (
            <Quoted text={reason} />
          )}
        </p>
        <small>{figures.filter(Boolean).join(' · ')}</small>
      </div>
      {!isAnswer && step.reasonBy === 'model' && text.trim() !== reason && (
        <Fold summary={say.wholeReply}>
          <Passage text={text} />
        </Fold>
      )}
      {calls.map((call, index) => (
        <Fragment key={index}>
          <Call call={call} whole={sources.call(runId, place, index + 1)} />
          {call.researchers.map((id) => (
            <Researcher key={id} runId={id} />
          ))}
        </Fragment>
      ))}
    </li>
  );
}

const Researcher = ({ runId }: { runId: string }) => (
  <div class="researcher">
    <Loaded live={useTimeline(runId)}>
      {(timeline) => (
        <Fold
          isOpen
          summary={
            <>
              <b>{say.researcher}</b>
              <span class="gist">
                <Quoted text={oneLine(timeline.task, 200)} />
              </span>
              <small>{money(timeline.run.costUsd)}</small>
              <Badge word={timeline.run.outcome ?? timeline.run.state} />
            </>
          }
        >
          <Story timeline={timeline} />
          <Passage text={timeline.run.output || (timeline.run.detail ?? '')} />
          <a class="id" href={to.run(runId)}>
            {shortId(runId)}
          </a>
        </Fold>
      )}
    </Loaded>
  </div>
);
