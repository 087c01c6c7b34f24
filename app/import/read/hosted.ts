/** The providers that other runtimes know by name. */
import { PROVIDERS } from '../../../src/models/providers.ts';
import type { Endpoint } from './source.ts';
import { type Variables, variableName } from './variables.ts';

const ALIASES = new Map([
  ['google', 'gemini'],
  ['claude', 'anthropic'],
  ['openai-api', 'openai'],
  ['llamacpp', 'llama.cpp'],
  ['llama-cpp', 'llama.cpp'],
]);

/** These speak Chat Completions, and Arnés has no row for them. */
const ADDRESSES = new Map([
  ['cerebras', 'https://api.cerebras.ai/v1'],
  ['fireworks', 'https://api.fireworks.ai/inference/v1'],
  ['groq', 'https://api.groq.com/openai/v1'],
  ['huggingface', 'https://router.huggingface.co/v1'],
  ['lmstudio', 'http://localhost:1234/v1'],
  ['mistral', 'https://api.mistral.ai/v1'],
  ['moonshot', 'https://api.moonshot.ai/v1'],
  ['nvidia', 'https://integrate.api.nvidia.com/v1'],
  ['together', 'https://api.together.xyz/v1'],
  ['xai', 'https://api.x.ai/v1'],
  ['zai', 'https://api.z.ai/api/paas/v4'],
]);

const OTHER_KEYS = new Map([
  ['gemini', ['GOOGLE_API_KEY']],
  ['huggingface', ['HF_TOKEN']],
  ['zai', ['GLM_API_KEY']],
]);

export const providerNamed = (name: string): string => ALIASES.get(name.toLowerCase()) ?? name.toLowerCase();

export const addressOf = (provider: string): string | undefined =>
  Object.hasOwn(PROVIDERS, provider) ? PROVIDERS[provider]?.baseUrl : ADDRESSES.get(provider);

/** The hosted provider whose address this is. */
export const providerAt = (url = ''): string | undefined =>
  [...Object.keys(PROVIDERS), ...ADDRESSES.keys()].find(
    (name) => !isLocal(url) && URL.parse(addressOf(name) ?? '')?.origin === URL.parse(url)?.origin,
  );

export const keyNameOf = (provider: string): string => variableName(provider, 'API_KEY');

/** The key in the variable that is usual for this provider. */
export const usualKey = (provider: string, variables: Variables): Endpoint['key'] =>
  variables.key(keyNameOf(provider), ...(OTHER_KEYS.get(provider) ?? []));

/** Of the API's names in either runtime. Undefined means the provider's own. */
export function apiNamed(name = ''): Endpoint['api'] {
  if (/anthropic/.test(name)) return 'anthropic';
  if (/responses/.test(name)) return 'openai-responses';
  return /completions|ollama/.test(name) ? 'openai' : undefined;
}

/** By its name alone: nothing is looked up. */
export const isLocal = (url: string): boolean =>
  /^([^.[]+|\[(::1|f[cde].*)\]|.*\.(local|lan|internal|home\.arpa|ts\.net)|(0|10|127|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(\.\d+)+)$/.test(
    URL.parse(url)?.hostname ?? '',
  );
