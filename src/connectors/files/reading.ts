import { z } from 'zod';
import { count } from '../../system/text.ts';
import type { BuiltIn } from '../../tools/built-in.ts';
import { Reading } from '../../tools/caller.ts';
import type { ConnectorPlace } from '../connector.ts';
import { noSuchFile } from './changes.ts';
import { load } from './disk.ts';
import { fileTool, pathArgument } from './file-tool.ts';
import { admit, labelsOf } from './territory.ts';
import { decode, plain } from './text.ts';
import { list, search } from './walk.ts';

export const readingTools = (place: ConnectorPlace): BuiltIn[] => [
  fileTool(place, {
    name: 'file_read',
    description:
      'Read a text file in your workspace or in a folder that the owner allowed. Does NOT read PDFs, images or other binary files.',
    risk: 'green',
    input: z.strictObject({ path: pathArgument }),
    run({ path }, territory) {
      const real = admit(territory, path, 'read');
      const file = load(real);
      if (!file) throw noSuchFile();
      const text = decode(file.bytes);
      const shown = text
        ? plain(text)
        : `This is a binary file of ${count(file.bytes.length, 'byte')}, not text.`;
      return new Reading(shown, labelsOf(territory, real));
    },
  }),
  fileTool(place, {
    name: 'file_list',
    description:
      'List the files in a folder, with their sizes; by default your workspace. Does NOT show what they hold.',
    risk: 'green',
    input: z.strictObject({ path: pathArgument.default('.'), recursive: z.boolean().default(false) }),
    run: ({ path, recursive }, territory, { signal }) =>
      list({ territory, start: admit(territory, path, 'read'), signal }, recursive),
  }),
  fileTool(place, {
    name: 'file_search',
    description:
      'Find the lines that hold some text, ignoring case, in a file or in all files below a folder. Does NOT take patterns, and does not search file names.',
    risk: 'green',
    input: z.strictObject({
      text: z
        .string()
        .min(1)
        .max(200)
        .regex(/^[^\n]*$/, 'must be one line'),
      path: pathArgument.default('.'),
    }),
    run: ({ text, path }, territory, { signal }) =>
      search({ territory, start: admit(territory, path, 'read'), signal }, text, place.redact),
  }),
];
