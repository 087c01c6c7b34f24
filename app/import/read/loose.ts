import { isRecord } from '../../../src/system/text.ts';

const isEmpty = (value: unknown): boolean =>
  typeof value === 'object' && value !== null
    ? Object.values(value).every(isEmpty)
    : value === null || value === undefined || value === '' || value === false;

const asText = (value: unknown): string | undefined =>
  typeof value === 'string' || typeof value === 'number' ? String(value).trim() || undefined : undefined;

function asNumber(value: unknown): number | undefined {
  const number = Number(asText(value)?.replace(/^(\d+),(\d{1,2})$/, '$1.$2'));
  return Number.isFinite(number) ? number : undefined;
}

function asFlag(value: unknown): boolean | undefined {
  const word = typeof value === 'boolean' ? String(value) : asText(value)?.toLowerCase();
  if (word === undefined) return undefined;
  return /^(true|yes|on|1)$/.test(word) || (/^(false|no|off|0)$/.test(word) ? false : undefined);
}

function asList(value: unknown): string[] | undefined {
  const items: unknown[] | undefined = Array.isArray(value) ? value : asText(value)?.split(',');
  return items?.flatMap((item) => asText(item) ?? []);
}

/**
 * An object that another program wrote. A field is asked for by each name that it has had, and one of the wrong type
 * reads as absent. What was never understood is remembered, so that it can be reported.
 */
export class Loose {
  readonly data: Readonly<Record<string, unknown>>;
  readonly #understood = new Set<string>();
  readonly #parts = new Map<string, Loose>();

  constructor(data: unknown) {
    this.data = isRecord(data) ? data : {};
  }

  text(...keys: string[]): string | undefined {
    return this.as(asText, ...keys);
  }

  number(...keys: string[]): number | undefined {
    return this.as(asNumber, ...keys);
  }

  /** A number above zero. */
  amount(...keys: string[]): number | undefined {
    const number = this.number(...keys);
    return number !== undefined && number > 0 ? number : undefined;
  }

  flag(...keys: string[]): boolean | undefined {
    return this.as(asFlag, ...keys);
  }

  /** A list, or a text with commas. */
  list(...keys: string[]): string[] | undefined {
    return this.as(asList, ...keys);
  }

  /** A program's arguments, each exactly as it stands. */
  words(key: string): string[] | undefined {
    const isWord = (item: unknown): boolean => typeof item !== 'object';
    return this.as(
      (value) => (Array.isArray(value) && value.every(isWord) ? value.map(String) : undefined),
      key,
    );
  }

  /** Names with their values, such as an environment. */
  pairs(key: string): Record<string, string> {
    const part = this.part(key);
    const pairs = Object.entries(part.data).filter(([, value]) => typeof value !== 'object');
    part.skip(...pairs.map(([name]) => name));
    return Object.fromEntries(pairs.map(([name, value]) => [name, String(value)]));
  }

  /** The object down this path. It is empty if there is none. */
  part(key: string, ...rest: string[]): Loose {
    const part = this.#parts.get(key) ?? new Loose(this.#own(key));
    if (isRecord(this.#own(key))) this.#parts.set(key, part);
    const [next, ...further] = rest;
    return next === undefined ? part : part.part(next, ...further);
  }

  /** The objects in a list, or those in an object, each with its key. */
  members(key: string): [name: string, member: Loose][] {
    this.skip(key);
    const value = this.#own(key);
    const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
    return entries.flatMap(([name, member]) => (isRecord(member) ? [[name, new Loose(member)]] : []));
  }

  as<Value>(read: (value: unknown) => Value | undefined, ...keys: string[]): Value | undefined {
    const values = keys.map((key) => read(this.#own(key)));
    this.skip(...keys.filter((_, index) => values[index] !== undefined));
    return values.find((value) => value !== undefined);
  }

  /** For fields that have no bearing on what is carried over. */
  skip(...keys: string[]): void {
    for (const key of keys) this.#understood.add(key);
  }

  /** The paths of the fields that hold something and were not understood. */
  unread(): string[] {
    return Object.entries(this.data).flatMap(([key, value]) => {
      if (this.#understood.has(key) || isEmpty(value)) return [];
      const within = this.#parts.get(key)?.unread();
      return within?.map((path) => `${key}.${path}`) ?? key;
    });
  }

  #own(key: string): unknown {
    return Object.hasOwn(this.data, key) ? this.data[key] : undefined;
  }
}
