/** Where the arguments of a call that reaches outside send it, if its tool does not say. */
import { isRecord, snakeCase } from '../system/text.ts';
import type { Outlet } from '../tools/caller.ts';
import { destinationsIn, urlsWithin } from './places.ts';

/** These match an argument's name in snake case, in English or Spanish. */
const ADDRESSEE =
  /^(to|para|send_to|forward_to)$|(^|_)(b?cc|cco|recipient|destinatario|destination|destino|target|url|uri|link|enlace|host|hostname|domain|endpoint|address|e?mail|correo|attendee|guest|invitado)(e?s)?$/;
const MESSAGE =
  /^(body|text|html|subject|content|message|title|summary|description|comment|cuerpo|texto|asunto|contenido|mensaje|titulo|resumen)$/;

type Part = 'addressee' | 'message' | 'other';

function partOf(key: string, within: Part): Part {
  const name = snakeCase(key);
  if (ADDRESSEE.test(name)) return 'addressee';
  if (within === 'addressee' && /(^|_)(name|nombre)$/.test(name)) return 'other';
  return MESSAGE.test(name) ? 'message' : within;
}

function textsByPart(value: unknown, part: Part): [Part, string][] {
  if (typeof value === 'string' || typeof value === 'number') return [[part, String(value)]];
  if (Array.isArray(value)) return value.flatMap((item) => textsByPart(item, part));
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, item]) => [
    ['other', key],
    ...textsByPart(item, partOf(key, part)),
  ]);
}

/** Each word counts, whether or not it can be read as a place, except for the name in `Ana <ana@example.com>`. A date is none. */
function addresseesIn(text: string): string[] {
  if (/^[a-z]+:\/\/\S+$/i.test(text)) return [text];
  if (/^\d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?$/.test(text)) return [];
  const words = text.replace(/(?:"[^"]{0,200}"|[^,;<>]{0,200})\s?<([^<>]{1,320})>/g, ' $1 ').split(/[\s,;]+/);
  return words.filter(Boolean).map((word) => word.replace(/^mailto:/i, ''));
}

/**
 * A message may speak of hosts and people without going to them, and a named host in it does not say where it goes. Its
 * URLs do count, since whatever shows it may fetch them. Undefined if the arguments do not tell.
 */
export function outletOfArguments(
  args: unknown,
): Required<Pick<Outlet, 'destinations' | 'links'>> | undefined {
  const texts = textsByPart(args, 'other');
  const of = (wanted: Part): string[] => texts.flatMap(([part, text]) => (part === wanted ? text : []));
  const told = [
    ...of('addressee').flatMap(addresseesIn),
    ...destinationsIn([...of('addressee'), ...of('other')]),
  ];
  if (told.length === 0) return undefined;
  return {
    destinations: [...new Set(told)],
    links: urlsWithin(of('message')),
  };
}
