/** What Hermes's cron library allows and ours does not, in a form that has the same due times. */

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];

interface Field {
  least: number;
  most: number;
  names?: string[];
}

/** From the seconds, which a line may lack, to the weekday. */
const FIELDS: Field[] = [
  { least: 0, most: 59 },
  { least: 0, most: 59 },
  { least: 0, most: 23 },
  { least: 1, most: 31 },
  { least: 1, most: 12, names: MONTHS },
  { least: 0, most: 7, names: WEEKDAYS },
];

export function inOurForm(fields: string[]): string {
  const mended = fields.map((text, index) => {
    const field = FIELDS[index + FIELDS.length - fields.length];
    return field ? text.replace(/[^,]+/g, (item) => itemOf(item, field)) : text;
  });
  return mended.join(' ');
}

function itemOf(item: string, { least, most, names = [] }: Field): string {
  // A step that is longer than its field, as in each 90 minutes, is never taken.
  if (Number(/^\*\/(\d+)$/.exec(item)?.[1]) > most + 1) return String(least);
  const [, ...ends] = /^(\w+)-(\w+)$/.exec(item.toLowerCase()) ?? [];
  const [from = 0, to = 0] = ends.map((end) =>
    names.includes(end) ? names.indexOf(end) + least : Number(end),
  );
  const span = (start: number, end: number): string => (start === end ? `${start}` : `${start}-${end}`);
  // A range that runs over the end, as `22-2` and `FRI-MON` do.
  if (from > to && from <= most) return `${span(from, most)},${span(least, to)}`;
  return names === WEEKDAYS ? item.replace(/^L(\d)$/i, '$1L') : item;
}
