/** One skill, in the open SKILL.md format. Skills are written for other programs too, so whatever can be read is. */
import { basename } from 'node:path';
import { propertyOf } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { splitFrontMatter } from './front-matter.ts';
import { matcherOfAny } from './patterns.ts';
import { failure, type Parsed } from './problems.ts';
import { parseYaml } from './yaml.ts';

const MAX_NAME = 64;

/** A longer one is cut when it is shown, after its secrets have been hidden. */
export const MAX_DESCRIPTION = 1024;

export interface Skill {
  name: string;
  description: string;
  body: string;
  folder: string;
  /** Its author meant it to be started by a person alone. */
  hidden: boolean;
}

/** Those that an agent with these patterns is offered. */
export function offered(skills: readonly Skill[], patterns: readonly string[]): Skill[] {
  const matches = matcherOfAny(patterns.map((pattern) => pattern.normalize()));
  return skills.filter(({ name, hidden }) => !hidden && matches(name));
}

/** Of the front matter, few keys are read. `allowed-tools` is not among them, so it grants nothing. */
export function parseSkill(
  source: string,
  { file, folder }: { file: string; folder: string },
): Parsed<Skill> {
  const parts = splitFrontMatter(source.replace(/^\s*<!--.*?-->\s*(?=---)/s, ''));
  if (typeof parts === 'string') return failure({ file, line: 1, message: parts });
  const yaml = parseYaml(parts.frontMatter, file, parts.linesBefore);
  const read = (key: string): string => {
    const value = yaml.ok ? propertyOf(yaml.value.data, key) : undefined;
    return typeof value === 'string' || typeof value === 'boolean'
      ? String(value)
      : asWritten(parts.frontMatter, key);
  };

  const description = `${read('description')} ${read('when_to_use')}`.replace(/\s+/g, ' ').trim();
  if (description === '')
    return failure({
      file,
      line: 1,
      field: 'description',
      message: 'required; say when the skill is of use',
    });
  const name = oneLine(read('name') || basename(folder), MAX_NAME).normalize();
  const hidden = /^(true|yes)\b/i.test(read('disable-model-invocation'));
  return { ok: true, value: { name, description, body: parts.body, folder, hidden } };
}

/** Many published skills are not valid YAML, most for a colon in their description. */
function asWritten(frontMatter: string, key: string): string {
  const [, value = ''] = new RegExp(`^${key}:(.*(?:\\n+[ \\t].*)*)`, 'm').exec(frontMatter) ?? [];
  return value
    .trim()
    .replace(/^[|>][+-]?\s/, '')
    .replace(/^(["'])(.*)\1$/s, '$2');
}
