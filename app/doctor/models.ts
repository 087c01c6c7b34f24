/** Tries each model's key on its provider's list of models, which costs nothing. */
import { z } from 'zod';
import { MINUTE } from '../../src/config/duration.ts';
import type { SettingsFile } from '../../src/config/settings.ts';
import { exchange, type Reply } from '../../src/connectors/http/exchange.ts';
import { classify } from '../../src/models/classify.ts';
import { type Profile, resolveProfile } from '../../src/models/profile.ts';
import { parseJson } from '../../src/system/text.ts';
import type { Place } from '../operations/fleet.ts';
import { skewAgainst } from './clock.ts';
import { ok, type Placed, type Probe, problem, skipped, some, type Verdict, warning } from './finding.ts';
import { lacksSecret } from './reading.ts';

const listSchema = z.object({ data: z.array(z.object({ id: z.string() })) });

export const modelProbes = ({ clock }: Place, file: SettingsFile): Probe[] =>
  Object.entries(file.settings.models).flatMap(([name, given]): Probe[] => {
    const subject = `models.${name}`;
    const resolved = resolveProfile(given, file.secrets, file.locate);
    if (!resolved.ok || resolved.value.unset || lacksSecret(file, subject)) return [];
    const { profile } = resolved.value;
    const { host } = new URL(profile.baseUrl);
    const ask = async (signal: AbortSignal): Promise<Placed[]> => {
      const reply = await exchange({ service: host, ...requestFor(profile), isWrite: false }, signal);
      const skews = skewAgainst(`that of ${host}`, clock() - Date.parse(reply.headers.date ?? ''), MINUTE);
      return [
        verdictOn(reply, profile, subject),
        ...skews.map((skew) => ({ ...skew, area: 'clock' as const })),
      ];
    };
    const remedy = `Check the network, and \`${subject}.baseUrl\`. A local server must be running.`;
    return [{ area: 'keys', subject, remedy, isOnline: true, ask }];
  });

function requestFor({ provider, api, baseUrl, apiKey }: Profile) {
  const base = baseUrl.replace(/\/+$/, '');
  const headers: Record<string, string> = {};
  if (api === 'anthropic') {
    if (apiKey) headers['x-api-key'] = apiKey;
    return {
      url: `${base}/v1/models?limit=1000`,
      headers: { ...headers, 'anthropic-version': '2023-06-01' },
    };
  }
  if (apiKey) headers.authorization = `Bearer ${apiKey}`;
  // OpenRouter lists its models for any key, or none.
  return { url: `${base}/${provider === 'openrouter' ? 'key' : 'models'}`, headers };
}

/** A refusal is not quoted, since providers repeat a part of the key in it. */
function verdictOn(
  { status, text }: Reply,
  { model, provider, baseUrl, apiKey }: Profile,
  subject: string,
): Verdict {
  const { host } = new URL(baseUrl);
  const body = parseJson(text);
  if (status === 200 && body !== undefined) {
    const ids = listSchema.safeParse(body).data?.data.map(({ id }) => id.replace(/^models\//, '')) ?? [];
    // A name may stand for a dated or tagged one, and llama.cpp takes any.
    const isListed = ids.some((id) => id === model || id.replace(/(:latest|-\d{8})$/, '') === model);
    return isListed || ids.length === 0 || provider === 'llama.cpp'
      ? ok(`${host} ${apiKey ? 'takes the key' : 'answers'}.`)
      : warning(
          `${host} does not list ${model}, which may be retired. It has ${some(ids)}.`,
          `Check \`${subject}.model\`.`,
        );
  }
  const said = `(HTTP ${status})`;
  const { fault } = classify({ status, error: body }, 0);
  if (fault === 'credit')
    return problem(
      `${host} says that the account has no credit ${said}.`,
      'Add credit, or raise its spending limit.',
    );
  if (fault === 'key' && (status === 403 || /scope|permission/i.test(text)))
    return warning(
      `${host} does not let this key list models ${said}.`,
      'If the key is meant for chat alone, all is well; `arnes run` tries that.',
    );
  if (fault === 'key')
    return problem(
      `${host} refuses the key ${said}.`,
      `Put a current one where \`${subject}\` takes it from, usually .env, and restart the hub.`,
    );
  if (fault === 'transient' || fault === 'rate_limit')
    return warning(
      `${host} is busy or down ${said}.`,
      'Try again later. A second model in `model` lets an agent fall back.',
    );
  return skipped(
    `${host} has no list of models there ${said}, so the key was not tried; \`arnes run\` does that.`,
  );
}
