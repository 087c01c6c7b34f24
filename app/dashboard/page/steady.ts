/** Live lists that do not move under a finger, a pointer or the keyboard. */
import type { RefObject } from 'preact';
import { useRef } from 'preact/hooks';
import { SECOND } from '../../../src/config/duration.ts';
import { onChange } from './live.ts';

/** How long a list stays as it is after a hand has moved over it. */
const HOLD_MS = 4 * SECOND;

let hand: { at: number; over: EventTarget | null } = { at: 0, over: null };
for (const type of ['pointermove', 'pointerdown', 'touchmove', 'wheel', 'keydown'])
  addEventListener(type, ({ timeStamp, target }) => (hand = { at: timeStamp, over: target }), {
    passive: true,
  });

let changedAt = Number.NEGATIVE_INFINITY;
onChange(({ timeStamp }) => (changedAt = timeStamp));

function isInUse(area: Element): boolean {
  // What the owner has just done, they expect to see.
  if (performance.now() - changedAt < HOLD_MS) return false;
  const isTouched = hand.over instanceof Node && area.contains(hand.over);
  const hasKeyboard = document.hasFocus() && area.querySelector(':focus-visible') !== null;
  return hasKeyboard || (isTouched && performance.now() - hand.at < HOLD_MS);
}

/**
 * The items in their order; but while the owner is busy in `area`, those that were there, in the order that they had.
 * Even then each is as fresh as can be.
 */
export function useSteady<Item>(
  items: Item[],
  keyOf: (item: Item) => string,
  area: RefObject<Element | null>,
): Item[] {
  const shownRef = useRef(items);
  shownRef.current =
    area.current && isInUse(area.current) ? refreshed(shownRef.current, items, keyOf) : items;
  return shownRef.current;
}

/** Things to decide. Each keeps its place once it has been shown, even when it is gone, and new ones go last. */
export function useKept<Item extends { id: string }>(items: Item[]): { item: Item; isGone: boolean }[] {
  const seen = useRef(new Map<string, Item>()).current;
  for (const item of items) seen.set(item.id, item);
  const present = new Set(items.map(({ id }) => id));
  return [...seen.values()].map((item) => ({ item, isGone: !present.has(item.id) }));
}

function refreshed<Item>(shown: Item[], items: Item[], keyOf: (item: Item) => string): Item[] {
  const fresh = new Map(items.map((item) => [keyOf(item), item]));
  return shown.map((item) => fresh.get(keyOf(item)) ?? item);
}
