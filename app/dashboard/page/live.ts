/** Keeps the page up to date by asking again, as seldom as will do. */
import { createContext } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { SECOND } from '../../../src/config/duration.ts';
import type { Status } from '../../operations/status.ts';
import type { Source } from './api.ts';
import { type Failure, now } from './request.ts';

export const PACE = { quick: 2 * SECOND, easy: 5 * SECOND, calm: 15 * SECOND, slow: 60 * SECOND };

/** A wait is at least so many times the quicker of the last two answers. That spares a slow hub, and one hiccup stalls nothing. */
const REST_RATIO = 10;

export interface Live<Value> {
  /** The last that was read, and when. It stays through a failure. */
  value?: Value;
  readAt?: number;
  failure?: Failure;
}

/** Every view needs it, so it is read once for all. */
export const LiveStatus = createContext<Live<Status>>({});

const changes = new EventTarget();

/** The owner has changed something, so all that is shown is read again. */
export const readAgain = (): void => void changes.dispatchEvent(new Event('change'));

export const onChange = (listener: (event: Event) => void): void =>
  changes.addEventListener('change', listener);

/** Nothing is asked while the tab is hidden. */
export function useLive<Value>(
  source: Source<Value>,
  pace: number | ((value: Value) => number),
): Live<Value> {
  const [live, setLive] = useState<Live<Value>>({});
  const givenRef = useRef({ source, pace });
  givenRef.current = { source, pace };

  useEffect(() => {
    let timer: number | undefined;
    let [latest, lastTookMs] = [0, 0];
    const drop = (): number => {
      clearTimeout(timer);
      return ++latest;
    };
    const poll = async (): Promise<void> => {
      const [turn, began] = [drop(), performance.now()];
      if (document.hidden) return;
      const { source, pace } = givenRef.current;
      const reply = await source.read();
      if (turn !== latest) return;
      setLive((was) => (reply.ok ? { value: reply.value, readAt: now() } : { ...was, failure: reply }));
      const tookMs = performance.now() - began;
      const restMs = Math.min(PACE.slow, REST_RATIO * Math.min(tookMs, lastTookMs));
      lastTookMs = tookMs;
      const paceMs = (value: Value): number => (typeof pace === 'number' ? pace : pace(value));
      timer = window.setTimeout(start, reply.ok ? Math.max(restMs, paceMs(reply.value)) : PACE.easy);
    };
    const start = (): void => void poll();

    const left = new AbortController();
    changes.addEventListener('change', start, { signal: left.signal });
    document.addEventListener('visibilitychange', start, { signal: left.signal });
    start();
    return () => {
      left.abort();
      drop();
    };
  }, [source.path]);

  return live;
}
