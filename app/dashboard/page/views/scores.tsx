/** What a judge and the owner made of a run. */
import { useState } from 'preact/hooks';
import type { Timeline } from '../../../operations/timeline.ts';
import { actions } from '../api.ts';
import { tell, useAction } from '../parts/action.tsx';
import { Panel, When } from '../parts/layout.tsx';
import { Quoted } from '../parts/text.tsx';
import { say } from '../words/say.ts';

const SCORES = [1, 2, 3, 4, 5];

export const Scores = ({ timeline: { run, scores } }: { timeline: Timeline }) => (
  <Panel title={say.scores}>
    <Rating runId={run.runId} />
    <ul class="rows">
      {scores.map(({ by, score, why, at }) => (
        <li key={`${by} ${at}`}>
          <p>
            <b>{score}/5</b> {why && <Quoted text={why} />}
          </p>
          <small>
            {say.scoredBy[by]} · <When at={at} />
          </small>
        </li>
      ))}
    </ul>
  </Panel>
);

function Rating({ runId }: { runId: string }) {
  const { isBusy, act } = useAction();
  const [score, setScore] = useState<number>();
  const [why, setWhy] = useState('');
  const submit = (event: Event): void => {
    event.preventDefault();
    if (score === undefined) return;
    act(
      () => actions.rate(runId, { score, why: why.trim() || undefined }),
      () => tell(say.rated),
    );
  };
  return (
    <form onSubmit={submit}>
      <fieldset class="choices" aria-label={say.yourScore}>
        {SCORES.map((one) => (
          <label key={one}>
            <input
              type="radio"
              name="score"
              required
              checked={score === one}
              onChange={() => setScore(one)}
            />
            {one}
          </label>
        ))}
      </fieldset>
      <input
        aria-label={say.ratingWhy}
        placeholder={say.ratingWhy}
        value={why}
        onInput={({ currentTarget }) => setWhy(currentTarget.value)}
      />
      <button type="submit" aria-disabled={isBusy}>
        {say.rate}
      </button>
    </form>
  );
}
