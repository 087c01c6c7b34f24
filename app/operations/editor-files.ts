/** The files by which an editor finds the schemas of a home's files. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { editorSchema, FILE_KINDS, type FileKind } from '../../src/config/editor/schemas.ts';
import { type Home, requireHome } from '../../src/config/home.ts';

const VS_CODE = '.vscode/settings.json';

const schemaFile = (kind: FileKind): string => `.schemas/${kind}.json`;

/** The YAML language server reads it in any editor, and takes the path from the file that has the line. */
export const SETTINGS_MODELINE = `# yaml-language-server: $schema=${schemaFile('settings')}`;

const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Each file, by its path. */
export const editorFiles = (): Record<string, string> => ({
  ...Object.fromEntries(FILE_KINDS.map((kind) => [schemaFile(kind), asJson(editorSchema(kind))])),
  [VS_CODE]: asJson({
    'yaml.schemas': {
      [`./${schemaFile('settings')}`]: 'arnes.yaml',
      [`./${schemaFile('cases')}`]: 'evals/*.yaml',
    },
  }),
});

/** Writes the schemas anew, and gives the files written. An editor's settings that are there already are the owner's. */
export function writeEditorFiles(home: Home): string[] {
  requireHome(home);
  const files = Object.entries(editorFiles()).filter(
    ([file]) => file !== VS_CODE || !existsSync(join(home.root, file)),
  );
  for (const [file, text] of files) {
    mkdirSync(dirname(join(home.root, file)), { recursive: true });
    writeFileSync(join(home.root, file), text);
  }
  return files.map(([file]) => file);
}
