/** How the owner does something: once for each press, with a question first if it cannot be undone, and word of how it went. */
import type { ComponentChildren } from 'preact';
import { useEffect, useId, useRef, useState } from 'preact/hooks';
import { SECOND } from '../../../../src/config/duration.ts';
import { readAgain } from '../live.ts';
import type { Reply } from '../request.ts';
import { say } from '../words/say.ts';
import { Quoted } from './text.tsx';

const GOOD_NEWS_MS = 5 * SECOND;

interface Notice {
  text: string;
  tone: 'good' | 'bad';
}

let show: (notice?: Notice) => void = () => {};

export const tell = (text: string): void => show({ text, tone: 'good' });

/** Bad news stays until it is dismissed, or the next action begins. */
export function Notices() {
  const [notice, setNotice] = useState<Notice>();
  useEffect(() => {
    show = setNotice;
  }, []);
  useEffect(() => {
    const timer = notice?.tone === 'good' ? setTimeout(() => setNotice(undefined), GOOD_NEWS_MS) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <div aria-live="polite">
      {notice && (
        <p class="notice" data-tone={notice.tone}>
          <Quoted text={notice.text} />
          <button type="button" onClick={() => setNotice(undefined)}>
            {say.close}
          </button>
        </p>
      )}
    </div>
  );
}

type Act = <Value>(send: () => Promise<Reply<Value>>, onDone?: (value: Value) => void) => void;

/** While one action is under way, `act` starts no other. */
export function useAction(): { isBusy: boolean; act: Act } {
  const [isBusy, setBusy] = useState(false);
  const act: Act = (send, onDone) => {
    if (isBusy) return;
    setBusy(true);
    show(undefined);
    void send().then((reply) => {
      setBusy(false);
      if (reply.ok) onDone?.(reply.value);
      else show({ text: reply.kind === 'unreachable' ? say.inDoubt : reply.message, tone: 'bad' });
      readAgain();
    });
  };
  return { isBusy, act };
}

interface ButtonProps {
  label: string;
  look?: 'main' | 'danger';
  /** It then does nothing, but keeps the keyboard's focus, which `disabled` would drop. */
  isIdle?: boolean;
  onPress(this: void): void;
}

export const Button = ({ label, look, isIdle = false, onPress }: ButtonProps) => (
  <button type="button" class={look} aria-disabled={isIdle} onClick={() => isIdle || onPress()}>
    {label}
  </button>
);

export function AskingButton({
  question,
  children,
  ...button
}: ButtonProps & { question: string; children?: ComponentChildren }) {
  // What was asked is what is done, though the button may come to mean something else meanwhile.
  const [asked, setAsked] = useState<QuestionProps>();
  return (
    <>
      <Button {...button} onPress={() => setAsked({ ...button, question, children })} />
      {asked && <Question {...asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}

type QuestionProps = ButtonProps & { question: string; children?: ComponentChildren };

function Question({
  question,
  children,
  label,
  look,
  onPress,
  onClose,
}: QuestionProps & { onClose(this: void): void }) {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useEffect(() => dialog.current?.showModal(), [dialog]);
  const close = (): void => dialog.current?.close();
  const agree = (): void => {
    close();
    onPress();
  };
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{question}</h2>
      <p>{children}</p>
      <div class="buttons">
        <Button label={say.back} onPress={close} />
        <Button label={label} look={look ?? 'main'} onPress={agree} />
      </div>
    </dialog>
  );
}
