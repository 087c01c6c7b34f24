import { MINUTE } from '../config/duration.ts';
import { isUnset } from '../config/fields.ts';
import { failure, type Locate, type Parsed, type Problem } from '../config/problems.ts';
import { notSet, type Secrets } from '../config/secrets.ts';
import type { ModelSettings } from '../config/settings.ts';
import { unknown } from '../config/suggest.ts';
import type { Model, Price } from './model.ts';
import { PROVIDERS, type Provider, type Quirks } from './providers.ts';

/** One entry of `models`, with everything that its provider implies filled in. */
export interface Profile {
  provider: string;
  api: Provider['api'];
  baseUrl: string;
  apiKey?: string;
  model: string;
  /** Tells this model's attachments from those of any other. */
  origin: string;
  window: NonNullable<Model['window']>;
  maxOutput: number;
  timeoutMs: number;
  price: Price;
  /** Undefined means only while someone watches. */
  stream?: boolean;
  cacheMarks: boolean;
  maxTokensField: NonNullable<ModelSettings['maxTokensField']>;
  extraBody: Record<string, unknown>;
  quirks: Quirks;
}

/** `unset` is a key that the provider needs and the home lacks. */
export function resolveProfile(
  given: ModelSettings,
  secrets: Secrets,
  locate: Locate,
): Parsed<{ profile: Profile; unset?: Problem }> {
  if (given.provider !== undefined && !Object.hasOwn(PROVIDERS, given.provider)) {
    return failure(locate(['provider'], unknown('provider', given.provider, Object.keys(PROVIDERS))));
  }
  const name = given.provider ?? impliedProvider(given);
  const provider = name === undefined ? undefined : PROVIDERS[name];
  const api = given.api ?? provider?.api ?? 'openai';
  const baseUrl = given.baseUrl ?? provider?.baseUrl;
  const model = given.model ?? provider?.defaults?.model ?? Object.keys(provider?.prices ?? {})[0];
  const price = given.price ?? provider?.prices?.[model ?? ''] ?? provider?.defaults?.price;

  const needed = (field: string, message: string): Parsed<never> =>
    failure(locate([field], `required; ${message}`));
  if (baseUrl === undefined)
    return needed('baseUrl', `or name a provider: ${Object.keys(PROVIDERS).join(', ')}`);
  if (model === undefined) return needed('model', "the provider's name for the model");
  if (price === undefined)
    return needed('price', 'USD per million tokens, as { input: 0.30, output: 1.20 }, or `free`');

  const apiKey = given.apiKey ?? (provider?.keyName && secrets.get(provider.keyName));
  if (apiKey !== undefined && !isUnset(apiKey) && /[^\x20-\x7e]/.test(apiKey)) {
    return failure(
      locate(['apiKey'], 'holds a line break or a character that is not ASCII; copy the key again'),
    );
  }
  if (apiKey !== undefined) secrets.values.add(apiKey);
  const lacksKey = apiKey === undefined && baseUrl === provider?.baseUrl ? provider.keyName : undefined;

  const profile: Profile = {
    provider: name ?? (api === 'anthropic' ? 'anthropic' : 'openai'),
    api,
    baseUrl,
    apiKey,
    model,
    origin: `${api} ${new URL(baseUrl).host} ${model}`,
    window: {
      tokens: given.window ?? provider?.defaults?.window ?? 128_000,
      assumed: given.window === undefined,
    },
    maxOutput: given.maxOutput ?? 4096,
    timeoutMs: given.timeout ?? provider?.defaults?.timeout ?? 2 * MINUTE,
    price: {
      ...price,
      cacheRead: price.cacheRead ?? price.input,
      cacheWrite: price.cacheWrite ?? price.input * (api === 'anthropic' ? 1.25 : 1),
    },
    stream: given.stream,
    // A mark of the owner's own may have a longer life, and must then come first.
    cacheMarks: given.cacheMarks && !('cache_control' in given.extraBody),
    maxTokensField: given.maxTokensField ?? provider?.maxTokensField ?? 'max_tokens',
    extraBody: given.extraBody,
    quirks: provider?.quirks ?? {},
  };
  return { ok: true, value: { profile, unset: lacksKey ? locate(['apiKey'], notSet(lacksKey)) : undefined } };
}

/** A hosted provider is known by its address. With none, the API's maker is meant, if the model is one of its own. */
function impliedProvider({ baseUrl, api, model = '' }: ModelSettings): string | undefined {
  if (baseUrl === undefined) {
    if (api === 'anthropic') return /^($|claude)/.test(model) ? 'anthropic' : undefined;
    return api && /^($|gpt|o\d)/.test(model) ? 'openai' : undefined;
  }
  const { origin } = new URL(baseUrl);
  return Object.entries(PROVIDERS).find(
    ([, known]) => known.keyName && new URL(known.baseUrl).origin === origin,
  )?.[0];
}
