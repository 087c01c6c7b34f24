/** An OTLP/HTTP receiver, written from the protocol's definition and apart from the exporter. It refuses what that does not allow. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished } from 'vitest';

/** Each message's fields by number, as `name type`. A `*` marks a list. */
const MESSAGES = {
  Request: { 1: 'resourceSpans *ResourceSpans' },
  ResourceSpans: { 1: 'resource Resource', 2: 'scopeSpans *ScopeSpans', 3: 'schemaUrl string' },
  Resource: { 1: 'attributes *KeyValue', 2: 'droppedAttributesCount varint' },
  ScopeSpans: { 1: 'scope Scope', 2: 'spans *Span', 3: 'schemaUrl string' },
  Scope: {
    1: 'name string',
    2: 'version string',
    3: 'attributes *KeyValue',
    4: 'droppedAttributesCount varint',
  },
  Span: {
    1: 'traceId id',
    2: 'spanId id',
    3: 'traceState string',
    4: 'parentSpanId id',
    5: 'name string',
    6: 'kind varint',
    7: 'startTimeUnixNano fixed64',
    8: 'endTimeUnixNano fixed64',
    9: 'attributes *KeyValue',
    10: 'droppedAttributesCount varint',
    11: 'events *Event',
    12: 'droppedEventsCount varint',
    13: 'links *Link',
    14: 'droppedLinksCount varint',
    15: 'status Status',
    16: 'flags fixed32',
  },
  Event: {
    1: 'timeUnixNano fixed64',
    2: 'name string',
    3: 'attributes *KeyValue',
    4: 'droppedAttributesCount varint',
  },
  Status: { 2: 'message string', 3: 'code varint' },
  KeyValue: { 1: 'key string', 2: 'value AnyValue' },
  AnyValue: {
    1: 'stringValue string',
    2: 'boolValue bool',
    3: 'intValue varint',
    4: 'doubleValue double',
    5: 'arrayValue ArrayValue',
  },
  ArrayValue: { 1: 'values *AnyValue' },
};

const WIRE_TYPES = { varint: 0, bool: 0, fixed64: 1, double: 1, fixed32: 5 };

function fromProtobuf(bytes, message) {
  let at = 0;
  const take = (length) => {
    at += length;
    assert(at <= bytes.length, `${message} is cut short`);
    return bytes.subarray(at - length, at);
  };
  const varint = () => {
    const [byte] = take(1);
    return byte < 128 ? byte : byte - 128 + 128 * varint();
  };
  const scalars = {
    varint,
    bool: () => varint() === 1,
    fixed32: () => take(4).readUInt32LE(),
    fixed64: () => String(take(8).readBigUInt64LE()),
    double: () => take(8).readDoubleLE(),
    id: () => take(varint()).toString('hex'),
    string: () => new TextDecoder('utf-8', { fatal: true }).decode(take(varint())),
  };
  const read = {};
  while (at < bytes.length) {
    const tag = varint();
    const [, name, isList, type] = /(\w+) (\*?)(\w+)/.exec(MESSAGES[message][tag >> 3]) ?? [];
    assert(name, `${message} has no field ${tag >> 3}`);
    assert.equal(tag & 7, WIRE_TYPES[type] ?? 2, `the wire type of ${message}.${name}`);
    const value = scalars[type] ? scalars[type]() : fromProtobuf(take(varint()), type);
    read[name] = isList ? [...(read[name] ?? []), value] : value;
  }
  return read;
}

function checkJson(value, message) {
  for (const [name, part] of Object.entries(value)) {
    const field = Object.values(MESSAGES[message]).find((one) => one.startsWith(`${name} `));
    assert(field, `${message} has no field ${name}`);
    const type = /\w+$/.exec(field)[0];
    assert.equal(Array.isArray(part), field.includes('*'), `${message}.${name} as a list`);
    if (MESSAGES[type]) for (const item of [part].flat()) checkJson(item, type);
  }
  return value;
}

const DECODERS = {
  'application/x-protobuf': (body) => fromProtobuf(body, 'Request'),
  'application/json': (body) => checkJson(JSON.parse(body), 'Request'),
};

function plain(value) {
  assert.equal(Object.keys(value).length, 1, 'an attribute has one value');
  return value.arrayValue?.values.map(plain) ?? Object.values(value)[0];
}

const attributesOf = ({ attributes = [] }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, plain(value)]));

function spanOf(span, resource) {
  const { traceId, spanId, parentSpanId, name, kind, status } = span;
  assert.match(traceId, /^(?!0+$)[0-9a-f]{32}$/);
  for (const id of [spanId, parentSpanId || spanId]) assert.match(id, /^(?!0+$)[0-9a-f]{16}$/);
  const [start, end] = [span.startTimeUnixNano, span.endTimeUnixNano].map((nanos) =>
    Number(BigInt(nanos) / 1_000_000n),
  );
  assert(start > 0 && start <= end, `the times of ${name}`);
  return {
    traceId,
    spanId,
    parentSpanId: parentSpanId || undefined,
    name,
    kind: [undefined, 'internal', 'server', 'client', 'producer', 'consumer'][kind],
    isError: status?.code === 2,
    start,
    end,
    attributes: attributesOf(span),
    resource: attributesOf(resource),
  };
}

/** Set `receiver.status` to another status to have it refuse, or to 'silent' to have it never answer. */
export async function startReceiver({ path = '/v1/traces', create = createServer } = {}) {
  const [spans, requests, violations] = [[], [], []];
  const receive = async (request, response) => {
    const { headers } = request;
    const body = await buffer(request);
    requests.push({ headers, socket: request.socket });
    if (receiver.status === 'silent') return;
    if (receiver.status !== 200) return response.writeHead(receiver.status).end(JSON.stringify(headers));
    assert.equal(`${request.method} ${request.url}`, `POST ${path}`);
    const decoded = DECODERS[headers['content-type']](
      headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body,
    );
    for (const { resource, scopeSpans } of decoded.resourceSpans)
      spans.push(...scopeSpans.flatMap((scope) => scope.spans.map((span) => spanOf(span, resource))));
    const empty = headers['content-type'] === 'application/json' ? '{}' : '';
    response.writeHead(200, { 'content-type': headers['content-type'] }).end(empty);
  };
  const server = create(
    (request, response) =>
      void receive(request, response).catch((error) => {
        if (request.complete) violations.push(error.message);
        response.writeHead(400).end();
      }),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(violations).toEqual([]);
    expect(new Set(spans.map(({ spanId }) => spanId)).size, 'each span is sent once').toBe(spans.length);
  });

  const url = `http://127.0.0.1:${server.address().port}`;
  const receiver = {
    url,
    status: 200,
    spans,
    requests,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: url },
    of: (runId) => spans.filter(({ traceId }) => traceId.startsWith(runId)),
  };
  return receiver;
}

/** A line for each span, in the order of their starts. One whose parent never came is marked as an orphan. */
export function treeOf(spans) {
  const linesOf = (span, depth) => [
    `${'  '.repeat(depth)}${span.name}${span.isError ? ` (${span.attributes['error.type']})` : ''}`,
    ...inOrder
      .filter((child) => child.parentSpanId === span.spanId && child.traceId === span.traceId)
      .flatMap((child) => linesOf(child, depth + 1)),
  ];
  const inOrder = spans.toSorted((a, b) => a.start - b.start || a.end - b.end);
  return inOrder
    .filter(({ parentSpanId }) => !spans.some(({ spanId }) => spanId === parentSpanId))
    .flatMap((top) => [...(top.parentSpanId ? ['ORPHAN'] : []), ...linesOf(top, 0)]);
}
