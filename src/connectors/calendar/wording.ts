/** An occurrence on one line. */
import { sha256 } from '../../system/digest.ts';
import { oneLine } from '../../system/text.ts';
import type { Zone } from '../wall-clock.ts';
import type { Agenda } from './agenda.ts';
import type { Component } from './ical/component.ts';
import type { Event, Occurrence } from './ical/event.ts';
import { guestsOf, isInvitation, type Own, organisersOf, ownAnswer, type Person } from './ical/people.ts';
import { whenText } from './moments.ts';

export const BRIEF = { guests: 8, notes: 200 };
export const FULL = { guests: 100, notes: 20_000 };

const MAX_DISCLOSED = 1000;

export const titleOf = (component: Component): string =>
  oneLine(component.text('SUMMARY'), 500) || '(no title)';

export const isTransparent = (component: Component): boolean =>
  component.word('TRANSP') === 'TRANSPARENT' ||
  (!component.first('TRANSP') && component.word('X-MICROSOFT-CDO-BUSYSTATUS') === 'FREE');

export const ruleText = ({ master }: Event): string =>
  oneLine(master?.text('RRULE') || 'on listed dates', 300);

const answerText = (answer: string): string =>
  answer === 'NEEDS-ACTION' ? 'not answered' : answer.toLowerCase();

const personText = ({ name, label }: Person): string =>
  name && !label.toLowerCase().includes(name.toLowerCase()) ? `${name} <${label}>` : label;

export function describe(
  occurrence: Occurrence & { event: Event; calendar?: string },
  { zone, own }: { zone: Zone; own: Own },
  most = BRIEF,
): string {
  const { component, event, key, calendar } = occurrence;
  const guests = guestsOf(component).filter(({ address }) => !own.has(address));
  const shown = guests
    .slice(0, most.guests)
    .map((guest) => `${personText(guest)} (${answerText(guest.answer)})`);
  const answer = ownAnswer(component, own);
  const isGuest = isInvitation(component, own);
  const details = {
    calendar,
    place: oneLine(component.text('LOCATION'), 1000),
    repeats: key && ruleText(event),
    organiser: isGuest && organisersOf(component).map(personText).join(', '),
    'your answer': answer && (isGuest || answer === 'DECLINED') && answerText(answer),
    guests:
      shown.join(', ') + (guests.length > shown.length ? ` and ${guests.length - shown.length} more` : ''),
    status: component.word('STATUS') === 'TENTATIVE' && 'tentative',
    'shown as': isTransparent(component) && 'free',
    link: oneLine(
      component.text('X-GOOGLE-CONFERENCE') || component.text('CONFERENCE') || component.text('URL'),
      500,
    ),
    notes: oneLine(component.text('DESCRIPTION'), most.notes),
  };
  const told = Object.entries(details).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  return [whenText(occurrence, zone), titleOf(component), ...told].join(' | ');
}

/** What a new guest gets to read. An approval is bound to this text, so it stands for what it leaves out too. */
export function disclosedBy(parts: Component[]): Record<string, string> {
  const texts = parts.flatMap((part) => [part.text('LOCATION'), part.text('DESCRIPTION')]);
  const whole = [...new Set(texts)].filter(Boolean).join(' | ');
  const rest = whole.length > MAX_DISCLOSED ? ` (${sha256(whole).slice(0, 12)})` : '';
  return whole === '' ? {} : { 'new guests can read': oneLine(whole, MAX_DISCLOSED) + rest };
}

export const warningsOf = ({ flaws }: Agenda): string[] =>
  flaws.length === 0 ? [] : ['This may be incomplete; tell the owner:', ...flaws.map((flaw) => `- ${flaw}`)];
