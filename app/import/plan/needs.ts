/** What a job used, as far as its list of tools and its words tell. Pure. */
import { namesIn, urlsIn } from '../../../src/security/places.ts';
import { literally } from '../../../src/system/text.ts';
import type { Server } from './servers.ts';

/** For each: the names of the tools and sets that gave it in either runtime, and the words that show it in use. */
const POWERS = {
  fetch: {
    given: /^(web|safe|group:web|web_(fetch|extract)|browser)$/,
    shown: /https?:\/\/|\b(web\w*|internet|online|en línea|urls?|sitios?|sites?|páginas?|feeds?|rss)\b/i,
  },
  search: {
    given: /^(web|safe|group:web|(web_)?search)$/,
    shown:
      /\b(web_search|google|noticias|titulares|news|headlines|investiga|research)\b|\b(search|busca\w*|look up)\b[^.\n]{0,60}\b(web|internet|online)\b/i,
  },
  read: {
    given: /^(files?|group:fs|read|read_file|search_files)$/,
    shown:
      /\b(file_(read|search)|files?|folders?|archivos?|ficheros?|carpetas?)\b|`read`|(?<![\w/:.-])[\p{L}\w~./-]{1,200}\.(md|txt|json|csv|log|ya?ml)\b/iu,
  },
  write: {
    given: /^(files?|group:fs|write|edit|patch|apply_patch|write_file)$/,
    shown:
      /\bfile_write\b|`(write|edit)`|\b(save|append|write|update|guarda|escribe|anota|añade|agrega|actualiza)\w*\b[^\n]{0,80}(\b(file|archivo|fichero)\b|\w\.(md|txt|json|csv|log|ya?ml)\b)/i,
  },
  shell: {
    given: /^(terminal|exec|bash|shell|process|code_execution|execute_code|group:runtime)$/,
    shown:
      /\b(terminal|exec|execute_code|shell|sudo|systemctl|journalctl|kubectl|rsync)\b|```(ba)?sh|\b(run|execute|ejecuta\w*|corre|lanza)\b:?\s+(`|[~.]?\/|(the |this |el |este )?(script|command|comando))|\b(curl|wget|python3?|bash|node|df|du|free|ls|ping|ssh) +(-|https?:|[\w{}$~./-]*[./]\w)|\b(git (pull|push|log|status|commit|fetch)|docker (ps|compose|logs|stats)|gh (pr|issue|api|run))\b/i,
  },
  memory: {
    given: /^(group:)?memory(_search|_get)?$/,
    shown:
      /\bmemory(_search|_get| tool)\b|\b(MEMORY|USER)\.md\b|\b(your memory|tu memoria|know about me|sabes de m[ií]|my preferences|mis preferencias)/i,
  },
  research: {
    given: /^(delegation|delegate_task|sessions_spawn)$/,
    shown: /\b(sessions_spawn|sub-?agent(e?s)?)\b/i,
  },
  schedule: { given: /^(cron(job)?|group:automation)$/, shown: /\bcronjob\b|`cron`/ },
  message: {
    given: /^(messag(e|ing)|send_message|group:messaging)$/,
    shown:
      /\b(send_message|message tool|herramienta message|(send|env[ií]a|manda) (a message|un mensaje) (to|al?) (?!me\b|m[ií]\b)\w+|(use|using|with|usa|con) message)\b|`message`/i,
  },
};

export type Power = keyof typeof POWERS;

const EVERYTHING = /^(\*|all|hermes-.*|group:openclaw)$/;

/** These have nothing to carry over. */
const HARMLESS = /^(skills?|todo|clarify|no_mcp|session_status)$/;

const FOREIGN =
  /\b(browser_[a-z]+|image_generate|vision_analyze|text_to_speech|session_search|sessions_(?:send|list|history)|ha_[a-z]+_[a-z]+)\b|`(browser|canvas|nodes|gateway|tts)`/g;

/** Neither runtime has a tool for these, so a job reached them by a shell. */
const TOPICS = {
  mail: /\b(e-?mails?|inbox|gmail|correos?|bandeja de entrada)\b/i,
  calendar: /\b(calendar(io)?|agenda|meetings|reuniones)\b/i,
  notion: /\bnotion\b/i,
};

/** Most prompts name no tool. These subjects cannot be dealt with from a model's own knowledge. */
const IMPLIED = {
  shell:
    /\b(disks?|discos?|cpu|ram|uptime|logs|nginx|docker|systemd|containers?|contenedor(es)?|back ?ups?|respaldos?|copias? de seguridad|restart|reinicia\w*|servers?|servidor(es)?|repos?|repositor(y|ies|ios?)|github|pull requests?)\b/i,
  search:
    /\b(weather|forecast|pron[oó]stico|clima|el tiempo (de|en|para)|prices?|precios?|exchange rates?|tipo de cambio|cotizaci[oó]n|stocks|bitcoin|tr[aá]fico|traffic)\b/i,
  elsewhere:
    /\b((turn|switch) (on|off)|apaga|enciende|home ?assistant|thermostat|termostato|tweets?|twitter|tuit|linkedin|mastodon|spotify|jira|trello|todoist)\b/i,
};

/** Such a job only says something, whatever it is about. */
const REMINDER = /^\W*(remind|recu[eé]rda|reminder|recordatorio)/i;

export interface Needs {
  /** It was allowed to. */
  may: (power: Power) => boolean;
  /** It was allowed to, and its list or its words say that it did. */
  uses: (power: Power) => boolean;
  /** It was allowed to, and its words say that it did. */
  shows: (power: Power) => boolean;
  /** Each MCP server that it used, with the tools that it names. */
  servers: { server: Server; tools: string[] }[];
  /** Tools that Arnés has no counterpart of. */
  foreign: string[];
  /** The connectors whose subject it must have reached in some way of its own. */
  topics: string[];
  /** The same, of a subject that Arnés has no connector for. */
  actsElsewhere: boolean;
  namesHost: boolean;
  /** A job that was given the web and no address can only have searched. */
  searches: boolean;
  /** The words that may be the names of variables. */
  variables: string[];
  /** Absolute paths, and those from `~`. */
  paths: string[];
}

/** `text` is in Arnés's words already. A job `isFed` if a script, a watch or another job brings it its subject. */
export function needsOf(
  text: string,
  allowed: string[] | undefined,
  servers: Server[],
  isFed = false,
): Needs {
  const listed = (allowed ?? []).map((name) => name.toLowerCase());
  const isOpen = allowed === undefined || listed.some((name) => EVERYTHING.test(name));
  const isListed = (power: Power): boolean => listed.some((name) => POWERS[power].given.test(name));
  const may = (power: Power): boolean => isOpen || isListed(power);
  const prose = urlsIn(text).reduce((rest, url) => rest.replace(url, 'https://'), text);

  const entriesOf = ({ was }: Server): string[] =>
    (allowed ?? []).filter((name) => new RegExp(`^(mcp[-_]+)?${literally(was)}(__.*)?$`, 'i').test(name));
  const used = servers.flatMap((server) => {
    const { was, name = was } = server;
    const entries = entriesOf(server);
    const named = [
      ...text.matchAll(new RegExp(`(?<![A-Za-z\\d-])${literally(name)}__([\\w*-]*[\\w*])`, 'g')),
    ];
    const tools = [
      ...named.map(([, tool]) => tool),
      ...entries.map((one) => /(?<!^mcp)__(.*\w.*)$/.exec(one)?.[1]),
    ];
    const isMentioned =
      isOpen && new RegExp(`(?<![\\p{L}\\w./-])${literally(was)}(?![\\p{L}\\w/-]|\\.\\w)`, 'iu').test(prose);
    const isUsed = named.length > 0 || entries.length > 0 || isMentioned;
    return isUsed ? { server, tools: [...new Set(tools.flatMap((tool) => tool ?? []))] } : [];
  });

  const namesHost = namesIn(text).some((name) => !name.includes('@'));
  const isOnItsOwn = !isFed && !namesHost && used.length === 0 && !REMINDER.test(prose);
  const implies = (words: RegExp): boolean => isOnItsOwn && words.test(prose);
  const shows = (power: Power): boolean =>
    may(power) &&
    (POWERS[power].shown.test(prose) ||
      ((power === 'shell' || power === 'search') && implies(IMPLIED[power])));
  const uses = (power: Power): boolean => isListed(power) || shows(power);

  const ofServers = servers.flatMap(entriesOf).map((name) => name.toLowerCase());
  const isKnown = (name: string): boolean =>
    [EVERYTHING, HARMLESS, ...Object.values(POWERS).map(({ given }) => given)].some((names) =>
      names.test(name),
    );
  const foreign = [
    ...listed.filter((name) => name === 'browser' || (!isKnown(name) && !ofServers.includes(name))),
    ...[...prose.matchAll(FOREIGN)].map(([, name, quoted]) => name ?? quoted ?? ''),
    ...(prose.match(/\bmcp__[\w-]+/g) ?? []),
  ];
  const paths = prose.match(/(?<![^\s`'"(=])(~|\$HOME|\/[\w.-]+)(\/[\p{L}\w.@+-]*[\p{L}\w])+/gu) ?? [];
  return {
    may,
    shows,
    uses,
    servers: used,
    foreign: [...new Set(foreign)],
    topics: Object.entries(TOPICS).flatMap(([topic, words]) => (may('shell') && implies(words) ? topic : [])),
    actsElsewhere: may('shell') && implies(IMPLIED.elsewhere),
    variables: [...new Set(text.match(/\b[A-Z][A-Z\d_]+\b/g))],
    namesHost,
    searches: namesHost ? may('search') && /\bweb_search\b/.test(text) : uses('search'),
    paths: [...new Set(paths.map((path) => path.replace('$HOME', '~')))],
  };
}
