import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { replaceFile } from '../../src/system/files.ts';
import { makeHome } from '../support/home.ts';

test('a file is replaced, and a replacement that fails leaves no draft', () => {
  const { root, read } = makeHome({ list: 'old', 'folder/inside': '' });
  replaceFile(`${root}/list`, 'new');
  expect(() => replaceFile(`${root}/folder`, 'new')).toThrow('EISDIR');
  expect([read('list'), readdirSync(root)]).toEqual(['new', ['folder', 'list']]);
});
