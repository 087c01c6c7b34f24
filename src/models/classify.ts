/** Sorts whatever an SDK throws into the closed set of model faults. Status and body decide together. */
import { z } from 'zod';
import type { ModelFault } from '../journal/events.ts';
import { codeOf, messageOf, propertyOf } from '../system/errors.ts';
import type { Failure } from './model.ts';

const NO_CREDIT =
  /insufficient[_ ](quota|balance|credits?|funds)|credit balance|credits? (is|are|has been) (spent|exhausted|depleted)|out of credits?|spend(ing)?[_ ]limit|usage limits?|billing[_ ](error|hard|not)|payment required/i;
const BAD_KEY =
  /api[_ -]?key (not valid|is invalid|expired)|(invalid|incorrect|valid) (x-)?api[_ -]?key|authentication_error/i;
const OVERFLOW =
  /context[_ ](length|window|size)|prompt is too long|too many tokens|maximum number of tokens|request[_ ]too[_ ]large/i;
const STALE_REASONING = /signature|encrypted[_ ]content|thinking.{0,40}block|prefix.{0,20}mismatch/i;
const REFUSED = /content[_ ](policy|filter)|moderation|flagged/i;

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
  if (typeof status === 'number') return classifyStatus(status, body, error, now);
  if (body !== undefined) return classifyBody(body, now);
  const cause = propertyOf(error, 'cause') ?? error;
  const neverArrived = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH)$|CERT|TLS|SSL/.test(
    codeOf(cause) ?? '',
  );
  return {
    ok: false,
    fault: 'transient',
    detail: `connection failed: ${messageOf(cause)}`,
    billable: !neverArrived,
  };
}

/** An error that came with status 200, in a body or in the middle of a stream. */
export function classifyBody(body: unknown, now: number): Failure {
  const code = Number(propertyOf(body, 'code'));
  const text = JSON.stringify(body);
  const status =
    code >= 400 && code < 600 ? code : (STATUS_OF_TYPE.find(([type]) => type.test(text))?.[1] ?? 500);
  return { ...classifyStatus(status, body, text, now), billable: true };
}

function classifyStatus(status: number, body: unknown, error: unknown, now: number): Failure {
  const said = propertyOf(propertyOf(body, 'error') ?? body, 'message');
  const message = typeof said === 'string' ? said : messageOf(error).replace(`${status} `, '');
  const fault = faultOf(status, `${message} ${JSON.stringify(body)}`);
  const detail = `${fault === 'key' ? 'the API key was refused: ' : ''}${status} ${message}`;
  return { ok: false, fault, detail, retryAfterMs: retryAfter(propertyOf(error, 'headers'), now) };
}

function faultOf(status: number, text: string): ModelFault {
  if (status >= 500) return 'transient';
  if (status === 402 || NO_CREDIT.test(text)) return 'credit';
  if (status === 429) return 'rate_limit';
  if (status === 408 || status === 409) return 'transient';
  if (status === 401 || BAD_KEY.test(text)) return 'key';
  if (REFUSED.test(text)) return 'refused';
  if (status === 403) return 'key';
  if (status === 413 || OVERFLOW.test(text)) return 'overflow';
  return status === 400 && STALE_REASONING.test(text) ? 'stale_reasoning' : 'rejected';
}

function retryAfter(headers: unknown, now: number): number | undefined {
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
