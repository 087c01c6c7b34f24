/** What a text may be hiding: the same words, escaped or encoded. */

/** An encoding inside another is undone, and no deeper. */
const DEPTH = 2;

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ' };

const character = (code: number): string => (code <= 0x10_ffff ? String.fromCodePoint(code) : ' ');
const fromHex = (digits: string): string => Buffer.from(digits.replace(/[^\da-f]/gi, ''), 'hex').toString();

/** Undoes the escapes of JSON, URLs, HTML and quoted-printable mail. */
export const unescaped = (text: string): string =>
  text
    .replace(
      /\\(?:u\{([\da-f]{1,6})\}|u([\da-f]{4})|x([\da-f]{2})|[nrt])/gi,
      (_, ...[long, short, byte]: (string | undefined)[]) =>
        character(Number.parseInt(long ?? short ?? byte ?? '20', 16)),
    )
    .replace(/(?:%[\da-f]{2})+/gi, fromHex)
    .replace(/(?:=[\dA-F]{2}){2,}/g, fromHex)
    .replace(/&#(x[\da-f]{1,6}|\d{1,7});/gi, (_, code: string) => character(Number(`0${code}`)))
    .replace(/&([a-z])(?:acute|grave|tilde|uml|circ|cedil);/gi, '$1')
    .replace(/&([a-z]{2,4});/g, (whole, name: string) => ENTITIES[name] ?? whole);

/** Decoding what is not encoded gives noise, and only the stretches that read as text are kept. */
const legible = (bytes: Buffer): string =>
  (bytes.toString().match(/[^\p{C}\ufffd]{6}(?:[^\p{C}\ufffd]|\s)*/gu) ?? []).join(' ');

/** An encoded stretch may be wrapped or spaced out, and may begin anywhere in a run of such characters. */
function runsOf(text: string, run: RegExp, alignments: number, decode: (run: string) => Buffer): string {
  const runs = [text, text.replace(/\s+/g, '')].flatMap((one) => one.match(run) ?? []);
  return [...new Set(runs)]
    .flatMap((one) => Array.from({ length: alignments }, (_, skip) => legible(decode(one.slice(skip)))))
    .filter(Boolean)
    .join(' ');
}

function fromBase32(run: string): Buffer {
  const bits = run
    .toUpperCase()
    .replace(/./g, (digit) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(digit).toString(2).padStart(5, '0'));
  return Buffer.from((bits.match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2)));
}

const DECODERS: ((text: string) => string)[] = [
  unescaped,
  (text) => runsOf(text, /[\w+/-]{8,}/g, 4, (run) => Buffer.from(run, 'base64')),
  (text) => runsOf(text.replace(/0x|[:,-]/g, ''), /[\da-f]{12,}/gi, 2, (run) => Buffer.from(run, 'hex')),
  (text) => runsOf(text, /[A-Z2-7]{16,}/g, 8, fromBase32),
  // Unicode's tag characters mirror ASCII, and no screen shows them.
  (text) =>
    (text.match(/[\u{e0020}-\u{e007e}]/gu) ?? [])
      .map((tag) => character((tag.codePointAt(0) ?? 0) - 0xe_0000))
      .join(''),
  (text) =>
    text
      .replace(/\s*[[(]?\b(?:at|arroba)\b[\])]?\s*/gi, '@')
      .replace(/\s*[[(]?\b(?:dot|punto)\b[\])]?\s*/gi, '.'),
];

/** These change every text, so they are tried only on the text itself. */
const CIPHERS: ((text: string) => string)[] = [
  (text) => Array.from(text).toReversed().join(''),
  (text) =>
    text.replace(/[a-z]/gi, (letter) =>
      character(letter.charCodeAt(0) + (letter.toLowerCase() < 'n' ? 13 : -13)),
    ),
];

/** The text itself comes first. */
export function decodingsOf(text: string): string[] {
  const found = new Set([text]);
  for (let depth = 0, fresh = [text]; depth < DEPTH; depth++) {
    fresh = [...new Set(fresh.flatMap((one) => DECODERS.map((decode) => decode(one))))].filter(
      (one) => one !== '' && !found.has(one),
    );
    for (const one of fresh) found.add(one);
  }
  return [...found, ...CIPHERS.map((decipher) => decipher(text))];
}
