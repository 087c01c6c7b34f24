import { Argument, type Command } from 'commander';
import { editorSchema, FILE_KINDS, type FileKind } from '../../../src/config/editor/schemas.ts';
import { SETTINGS_MODELINE, writeEditorFiles } from '../../operations/editor-files.ts';
import { invocation } from '../invocation.ts';

export function define(command: Command): void {
  command
    .description('print a JSON Schema for editors')
    .addArgument(new Argument('[kind]', 'the kind of file').choices(FILE_KINDS).default('settings'))
    .option('--write', 'write all of them into the home, where editors find them')
    .action((kind: FileKind, { write }: { write?: boolean }) => {
      const { place, print } = invocation(command);
      if (!write) {
        const schema = editorSchema(kind);
        return print(schema, () => JSON.stringify(schema, null, 2));
      }
      const written = writeEditorFiles(place.home);
      print({ home: place.home.root, written }, () =>
        [
          `Wrote in ${place.home.root}:`,
          ...written.map((file) => `  ${file}`),
          '',
          'Any editor with the YAML language server finds the schema if arnes.yaml begins with:',
          `  ${SETTINGS_MODELINE}`,
        ].join('\n'),
      );
    });
}
