/** Which model a Hermes job ran on, and with which key. */
import {
  addressOf,
  apiNamed,
  isLocal,
  keyNameOf,
  providerAt,
  providerNamed,
  usualKey,
} from '../read/hosted.ts';
import type { Loose } from '../read/loose.ts';
import type { Endpoint } from '../read/source.ts';
import { type Variables, variableName } from '../read/variables.ts';

/** With `provider: auto`, the first of these that has a key. */
const AUTOMATIC = ['openrouter', 'anthropic', 'deepseek', 'openai', 'gemini'];

const originOf = (url = ''): string | undefined => URL.parse(url)?.origin;

export class HermesModels {
  /** Of a job that names none. */
  readonly chain: Endpoint[];
  readonly chatChain: Endpoint[];
  readonly #variables: Variables;
  /** The endpoints that the settings name, with their default models. */
  readonly #named: Endpoint[] = [];
  readonly #main: Endpoint;
  readonly #fallbacks: Endpoint[];

  constructor(config: Loose, variables: Variables) {
    this.#variables = variables;
    for (const [key, entry] of [...config.members('custom_providers'), ...config.members('providers')])
      this.#named.push(this.#read(entry, { provider: entry.text('name') ?? key, model: '' }));

    const model = config.text('model') ?? variables.own.get('HERMES_MODEL') ?? variables.own.get('LLM_MODEL');
    const settings = config.part('model');
    const baseUrl =
      settings.text('base_url') ?? config.text('base_url') ?? variables.own.get('OPENAI_BASE_URL');
    const provider = config.text('provider') ?? this.#automatic(baseUrl, settings.text('default') ?? model);
    const main = this.#read(settings, { provider, model: model ?? '' }, baseUrl);
    const isCustom = main.provider === 'custom' && !main.key?.value;
    this.#main = isCustom ? { ...main, key: this.#customKey(main) ?? main.key } : main;

    const fallbacks = [...config.members('fallback_providers'), ['', config.part('fallback_model')] as const];
    this.#fallbacks = fallbacks
      .map(([, entry]) => this.#read(entry, { provider: this.#main.provider, model: '' }))
      .filter((one) => one.model !== '');
    this.chatChain = [this.#main, ...this.#fallbacks].filter((one) => one.model !== '');
    this.chain = this.of(config.part('cron')) ?? this.chatChain;
  }

  /** The chain of a job that names a model, a provider or an address of its own. */
  of(job: Loose): Endpoint[] | undefined {
    const nested = job.part('model');
    const model = job.text('model') ?? nested.text('model', 'default');
    const [named, baseUrl] = [job.text('provider') ?? nested.text('provider'), job.text('base_url')];
    if (!model && !named && !baseUrl) return undefined;
    const provider =
      named && named !== 'auto'
        ? this.#providerOf(named)
        : baseUrl
          ? (providerAt(baseUrl) ?? 'custom')
          : this.#main.provider;
    const known = [this.#main, ...this.#named, ...this.#fallbacks].find((one) =>
      baseUrl ? originOf(one.baseUrl) === originOf(baseUrl) : one.provider === provider,
    );
    // A model may have written the job, so a provider's key does not follow it to another host.
    const isOwnHost = !baseUrl || isLocal(baseUrl) || originOf(baseUrl) === originOf(addressOf(provider));
    const endpoint = known ?? { provider, key: isOwnHost ? usualKey(provider, this.#variables) : undefined };
    const chosen = model ?? (known?.model || this.#main.model);
    const own = { ...endpoint, model: bare(chosen, endpoint.provider), baseUrl: baseUrl ?? known?.baseUrl };
    return [own.model === known?.model ? own : { ...own, window: undefined }, ...this.#fallbacks];
  }

  #providerOf(name: string): string {
    return providerNamed(name.replace(/^custom:/i, ''));
  }

  #automatic(baseUrl: string | undefined, model = ''): string {
    if (baseUrl) return providerAt(baseUrl) ?? 'custom';
    const withKeys = AUTOMATIC.filter((name) => this.#variables.own.has(keyNameOf(name)));
    const maker = model.startsWith('claude') ? 'anthropic' : AUTOMATIC.find((name) => model.startsWith(name));
    return (
      (model.includes('/') ? withKeys[0] : withKeys.find((name) => name === maker)) ??
      withKeys[0] ??
      'openrouter'
    );
  }

  /** Hermes has kept the key of a custom endpoint under OpenAI's name. */
  #customKey({ baseUrl }: Endpoint): Endpoint['key'] {
    const names = [keyNameOf(providerAt(baseUrl) ?? 'custom'), 'OPENAI_API_KEY'];
    const name = baseUrl && names.find((one) => this.#variables.own.has(one));
    return name ? this.#variables.key(name) : undefined;
  }

  #read(entry: Loose, usual: Pick<Endpoint, 'provider' | 'model'>, usualUrl?: string): Endpoint {
    const variables = this.#variables;
    const given = entry.text('provider');
    const provider = this.#providerOf(given && given !== 'auto' ? given : usual.provider);
    const stated = variables.expand(entry.text('base_url', 'api', 'url') ?? usualUrl);
    // The settings keep OpenRouter's address when their owner moves to another provider.
    const isLeftOver =
      addressOf(provider) !== undefined && originOf(stated) === originOf(addressOf('openrouter'));
    const baseUrl =
      (isLeftOver ? undefined : stated) ?? variables.own.get(variableName(provider, 'BASE_URL'));
    const named = this.#named.find(
      (one) => one.provider === provider || (baseUrl && one.baseUrl === baseUrl),
    );
    const keyName = entry.text('key_env', 'api_key_env');
    const model = variables.expand(entry.text('default', 'model', 'default_model')) ?? usual.model;
    return {
      provider,
      model: bare(model || (named?.model ?? ''), provider),
      baseUrl: baseUrl ?? named?.baseUrl,
      api: apiNamed(entry.text('api_mode', 'transport')) ?? named?.api,
      key:
        variables.keyIn(entry.text('api_key'), keyNameOf(provider)) ??
        (keyName ? variables.key(keyName) : (named?.key ?? usualKey(provider, variables))),
      window: entry.amount('context_length'),
      maxOutput: entry.amount('max_tokens'),
    };
  }
}

/** A maker's own API does not take its name before the model's, as OpenRouter does. */
function bare(model: string, provider: string): string {
  const [maker = '', ...rest] = model.split('/');
  const isOwn = rest.length > 0 && provider !== 'openrouter' && AUTOMATIC.includes(provider);
  return isOwn && providerNamed(maker) === provider ? rest.join('/') : model;
}
