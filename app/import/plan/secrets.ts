/** Tells a secret from a setting, by its name and by its shape. Pure. */
import { snakeCase } from '../../../src/system/text.ts';

const WORDS = 'api[_-]?key|token|secret|passw(?:or)?d|passphrase|contrase[nñ]a';

const SECRET_NAME = new RegExp(
  `${WORDS}|credential|authorization|cookie|(^|_)(key|pass|pwd|pat|auth|dsn|clave)(_|$)`,
);
const PLAIN_NAME =
  /(^|_)(file|path|dirs?|env|tokens|model|provider|image|id|channel|users?|name|lang|locale|tz|timezone|region|version|mode|host|accept|type|agent)$/;

/** Numbers, a path, an address, a mail address, or a few words. */
const PLAIN_VALUE =
  /^([-\d.,: ]+|[~.]*\/[^:]*|https?:\/\/[^\s?@]*|[\w.+-]+@[\w-]+(\.[a-z]+)+|[a-z][a-z\d-]*(\.[a-z]+)+(:\d+)?|\p{L}{1,14}([ ,/_]+\p{L}{1,14})*)$/u;

/** The secret is the last group that matched. A digit is asked for where a manual's example would match too. */
const SHAPES = [
  /(-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=:,\\-]{40,10000}?-----END [A-Z ]*PRIVATE KEY-----)/g,
  /\b((?:sk-|gh[pousr]_|github_pat_|xox[abprs]-|AKIA|AIza|gsk_|hf_|ntn_)(?=[\w-]*\d)[\w-]{16,})/g,
  /\b(eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+)/g,
  /(?<!\d)(\d{6,12}:[\w-]{30,})/g,
  /:\/\/(?![^\s/:@]*:(?:pass(?:word)?|\*+)@)([^\s/:@$<{]*:[^\s/@$<{]+)@/gi,
  /\b(?:Bearer|Basic) ((?=[\w.~+/=-]*\d)[\w.~+/=-]{10,})/g,
  new RegExp(`[?&]\\w*(?:${WORDS}|key|appid|auth|sig)=(?!YOUR)([\\w.~%+/-]{8,}=*)`, 'gi'),
  new RegExp(
    `(?:${WORDS}|[_-]key)(?:["']?[ \\t]*[=:][ \\t]*["']|[=:] ?)((?=[\\w.~+-]*\\d)\\w[\\w.~+/-]{7,}=*)(?![\\w.~+/([-])`,
    'gi',
  ),
  /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks|hc-ping\.com)\/([\w/-]{20,})/g,
];

export const secretsIn = (text: string): string[] =>
  SHAPES.flatMap((shape) => [...text.matchAll(shape)].flatMap(([, secret]) => secret ?? []));

export const isSecretName = (name: string): boolean =>
  SECRET_NAME.test(snakeCase(name)) && !PLAIN_NAME.test(snakeCase(name));

/** In doubt it is one. But each value in `.env` is hidden wherever it stands, so a city's name must not go there. */
export function isSecret(name: string, value: string): boolean {
  if (/^(true|false|yes|no|on|off|\d?)$/i.test(value)) return false;
  if (isSecretName(name) || secretsIn(value).length > 0) return true;
  if (PLAIN_NAME.test(snakeCase(name)) || value.length < 8) return false;
  return !PLAIN_VALUE.test(value) || /^https?:.*\/(?=[\w-]*\d)[\w-]{20,}/.test(value);
}

/** The secrets of a parsed document that its keys give away. */
export function secretsUnder(value: unknown, name = '', depth = 32): [name: string, value: string][] {
  if (typeof value === 'string') {
    const isNamed =
      new RegExp(`(${WORDS}|^key|^[A-Z_]+_KEY)$`, 'i').test(name) && !/^(session|store|record)/i.test(name);
    return isNamed && !/\s|\$\{|^[A-Z_]+$/.test(value) ? [[snakeCase(name), value]] : [];
  }
  if (typeof value !== 'object' || value === null || depth === 0) return [];
  return Object.entries(value).flatMap(([key, part]) => secretsUnder(part, key, depth - 1));
}
