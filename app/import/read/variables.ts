import type { Environment } from '../../../src/config/home.ts';

export interface Key {
  name: string;
  /** Undefined if the source names the variable and does not have it. */
  value?: string;
}

/** `${NAME}`, and the `${env:NAME}` of some editors' settings. */
export const REFERENCE = /\$\{(?:env:)?([A-Za-z_]\w*)\}/g;

const ASSIGNMENT =
  /^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(.*))/gm;

/** A `.env` as dotenv libraries read it: a line that they cannot read is passed over. */
export const parseEnvFile = (text = ''): [name: string, value: string][] =>
  [...text.matchAll(ASSIGNMENT)].map(([, name = '', double, single, bare = '']) => [
    name,
    double?.replace(/\\(["\\n])/g, (_, letter: string) => (letter === 'n' ? '\n' : letter)) ??
      single ??
      bare.replace(/(^|\s)#.*/, '').trim(),
  ]);

/** The variables that a source sets, over the environment of this process. */
export class Variables {
  readonly own: ReadonlyMap<string, string>;
  readonly #env: Environment;

  constructor(own: Iterable<[string, string]>, env: Environment) {
    this.own = new Map([...own].filter(([, value]) => value !== ''));
    this.#env = env;
  }

  get(name: string): string | undefined {
    return this.own.get(name) ?? ((Object.hasOwn(this.#env, name) && this.#env[name]) || undefined);
  }

  /** Undefined if it refers to a variable that is not set. */
  expand(text: string | undefined): string | undefined {
    if (text === undefined || this.missingIn(text).length > 0) return undefined;
    return text.replace(REFERENCE, (_, name: string) => this.get(name) ?? '');
  }

  missingIn(text: string): string[] {
    return [...text.matchAll(REFERENCE)].flatMap(([, name = '']) => (this.get(name) ? [] : name));
  }

  /** The first of these that is set, or else the first. */
  key(...names: string[]): Key | undefined {
    const name = names.find((one) => this.get(one)) ?? names[0];
    return name === undefined ? undefined : { name, value: this.get(name) };
  }

  /** A setting that holds a key itself, a reference to one, or the bare name of its variable. */
  keyIn(text: string | undefined, name: string): Key | undefined {
    if (text === undefined) return undefined;
    const [, named] =
      /^\$\{(?:env:)?(\w+)\}$/.exec(text) ?? /^([A-Z][A-Z\d_]*_(?:KEY|TOKEN))$/.exec(text) ?? [];
    return named ? this.key(named) : { name, value: this.expand(text) };
  }
}

/** `my-proxy` and `api_key` as `MY_PROXY_API_KEY`. */
export const variableName = (...parts: string[]): string =>
  parts
    .join('_')
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .replace(/\W+/g, '_')
    .replace(/^[\d_]+/, '')
    .slice(-64)
    .toUpperCase()
    .replace(/^(?=\d|$)/, 'KEY');
