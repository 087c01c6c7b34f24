/** Finds strings in a long text, without reading it through for each. */

/** A gram that the text repeats more often than this says too little of where a string stands. */
const LONGEST_CHAIN = 32;

export class GramIndex {
  readonly #text: string;
  readonly #gram: number;
  /** What a letter has been multiplied by when it leaves the gram. */
  readonly #leaving: number;
  /** For each hash of a gram the last place where one stands, and for each place the one before. Places count from 1. */
  readonly #last: Int32Array;
  readonly #before: Int32Array;
  /** How many places each hash has, counted to just past the longest chain. */
  readonly #counts: Uint8Array;

  constructor(text: string, gram: number) {
    this.#text = text;
    this.#gram = gram;
    this.#leaving = Number(BigInt.asIntN(32, 31n ** BigInt(gram)));
    this.#last = new Int32Array(text.length + 1);
    this.#before = new Int32Array(text.length + 1);
    this.#counts = new Uint8Array(text.length + 1);
    for (let at = 0, hash = 0; at + gram <= text.length; at++) {
      hash = this.#hashAt(text, at, hash);
      const slot = this.#slotOf(hash);
      this.#before[at + 1] = this.#last[slot] ?? 0;
      this.#last[slot] = at + 1;
      this.#counts[slot] = Math.min(LONGEST_CHAIN, this.#counts[slot] ?? 0) + 1;
    }
  }

  /** The first rare gram of the string decides. A log's lines begin alike, so that may not be its first. */
  has(wanted: string): boolean {
    for (let at = 0, hash = 0; at + this.#gram <= wanted.length; at++) {
      hash = this.#hashAt(wanted, at, hash);
      const slot = this.#slotOf(hash);
      if ((this.#counts[slot] ?? 0) > LONGEST_CHAIN) continue;
      for (let place = this.#last[slot] ?? 0; place > at; place = this.#before[place] ?? 0)
        if (this.#text.startsWith(wanted, place - 1 - at)) return true;
      return false;
    }
    return this.#text.includes(wanted);
  }

  /** It is rolled on from the hash of the gram one place earlier. */
  #hashAt(text: string, at: number, earlier: number): number {
    if (at > 0) {
      const leaves = Math.imul(text.charCodeAt(at - 1), this.#leaving);
      return (Math.imul(earlier, 31) - leaves + text.charCodeAt(at + this.#gram - 1)) | 0;
    }
    let hash = 0;
    for (let one = 0; one < this.#gram; one++) hash = (Math.imul(hash, 31) + text.charCodeAt(one)) | 0;
    return hash;
  }

  /** Without its sign the hash stays a small integer, whose remainder is quick to find. */
  #slotOf(hash: number): number {
    return (hash & 0x7fff_ffff) % this.#last.length;
  }
}
