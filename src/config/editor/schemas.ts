/** The JSON Schemas by which an editor completes and checks a home's files. They take all that Arnés takes. */
import { agentFields } from '../agent-fields.ts';
import { casesSchema } from '../cases.ts';
import type { JsonSchema } from '../json-schema.ts';
import type { Path } from '../problems.ts';
import { settingsSchema } from '../settings.ts';
import { OF_AGENT, OF_CASES, OF_SETTINGS } from './descriptions.ts';
import { anyOf, formsOf } from './forms.ts';

export const FILE_KINDS = ['settings', 'agent', 'cases'] as const;
export type FileKind = (typeof FILE_KINDS)[number];

const KINDS = {
  settings: {
    title: 'Arnés: arnes.yaml',
    schema: settingsSchema,
    descriptions: { ...OF_AGENT, ...OF_SETTINGS },
  },
  agent: { title: "Arnés: an agent's front matter", schema: agentFields, descriptions: OF_AGENT },
  cases: { title: "Arnés: an agent's saved cases", schema: casesSchema, descriptions: OF_CASES },
};

/** In draft 7, which every editor reads. */
export function editorSchema(kind: FileKind): JsonSchema {
  const { title, schema, descriptions } = KINDS[kind];
  const describe = (path: Path): string | undefined => {
    const keys = path.filter((step) => typeof step === 'string' && step !== '*');
    const table = keys[0] === 'defaults' && keys.length > 1 ? OF_AGENT : descriptions;
    return keys.map((_, start) => table[keys.slice(start).join('.')]).find(Boolean);
  };
  const forms = formsOf(schema, { path: [], hasSecrets: kind === 'settings', describe });
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title,
    ...anyOf([...forms, { type: 'null' }]),
  };
}
