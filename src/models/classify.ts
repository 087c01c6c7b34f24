/** Sorts whatever an SDK throws into the closed set of model faults. Status and body decide together. */
import { z } from 'zod';
import type { ModelFault } from '../journal/events.ts';
import { codeOf, messageOf, neverConnected, propertyOf } from '../system/errors.ts';
import type { Failure } from './model.ts';

const NO_CREDIT =
  /insufficient[_ ](quota|balance|credits?|funds)|credit balance|credits? (is|are|has been) (spent|exhausted|depleted)|(out of|no) credits?|spend(ing)?[_ ](limit|cap)|usage limits?|billing[_ ](error|hard|not)|payment required/i;
const BAD_KEY =
  /api[_ -]?key (not valid|is invalid|expired)|(invalid|incorrect|valid) (x-)?api[_ -]?key|authentication_error/i;
const OVERFLOW =
  /context[_ ](length|window|size|limit)|(input|prompt) (is )?too (long|large)|too many tokens|maximum (number of tokens|(prompt|model|input) length)|request[_ ]too[_ ]large|reduce the length of|model token limit|max_new_tokens` must be|range of input length|token count .{0,20}exceeds/i;
/** The words before the number, where an overflow names the limit. */
const WINDOW =
  /(?:(?:context|prompt|model) (?:length|window|size|limit)(?: is| of)?(?: only)? \(?|(?:tokens|\d) > |n_ctx\W{1,3}|tokens allowed \(|token limit: |must be <= |should be \[1, |exceeds the limit of )(\d{1,3}(?:,\d{3})+|\d{3,9})\b/i;
const STALE_REASONING = /signature|encrypted[_ ]content|thinking.{0,40}block|prefix.{0,20}mismatch/i;
const REFUSED = /content[_ ](policy|filter)|requires moderation|was flagged/i;
const MALFORMED = /tool_use_failed|failed to parse (the )?tool call/i;

/** The statuses that errors in the middle of a stream would have had. */
const STATUS_OF_TYPE: [RegExp, number][] = [
  [/rate_limit/, 429],
  [/invalid_request|invalid_prompt|context_length/, 400],
  [/authentication|permission/, 401],
];

export function classify(error: unknown, now: number): Failure {
  if (error instanceof z.ZodError || error instanceof SyntaxError) {
    return { ok: false, fault: 'transient', detail: "the reply was not in the API's format", billable: true };
  }
  const body = propertyOf(error, 'error');
  const status = propertyOf(error, 'status');
  if (typeof status === 'number') {
    const failure = toFailure(status, body, messageOf(error).replace(`${status} `, ''));
    return {
      ...failure,
      retryAfterMs: retryAfter(propertyOf(error, 'headers'), now) ?? failure.retryAfterMs,
    };
  }
  if (body !== undefined) return classifyBody(body);
  const cause = propertyOf(error, 'cause') ?? error;
  const neverArrived = neverConnected(cause) || /CERT|TLS|SSL/.test(codeOf(cause) ?? '');
  return {
    ok: false,
    fault: 'transient',
    detail: `connection failed: ${messageOf(cause)}`,
    billable: !neverArrived,
  };
}

/** An error that came with status 200, in a body or in the middle of a stream. */
function classifyBody(body: unknown): Failure {
  const code = Number(propertyOf(body, 'code'));
  const text = JSON.stringify(body);
  const status = code >= 400 && code < 600 ? code : STATUS_OF_TYPE.find(([type]) => type.test(text))?.[1];
  const failure = toFailure(status, body, text);
  return { ...failure, billable: failure.fault === 'transient' };
}

function toFailure(status: number | undefined, body: unknown, otherwise: string): Failure {
  const said = propertyOf(propertyOf(body, 'error') ?? body, 'message');
  const message = typeof said === 'string' ? said : otherwise;
  const text = `${message} ${JSON.stringify(body)}`;
  const fault = faultOf(status, text);
  const wrongAddress = status !== undefined && (status < 400 || status === 404 || status === 405);
  const detail = [
    fault === 'key' && 'the API key was refused:',
    status,
    message,
    wrongAddress && '(check `baseUrl` and `model`)',
  ];
  // Gemini says how long to wait in the body.
  const seconds = /"retryDelay":"([\d.]+)s"/.exec(text)?.[1];
  return {
    ok: false,
    fault,
    detail: detail.filter(Boolean).join(' '),
    window:
      fault === 'overflow' ? Number(WINDOW.exec(text)?.[1]?.replaceAll(',', '')) || undefined : undefined,
    retryAfterMs: seconds === undefined ? undefined : Number(seconds) * 1000,
  };
}

function faultOf(status: number | undefined, text: string): ModelFault {
  if (status === 402 || NO_CREDIT.test(text)) return 'credit';
  if (status === 429) return 'rate_limit';
  if (status === 401 || BAD_KEY.test(text)) return 'key';
  if (status === 413 || OVERFLOW.test(text)) return 'overflow';
  if (MALFORMED.test(text)) return 'malformed';
  if (status === undefined || status >= 500 || status === 408 || status === 409) return 'transient';
  if (REFUSED.test(text)) return 'refused';
  if (status === 403) return 'key';
  return status === 400 && STALE_REASONING.test(text) ? 'stale_reasoning' : 'rejected';
}

export function retryAfter(headers: unknown, now: number): number | undefined {
  if (!(headers instanceof Headers)) return undefined;
  const read = (name: string): string => headers.get(name) ?? 'absent';
  const waits = [
    Number(read('retry-after-ms')),
    Number(read('retry-after')) * 1000,
    Date.parse(read('retry-after')) - now,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}
