/** The source's models, as entries under `models`. */
import { PROVIDERS } from '../../../src/models/providers.ts';
import { addressOf, isLocal, keyNameOf } from '../read/hosted.ts';
import type { Endpoint, Profile } from '../read/source.ts';
import { type Desk, type Note, note, SETTINGS, slug } from './desk.ts';

/** Every model needs a price, and neither source keeps one for each. To guess high spends nothing unseen. */
export const ASSUMED_PRICE = { input: 3, output: 15 };

/** What `arnes init` falls back on. */
const STAND_IN: Endpoint = { provider: 'ollama', model: 'qwen3' };

const labelOf = ({ provider, model }: Endpoint): string => `${provider}/${model}`;

const urlOf = ({ provider, baseUrl }: Endpoint): string | undefined => baseUrl ?? addressOf(provider);

/** A server of the owner's own may do without one, unless the source says where its key is. */
function needsKey(endpoint: Endpoint): boolean {
  const { provider, key } = endpoint;
  if (isLocal(urlOf(endpoint) ?? '')) return false;
  const isOwn = provider === 'custom' || isLocal(addressOf(provider) ?? '');
  return !isOwn || (key !== undefined && key.name !== keyNameOf(provider));
}

function whyUnusable(endpoint: Endpoint, { vault }: Desk): string | undefined {
  const { provider, model, key } = endpoint;
  const url = urlOf(endpoint);
  if (model === '') return 'has no name';
  if (url === undefined) return `is of a provider that Arnés cannot reach or sign in to`;
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? '')) return 'has an address that is not http or https';
  if (/[^\x20-\x7e]/.test(key?.value ?? '')) return 'has a key that is not ASCII';
  if (!needsKey(endpoint) || key?.value || (key && vault.isInHome(key.name))) return undefined;
  return key
    ? `needs ${key.name}, which is not set (a subscription's login is not carried over)`
    : `is at an address that is not ${provider}'s, so it is not given that key`;
}

/** The name of its key in `.env`. */
function keyOf(endpoint: Endpoint, { vault }: Desk): string | undefined {
  const { provider, key } = endpoint;
  const url = urlOf(endpoint) ?? '';
  if (key?.value) return vault.keep(key.value, key.name, `model ${provider} ${URL.parse(url)?.host}`);
  return key && (needsKey(endpoint) || vault.isInHome(key.name)) ? key.name : undefined;
}

function entryOf(endpoint: Endpoint, name: string, desk: Desk): object {
  const { provider, model, price } = endpoint;
  const [{ vault }, key] = [desk, keyOf(endpoint, desk)];
  const url = urlOf(endpoint) ?? '';
  const row =
    Object.hasOwn(PROVIDERS, provider) && PROVIDERS[provider]?.keyName ? PROVIDERS[provider] : undefined;
  const isUsual = row !== undefined && URL.parse(url)?.origin === URL.parse(row.baseUrl)?.origin;
  // A server on this machine that stands in for a hosted provider is a proxy, and its calls are paid for.
  const isFree = isLocal(url) && row === undefined;
  return {
    provider: row && provider,
    api: isUsual
      ? undefined
      : (endpoint.api ?? (row ? undefined : /\/anthropic\/?$/.test(url) ? 'anthropic' : 'openai')),
    baseUrl: isUsual ? undefined : vault.setting(forSdk(url, endpoint), name),
    apiKey: key && `\${${key}}`,
    model: vault.setting(model, name),
    window: endpoint.window && Math.round(endpoint.window),
    maxOutput: endpoint.maxOutput && Math.round(endpoint.maxOutput),
    timeout: isFree ? '10m' : undefined,
    price:
      price ??
      (row?.prices && Object.hasOwn(row.prices, model) ? undefined : isFree ? 'free' : ASSUMED_PRICE),
  };
}

/** Anthropic's SDK adds the `/v1` itself. */
const forSdk = (url: string, { provider, api }: Endpoint): string =>
  (api ?? provider) === 'anthropic' ? url.replace(/\/v1\/?$/, '') : url;

/** Profiles may pay with different keys. */
const identityOf = (endpoint: Endpoint, desk: Desk): string =>
  desk.vault.redact(`${labelOf(endpoint)} ${urlOf(endpoint)} ${keyOf(endpoint, desk) ?? ''}`.trim());

/** Adds the model, unless the home has it, and gives its name. */
function add(endpoint: Endpoint, desk: Desk): string {
  const { settings, ledger, draft, vault } = desk;
  const tail = slug(vault.redact(endpoint.model.split('/').at(-1) ?? ''), 48);
  const wanted = /^\p{L}/u.test(tail) ? tail : `model-${tail}`;
  const name = ledger.name('model', identityOf(endpoint, desk), wanted, (one) => one in settings.models);
  if (!Object.hasOwn(settings.models, name)) draft.set(['models', name], entryOf(endpoint, name, desk));
  return name;
}

/** The chain of the agents that name none. */
function defaultChain({ settings, draft }: Desk): string[] {
  const drafted = draft.settings.find(({ path }) => path.join('.') === 'defaults.model')?.value;
  return Array.isArray(drafted)
    ? drafted.map(String)
    : (settings.defaults.model ?? Object.keys(settings.models).slice(0, 1));
}

function usable(endpoints: Endpoint[], desk: Desk): string[] {
  const fit = endpoints.filter((one) => whyUnusable(one, desk) === undefined);
  return [...new Set(fit.map((one) => add(one, desk)))];
}

/** A home with no model gets the source's as its default, so that one line changes it for all. */
export function planDefaultModels(profile: Profile, desk: Desk): Note[] {
  const { ledger, draft } = desk;
  const isBare = defaultChain(desk).length === 0;
  const names =
    ledger.isFirst(`models ${profile.folder} ${profile.name}`) || isBare ? usable(profile.models, desk) : [];
  if (!isBare) return [];
  if (names.length > 0) {
    draft.set(['defaults', 'model'], names);
    return [];
  }
  const keyless = profile.models.find(
    (one) => one.key && !one.key.value && one.model && addressOf(one.provider),
  );
  const name = add(keyless ?? STAND_IN, desk);
  draft.set(['defaults', 'model'], [name]);
  return [
    note(
      keyless
        ? `The model ${name} needs its key before the hub can start: add ${keyless.key?.name}=… to .env.`
        : `No model could be carried over, so the default is ${name} on a local Ollama. Put yours under \`models\` in ${SETTINGS}.`,
    ),
  ];
}

/** `model` is undefined where the home's default is the same. */
export function planModels(
  own: Endpoint[] | undefined,
  profile: Profile,
  desk: Desk,
): { model?: string[]; notes: Note[] } {
  const [wanted, usual] = [own ?? profile.models, defaultChain(desk)];
  const [first] = wanted;
  const isFirstLost = first !== undefined && whyUnusable(first, desk) !== undefined;
  const names = usable(isFirstLost ? [...profile.models, ...wanted] : wanted, desk);
  const chain = names.length > 0 ? names : usual;
  const notes = wanted.flatMap((one) => {
    const why = whyUnusable(one, desk);
    if (why === undefined) return [];
    if (one !== first) return note(`its fallback ${labelOf(one)} ${why}`);
    const awaitsKey = !one.key?.value && desk.ledger.known('model', identityOf(one, desk)) === chain[0];
    return note(
      `its model ${labelOf(one)} ${why}, so ${awaitsKey ? 'add that to .env' : `it runs on ${chain[0]}`}`,
    );
  });
  return { model: chain.join() === usual.join() ? undefined : chain, notes };
}
