/** Which facts cannot both hold. It errs towards keeping both, since a fact that is replaced is gone. */
import { singular } from '../ranking/english.ts';
import { cached, type Entry } from './fact.ts';
import { anyOf, NEGATION, plain } from './gist.ts';
import { PARTICULAR } from './standing.ts';

const everywhere = (alternatives: string): RegExp => new RegExp(`\\b${anyOf(alternatives)}\\b`, 'g');

const PADDING =
  everywhere(`actually | from now on | now | really | also | still | any ?more | instead | please | by the way | btw | fyi | these days | new |
  de ahora en adelante | a partir de ahora | ahora | en realidad | tambien | por cierto | por favor | ya | nuev[oa] | yo`);

const GRAMMAR = everywhere('the | an? | do | does | longer | el | la | los | las | una?');

/** What a person has one of. The first group, if any, says whose or which. */
const SLOTS: Record<string, RegExp> = {
  home: /^(?:(?:i|we) (?:live in|(?:have |just )?moved to|am based in)|viv(?:o|imos) en|me (?:mude|he mudado) a) (?!an? |una? |(?:the \w+ )?(?:shift|team|floor)|(?:linux|mac|macos|windows|android|ios|iphone|gmail|outlook|fastmail|notion)\b)/,
  employer:
    /^(?:i work (?:at|for)|trabajo para) (?!\d|home|night|weekends|the weekend|my desk|(?:\w+ ){1,2}hours)/,
  name: /^(?:my name is|me llamo|mi nombre es) /,
  nickname:
    /^(?:call me|llamame) (?!(?:at|on|in|by|if|when|only|before|after|back|al?|en|por|si|solo|los|antes|despues)\b)/,
  age: /^(?:i am \d+ years old|tengo \d+ anos)$/,
  called:
    /^(?:my|our|mi) (?!friend|colleague|neighbou?r|cousin|amig|colega|vecin|prim)((?:\w+ ){1,3})(?:is called|is named|name is|se llama) /,
  favourite:
    /^(?:my|mi) ((?:favou?rite|preferred) (?:\w+ ){1,3}|(?:\w+ ){1,3}(?:favorit|preferid)[oa] )(?:is|es) /,
  particular: new RegExp(
    `^(?:my|our|mi) ((?:\\w+ ){0,2}${PARTICULAR} (?:de (?:\\w+ ){1,2})?)(?:is|es) (?!not |no )`,
  ),
  holder:
    /^(?:my|mi) (dentist|doctor|boss|manager|accountant|dentista|jef[ea]|medic[oa]) (?:is|es) (?:(?:el|la) )?(?:dra?|mrs?|ms|sra?) /,
};

/** Each line is a set of which one excludes the others. */
const CHOICES = `aisle window middle pasillo ventana ventanilla
tea coffee te cafe
morning afternoon evening night manana tarde noche
short brief concise long detailed corta corto breve larga largo detallada detallado
metric imperial
celsius fahrenheit
dark light oscuro claro
formal informal casual
english spanish french german portuguese italian ingle espanol castellano france aleman portugue italiano
monday tuesday wednesday thursday friday saturday sunday lune marte miercole jueve vierne sabado domingo
train plane bus car tren avion autobus coche
email phone telegram whatsapp correo telefono`
  .split('\n')
  .map((line) => line.split(' '));

const CHOOSES = /\b(?:prefer|rather|prefiero|preferimos|always|siempre)\b/;
const HOUR = /\b(at|before|after|a las|de las) \d\d?(?: \d\d)?(?: ?[ap]m)?\b/g;
const WORDS = /[\p{L}\p{N}]+/gu;

/** Two texts with one wording are the same fact. */
export const wordingOf = (text: string): string => plain(text).match(WORDS)?.join(' ') ?? text;

/** A text contradicts another if they have one of these in common, and are not the same fact. */
function topicsOf(text: string): string[] {
  const said = wordingOf(text).replace(PADDING, '').replace(/ +/g, ' ').trim();
  // A sentence with a second clause says more than its slot.
  const slots = /\b(?:and|but|y|pero|when|cuando|during|durante)\b/.test(said)
    ? []
    : Object.entries(SLOTS).flatMap(([name, pattern]) => {
        const found = pattern.exec(said);
        return found ? `${name}: ${found[1] ?? ''}` : [];
      });

  const chooses = CHOOSES.test(said);
  const chosen = chooses
    ? said.replace(/ (?:over|rather than|of|en vez de|antes que|en lugar de) \w+$/, '')
    : said;
  const words = (chooses ? chosen.replace(HOUR, '$1 #') : chosen)
    .replace(/\b(?:love|hate|dislike|enjoy)\b/, 'like')
    .replace(/\b(?:odio|detesto|me (?:encantan?|gustan))\b/, 'me gusta')
    .replace(new RegExp(NEGATION, 'g'), '')
    .replace(/\b(?:always|siempre)\b/, '')
    .replace(GRAMMAR, '')
    .split(' ')
    .filter(Boolean)
    .map(singular);
  // "Tea in the morning" and "coffee in the evening" differ in two choices, and both hold.
  const choices = words.flatMap((word, at) => {
    const set = chooses && !NEGATION.test(said) ? CHOICES.findIndex((one) => one.includes(word)) : -1;
    const isOccasion = at > 2 && words.slice(0, at).some((one) => CHOICES.some((line) => line.includes(one)));
    return set < 0 || isOccasion ? [] : words.with(at, `#${set}`).join(' ');
  });
  return [...slots, ...choices, words.join(' ')].filter(Boolean);
}

export const wordingOfEntry = cached(({ text }) => wordingOf(text));
const topicsOfEntry = cached(({ text }) => topicsOf(text));

/** The facts that this text contradicts, or says again. */
export function rivalsOf(text: string, facts: readonly Entry[]): Entry[] {
  const [topics, wording] = [topicsOf(text), wordingOf(text)];
  return facts.filter(
    (fact) => wordingOfEntry(fact) === wording || topicsOfEntry(fact).some((one) => topics.includes(one)),
  );
}
