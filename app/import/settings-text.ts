/** Adds to `arnes.yaml`, and keeps what the owner wrote there. */
import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, isScalar, parseDocument } from 'yaml';
import { parseYaml } from '../../src/config/yaml.ts';
import { UsageError } from '../../src/system/errors.ts';
import { isRecord, parseJson } from '../../src/system/text.ts';
import { asYaml, SETTINGS } from './plan/desk.ts';
import type { Setting } from './plan/draft.ts';

const HEADER = '# Settings for the whole fleet. `arnes check` validates this home.\n';

/** With this schema every value is text, so that a `0755` or a `1.10` is written back as it stood. */
const parse = (text: string): Document => parseDocument(text, { schema: 'failsafe' });

const nested = ([key, ...rest]: string[], value: unknown): unknown =>
  key === undefined ? value : { [key]: nested(rest, value) };

const merged = (base: unknown, added: unknown): unknown =>
  isRecord(base) && isRecord(added)
    ? {
        ...base,
        ...Object.fromEntries(Object.entries(added).map(([key, value]) => [key, merged(base[key], value)])),
      }
    : added;

function graft(map: unknown, from: unknown): void {
  if (!isMap(map) || !isMap(from)) return;
  for (const pair of from.items) {
    const there = map.items.find(({ key }) => String(key) === String(pair.key));
    if (!there) map.items.push(pair);
    else if (isMap(there.value)) graft(there.value, pair.value);
    else if (isScalar(there.value) || there.value === null) there.value = pair.value;
  }
}

/** @throws UsageError if the result would not mean what the file and the additions do. */
export function withSettings(source: string, settings: Setting[]): string {
  const added = settings.reduce<unknown>((all, { path, value }) => merged(all, nested(path, value)), {});
  const before = parseYaml(source, SETTINGS);
  const data = before.ok && isRecord(before.value.data) ? before.value.data : {};
  const sections = Object.entries(isRecord(added) ? added : {});
  const [inside, beside] = [true, false].map((isThere) =>
    sections.filter(([key]) => Object.hasOwn(data, key) === isThere),
  );

  let text = source.trim() === '' ? HEADER : source;
  const document = parse(text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length)));
  if (inside?.length && document.errors.length === 0) {
    graft(document.contents, parse(asYaml(Object.fromEntries(inside))).contents);
    text = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  }
  text = [`${text.trimEnd()}\n`, ...(beside ?? []).map(([key, value]) => asYaml({ [key]: value }))].join(
    '\n',
  );

  const after = parseYaml(text, SETTINGS);
  if (after.ok && isDeepStrictEqual(after.value.data, parseJson(JSON.stringify(merged(data, added)))))
    return text;
  throw new UsageError(
    `Cannot add to ${SETTINGS} without changing what it says. Write ${sections.map(([key]) => key).join(', ')} as plain indented keys, with no alias, and import again. Nothing was changed.`,
  );
}
