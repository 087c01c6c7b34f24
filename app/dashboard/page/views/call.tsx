/** One tool call: a line, which opens to its arguments and its result. */
import { useState } from 'preact/hooks';
import type { TracedCall } from '../../../../src/journal/trace.ts';
import { oneLine } from '../../../../src/system/text.ts';
import type { TimelineCall } from '../../../operations/timeline.ts';
import type { Source } from '../api.ts';
import { duration } from '../format.ts';
import { Button, useAction } from '../parts/action.tsx';
import { Badge, Dot } from '../parts/badge.tsx';
import { Fold } from '../parts/layout.tsx';
import { Passage, Quoted } from '../parts/text.tsx';
import { say } from '../words/say.ts';

interface CallProps {
  call: TimelineCall;
  whole: Source<TracedCall>;
}

export function Call({ call, whole }: CallProps) {
  const { tool, args, risk, ok, fault, result, latencyMs, attempts } = call;
  const gist = [args !== '{}' && oneLine(args, 160), result && `→ ${oneLine(result, 160)}`];
  const summary = (
    <>
      <Dot word={ok === null ? 'running' : ok ? 'done' : 'failed'} />
      <code>
        <Quoted text={oneLine(tool, 64)} />
      </code>
      {risk && risk !== 'green' && <Badge word={risk} />}
      {fault && <code data-tone="bad">{fault}</code>}
      <span class="gist">
        <Quoted text={gist.filter(Boolean).join(' ')} />
      </span>
      {attempts !== null && attempts > 1 && <small>{say.attempts(attempts)}</small>}
      {latencyMs !== null && <small>{duration(latencyMs)}</small>}
    </>
  );
  return (
    <div class="call">
      <Fold summary={summary} isOpen={ok === false}>
        <Contents call={call} whole={whole} />
      </Fold>
    </div>
  );
}

function Contents({ call, whole }: CallProps) {
  const { isBusy, act } = useAction();
  const [read, setRead] = useState<TracedCall>();
  // What was read while the call was open has no result.
  const isWhole = read?.ok === call.ok;
  const args = read ? textOf(read.args) : call.args;
  const result = isWhole ? read.result : call.result;
  return (
    <>
      <h3>{say.args}</h3>
      <Passage text={args} isCode />
      {result !== null && <h3>{say.result}</h3>}
      {result !== null && <Passage text={result} isCode />}
      {call.cut && !isWhole && (
        <Button label={say.wholeCall} isIdle={isBusy} onPress={() => act(whole.read, setRead)} />
      )}
    </>
  );
}

const textOf = (args: unknown): string =>
  typeof args === 'string' ? args : JSON.stringify(args, undefined, 2);
