import { useEffect, useState } from 'preact/hooks';
import type { Reply } from '../request.ts';
import { say } from '../words/say.ts';
import { Button, useAction } from './action.tsx';

/** A press that comes sooner after the buttons appear was meant for something else. */
const ARMING_MS = 600;

interface Choice {
  label: string;
  /** What is said once it has been made. */
  made: string;
  send(this: void): Promise<Reply<unknown>>;
}

/** A yes and a no, which stay in place once either is given or the question is gone. */
export function Decision({ yes, no, isGone }: { yes: Choice; no: Choice; isGone: boolean }) {
  const { isBusy, act } = useAction();
  const [isArmed, setArmed] = useState(false);
  const [made, setMade] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), ARMING_MS);
    return () => clearTimeout(timer);
  }, []);

  const isIdle = !isArmed || isBusy || isGone || made !== undefined;
  const make = (choice: Choice) => () => act(choice.send, () => setMade(choice.made));
  return (
    <div class="decision">
      <Button label={yes.label} look="main" isIdle={isIdle} onPress={make(yes)} />
      <Button label={no.label} isIdle={isIdle} onPress={make(no)} />
      <output>{made ?? (isGone && !isBusy && say.noLongerPending)}</output>
    </div>
  );
}
