const [SPACE, COMMA, ZERO] = [32, 44, 48];

/** Reads a line from left to right. It makes no arrays and few strings, so it is several times faster than `split`. */
export class Words {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  get isAtEnd(): boolean {
    return this.#at >= this.#text.length;
  }

  get isAfterComma(): boolean {
    return !this.isAtEnd && this.#text.charCodeAt(this.#at - 1) === COMMA;
  }

  upTo(separator: string): string {
    const [from, found] = [this.#at, this.#text.indexOf(separator, this.#at)];
    const end = found < 0 ? this.#text.length : found;
    this.#at = end + 1;
    return this.#text.slice(from, end);
  }

  /** It ends at a space or a comma. */
  number(): number {
    const text = this.#text;
    const from = this.#at;
    let end = from;
    let whole = 0;
    for (; end < text.length; end++) {
      const code = text.charCodeAt(end);
      if (code === SPACE || code === COMMA) break;
      whole = code >= ZERO && code < ZERO + 10 ? whole * 10 + (code - ZERO) : Number.NaN;
    }
    this.#at = end + 1;
    return Number.isSafeInteger(whole) ? whole : Number(text.slice(from, end));
  }
}
