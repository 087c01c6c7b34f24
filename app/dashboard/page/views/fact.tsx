/** One fact of memory, and the form that adds or edits one. */
import { useEffect, useRef, useState } from 'preact/hooks';
import { shortId } from '../../../../src/system/text.ts';
import type { Kept, Listed } from '../../../operations/memory.ts';
import { to } from '../address.ts';
import { actions } from '../api.ts';
import { date } from '../format.ts';
import { AskingButton, Button, tell, useAction } from '../parts/action.tsx';
import { Exact } from '../parts/text.tsx';
import { say } from '../words/say.ts';

export function Fact({ fact }: { fact: Listed }) {
  const { isBusy, act } = useAction();
  const [isEditing, setEditing] = useState(false);
  const row = useRef<HTMLLIElement>(null);
  const stopEditing = (): void => {
    setEditing(false);
    row.current?.querySelector('button')?.focus();
  };
  return (
    <li class="fact" ref={row}>
      <div>
        <p>
          <Exact text={fact.text} />
        </p>
        <Origin entry={fact} />
      </div>
      <div class="buttons">
        <Button label={isEditing ? say.back : say.edit} onPress={() => setEditing(!isEditing)} />
        <AskingButton
          label={say.forget}
          look="danger"
          question={say.forgetIt}
          isIdle={isBusy}
          onPress={() => act(() => actions.forget(fact.id))}
        >
          <Exact text={fact.text} />
        </AskingButton>
      </div>
      {isEditing && <FactForm fact={fact} onDone={stopEditing} />}
    </li>
  );
}

export function Origin({ entry: { origin, createdAt, expiresAt } }: { entry: Listed }) {
  const { by, how, agent, thread, runId, untrusted = [] } = origin;
  const parts = [
    `${say.how[how]} ${date(createdAt)}`,
    say.wordsOf[by],
    agent,
    thread && say.inThread(thread),
    untrusted.length > 0 && say.afterReading(untrusted.join(', ')),
    expiresAt === null ? say.neverExpires : say.expires(date(expiresAt)),
  ];
  return (
    <small>
      <Exact text={parts.filter(Boolean).join(' · ')} />
      {runId && ' · '}
      {runId && <a href={to.run(runId)}>{say.runNamed(shortId(runId))}</a>}
    </small>
  );
}

export function FactForm({ fact, onDone }: { fact?: Listed; onDone?: () => void }) {
  const { isBusy, act } = useAction();
  const [text, setText] = useState(fact?.text ?? '');
  const [expires, setExpires] = useState('');
  const field = useRef<HTMLInputElement>(null);
  const isEdit = fact !== undefined;
  useEffect(() => {
    if (isEdit) field.current?.focus();
  }, [isEdit]);

  const done = ({ replaced }: Kept): void => {
    tell([say.remembered, ...replaced.map((old) => say.replaces(old.text))].join(' '));
    setText('');
    onDone?.();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    // A text that is sent again would become the owner's own words, and lose its origin.
    const draft = { text: text === fact?.text ? undefined : text, expires: expires || undefined };
    if (draft.text === undefined && draft.expires === undefined) onDone?.();
    else act(() => (fact ? actions.editFact(fact.id, draft) : actions.addFact(draft)), done);
  };
  return (
    <form onSubmit={submit}>
      <input
        ref={field}
        required
        aria-label={isEdit ? say.factText : say.newFact}
        placeholder={say.newFact}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <select
        aria-label={say.expiry}
        value={expires}
        onChange={({ currentTarget }) => setExpires(currentTarget.value)}
      >
        <option value="">{isEdit ? say.sameExpiry : say.usualExpiry}</option>
        {Object.entries(say.lives).map(([life, label]) => (
          <option key={life} value={life}>
            {label}
          </option>
        ))}
      </select>
      <button type="submit" class="main" aria-disabled={isBusy}>
        {isEdit ? say.save : say.add}
      </button>
    </form>
  );
}
