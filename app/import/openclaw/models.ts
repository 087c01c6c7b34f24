/** Which model an OpenClaw job ran on, and with which key. */
import { addressOf, apiNamed, keyNameOf, providerNamed, usualKey } from '../read/hosted.ts';
import type { Loose } from '../read/loose.ts';
import type { Endpoint } from '../read/source.ts';
import type { Key, Variables } from '../read/variables.ts';

/** A secret in the settings: itself, `${NAME}`, or `{ source: "env", id }`. */
export function secretIn(
  settings: Loose,
  field: string,
  name: string,
  variables: Variables,
): Key | undefined {
  const reference = settings.part(field);
  const id = reference.text('source') === 'env' ? reference.text('id') : undefined;
  reference.skip('provider');
  return id ? variables.key(id) : variables.keyIn(settings.text(field), name);
}

export class OpenClawModels {
  readonly chain: Endpoint[];
  readonly #providers: [string, Loose][];
  readonly #aliases: [string, Loose][];
  readonly #logins: Loose[];
  readonly #variables: Variables;
  readonly #primary?: string;
  readonly #fallbacks: string[];

  /** `logins` are the entries of the agent's `auth-profiles.json`. */
  constructor(config: Loose, agent: Loose, logins: Loose[], variables: Variables) {
    const defaults = config.part('agents', 'defaults');
    this.#providers = config.part('models').members('providers');
    this.#aliases = defaults.members('models');
    this.#logins = logins;
    this.#variables = variables;
    const places = [agent, defaults, config.part('agent')];
    this.#primary = places.map((one) => one.text('model') ?? one.part('model').text('primary')).find(Boolean);
    this.#fallbacks = places.map((one) => one.part('model').list('fallbacks')).find(Boolean) ?? [];
    this.chain = this.of(this.#primary) ?? [];
  }

  /** Undefined if it names neither. */
  of(model: string | undefined, fallbacks?: string[]): Endpoint[] | undefined {
    if (model === undefined && fallbacks === undefined) return undefined;
    const names = [model ?? this.#primary ?? [], fallbacks ?? this.#fallbacks].flat();
    return names.map((name) => this.#endpoint(name));
  }

  /** `provider/model`, an alias, or a model of the default provider. */
  #endpoint(given: string): Endpoint {
    const aliased = (name: string): string =>
      this.#aliases.find(([, entry]) => entry.text('alias')?.toLowerCase() === name.toLowerCase())?.[0] ??
      name;
    const [name, primary] = [aliased(given), aliased(this.#primary ?? '')];
    const usual = primary.includes('/') ? primary.split('/')[0] : 'anthropic';
    const [prefix = '', ...rest] = (name.includes('/') ? name : `${usual}/${name}`).split('/');
    const [provider, model] = [providerNamed(prefix), rest.join('/')];

    const settings = this.#providers.find(([key]) => providerNamed(key) === provider)?.[1];
    const listed = settings?.members('models').find(([, entry]) => entry.text('id') === model)?.[1];
    const api = listed?.text('api') ?? settings?.text('api');
    const baseUrl = api?.startsWith('google') && addressOf(provider) ? undefined : settings?.text('baseUrl');
    const [input, output] = ['input', 'output'].map((field) => listed?.part('cost').amount(field));
    return {
      provider,
      model,
      api: apiNamed(api),
      // Ollama's own API lies at the root, and the one that Arnés speaks under /v1.
      baseUrl: this.#variables.expand(
        api === 'ollama' || provider === 'ollama' ? baseUrl?.replace(/(\/v1)?\/*$/, '/v1') : baseUrl,
      ),
      key: this.#keyOf(provider, settings),
      price:
        input && output ? { input, output, cacheRead: listed?.part('cost').amount('cacheRead') } : undefined,
      window: listed?.amount('contextWindow'),
    };
  }

  #keyOf(provider: string, settings?: Loose): Key | undefined {
    const [name, variables] = [keyNameOf(provider), this.#variables];
    const logins = this.#logins.filter((login) => providerNamed(login.text('provider') ?? '') === provider);
    const keys = [
      settings && secretIn(settings, 'apiKey', name, variables),
      ...logins.flatMap((login) => ['key', 'keyRef'].map((field) => secretIn(login, field, name, variables))),
      usualKey(provider, variables),
    ];
    return keys.find((key) => key?.value) ?? keys.find(Boolean);
  }
}
