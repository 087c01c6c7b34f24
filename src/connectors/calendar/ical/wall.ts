/** A wall as iCalendar writes it. */

/** What is wrong with one event, in words that follow its title. */
export class Unreadable extends Error {}

/** `20270510` or `20270510T090000`, also with dashes and colons. Undefined if there is no such day or time. */
export function parseWall(text: string): number | undefined {
  const [, year, month, day, hour = '00', minute = '00', second = '00'] =
    /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d))?)?$/i.exec(text) ?? [];
  const written = `${year}-${month}-${day}T${hour}:${minute}:${second}.000Z`;
  const wall = Date.parse(written);
  return Number.isNaN(wall) || new Date(wall).toISOString() !== written ? undefined : wall;
}

export const wallText = (wall: number, isDate = false): string =>
  new Date(wall)
    .toISOString()
    .replace(/[-:]/g, '')
    .slice(0, isDate ? 8 : 15);
