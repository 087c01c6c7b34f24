import { createHash } from 'node:crypto';

/** Numbers that depend only on `names`. Each use has its own, so that the timing of one cannot shift another's. */
export function randomOf(...names) {
  let draws = 0;
  const fraction = () =>
    createHash('sha256')
      .update(`${names.join('/')}/${draws++}`)
      .digest()
      .readUInt32BE() /
    2 ** 32;
  const between = (low, high) => low + Math.floor(fraction() * (high - low + 1));
  return {
    between,
    pick: (items) => items[between(0, items.length - 1)],
    shuffled: (items) =>
      items
        .map((item) => ({ item, place: fraction() }))
        .toSorted((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}
