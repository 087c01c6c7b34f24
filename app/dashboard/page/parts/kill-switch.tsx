import { useContext } from 'preact/hooks';
import { actions } from '../api.ts';
import { LiveStatus } from '../live.ts';
import { say } from '../words/say.ts';
import { AskingButton, tell, useAction } from './action.tsx';

export function KillSwitch() {
  const { haltedBy, diskFull } = useContext(LiveStatus).value ?? {};
  const halted = haltedBy === 'owner';
  const { isBusy, act } = useAction();
  const { label, question, effect } = halted ? say.unhalt : say.halt;
  return (
    <div class="kill-switch">
      <output title={diskFull ?? undefined}>{halted ? say.halted : diskFull && say.diskFull}</output>
      <AskingButton
        label={label}
        look={halted ? undefined : 'danger'}
        question={question}
        isIdle={isBusy}
        onPress={() => (halted ? act(actions.unhalt) : act(actions.halt, () => tell(say.haltTaken)))}
      >
        {effect}
      </AskingButton>
    </div>
  );
}
