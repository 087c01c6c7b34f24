/** Takes the secrets out of whatever is brought in, and puts them among those for `.env`. */
import type { Secrets } from '../../../src/config/secrets.ts';
import { MIN_SECRET_LENGTH, REDACTED } from '../../../src/security/redact.ts';
import type { Profile } from '../read/source.ts';
import { REFERENCE, type Variables, variableName } from '../read/variables.ts';
import type { Draft } from './draft.ts';
import type { Ledger } from './ledger.ts';
import { isSecret, isSecretName, secretsIn, secretsUnder } from './secrets.ts';

/** In the home's `.env` these would change what Arnés itself does. */
const RESERVED = /^(ARNES_|OTEL_|(HOME|USER|PATH|PWD|TZ|LANG|TMPDIR)$)/;

export type Piece = string | { secret: string };

interface Known {
  name: string;
  /** Where the source has it. By that it keeps its name when its value is changed on either side. */
  origin?: string;
}

/** As a line of `.env`, which has no escapes. Undefined if it cannot stand there. */
export function assignment(name: string, value: string): string | undefined {
  if (/[\0\r]/.test(value)) return undefined;
  if (/^[^\s"'#]+$/.test(value)) return `${name}=${value}`;
  const quote = ["'", '"'].find((one) => !value.includes(one));
  if (quote) return `${name}=${quote}${value}${quote}`;
  return /^["'\s]|\s#|\n|\s$/.test(value) ? undefined : `${name}=${value}`;
}

const reference = (name: string): string => `\${${name}}`;

/** `${NAME}` as a text that is not to be filled in. */
const escaped = (text: string): string => text.replace(/\$\{[A-Za-z_]\w*\}/g, '$$$&');

export class Vault {
  /** By value. */
  readonly #known = new Map<string, Known>();
  readonly #home: Pick<Secrets, 'get'>;
  readonly #draft: Draft;
  readonly #ledger: Ledger;

  constructor(home: Pick<Secrets, 'get'>, draft: Draft, ledger: Ledger) {
    this.#home = home;
    this.#draft = draft;
    this.#ledger = ledger;
  }

  /** Its secrets are from now on recognised wherever they stand. */
  learn({ folder, variables, documents, telegram }: Profile): void {
    for (const [name, value] of variables.own)
      if (isSecret(name, value)) this.#learn(value, { name, origin: `${folder} ${name}` });
    if (telegram.token) this.#learn(telegram.token, { name: 'TELEGRAM_BOT_TOKEN' });
    for (const [name, value] of secretsUnder(documents)) this.#learn(value, { name: variableName(name) });
  }

  /** A program's secret stands after an option or a name, as in `--token X` and `TOKEN=X`. */
  learnArguments(argv: readonly string[]): void {
    for (const [index, word] of argv.entries()) {
      const [, option] = /^--?([\w-]+)$/.exec(argv[index - 1] ?? '') ?? [];
      const [, name = option, value = word] = /^-*([\w-]+)=(.*)$/s.exec(word) ?? [];
      if (name && isSecretName(name) && !/^[-/~.]|\$\{/.test(value))
        this.#learn(value, { name: variableName(name) });
    }
  }

  isInHome(name: string): boolean {
    return this.#home.get(name) !== undefined;
  }

  /** In the home's `.env`, or on its way there. */
  has(name: string): boolean {
    return this.isInHome(name) || this.#draft.secrets.has(name);
  }

  /** The name under which it will be in `.env`. */
  keep(value: string, wanted: string, origin?: string): string {
    const known = this.#known.get(value);
    const from = known?.origin === undefined ? { name: wanted, origin } : known;
    this.#learn(value, from);
    const name = this.#nameFor(value, from);
    if (!this.has(name)) this.#draft.secrets.set(name, value);
    return name;
  }

  /** `${NAME}`, for a value that is a secret as a whole. */
  refer(value: string, wanted: string, origin?: string): string {
    return reference(this.keep(value, wanted, origin));
  }

  holdsSecret(text: string): boolean {
    return this.#within(text).length > 0;
  }

  /** `owner` goes into the name of a secret that has none. */
  split(text: string, owner: string): Piece[] {
    const cut = (piece: Piece, value: string): Piece[] => {
      if (typeof piece !== 'string' || !piece.includes(value)) return [piece];
      const known = this.#known.get(value)?.name;
      const secret = this.keep(value, known ?? variableName(owner, 'SECRET'));
      return piece.split(value).flatMap((part, index) => (index === 0 ? [part] : [{ secret }, part]));
    };
    return this.#within(text).reduce<Piece[]>(
      (pieces, value) => pieces.flatMap((one) => cut(one, value)),
      [text],
    );
  }

  /** Prose, with each secret's name in its place. */
  hide(text: string, owner: string): string {
    return this.split(text, owner)
      .map((piece) => (typeof piece === 'string' ? piece : reference(piece.secret)))
      .join('');
  }

  /** For what is only shown: nothing is kept. */
  redact(text: string): string {
    return this.#within(text).reduce((clean, value) => clean.replaceAll(value, REDACTED), text);
  }

  /** A text as a setting, in which Arnés fills the secrets back in. With a `name`, all of it may be one. */
  setting(text: string, owner: string, name?: string): string {
    const pieces = this.split(text, owner);
    if (name !== undefined && pieces.length === 1 && isSecret(name, text))
      return this.refer(text, variableName(owner, name), `${owner} ${name}`);
    return pieces
      .map((piece) => (typeof piece === 'string' ? escaped(piece) : reference(piece.secret)))
      .join('');
  }

  /** The same, for a text that may refer to the source's variables. All of those must be set, there or in the home. */
  expanded(text: string, variables: Variables, owner: string, name?: string): string {
    const parts = text.split(REFERENCE);
    if (parts.length === 1) return this.setting(text, owner, name);
    const filled = parts.map((part, index) => {
      if (index % 2 === 0) return this.setting(part, owner);
      const value = variables.get(part);
      if (value === undefined) return reference(part);
      const isKept = isSecret(part, value) || isSecret(name ?? '', value);
      return isKept ? this.refer(value, part) : escaped(value);
    });
    return filled.join('');
  }

  #learn(value: string, known: Known): void {
    if (value.length >= MIN_SECRET_LENGTH && !this.#known.has(value)) this.#known.set(value, known);
  }

  /** Longest first, as one may hold another. */
  #within(text: string): string[] {
    const shaped = secretsIn(text);
    const known = [...this.#known.keys()].filter((value) => text.includes(value));
    return [...new Set([...known, ...shaped])].toSorted((a, b) => b.length - a.length);
  }

  #nameFor(value: string, { name, origin }: Known): string {
    const valueOf = (one: string): string | undefined => this.#draft.secrets.get(one) ?? this.#home.get(one);
    const wanted = RESERVED.test(name) ? `IMPORTED_${name}` : name;
    let free = wanted;
    for (let number = 2; (valueOf(free) ?? value) !== value; number++) free = `${wanted}_${number}`;
    const before = origin === undefined ? undefined : this.#ledger.known('secret', origin);
    const hasChanged =
      before !== undefined && valueOf(free) === undefined && !this.#draft.secrets.has(before);
    if (hasChanged) return before;
    if (origin !== undefined && before === undefined) this.#ledger.rename('secret', origin, free);
    return free;
  }
}
