import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/system/programs.ts';
import { makeHome } from '../support/home.ts';

test("a folder or a plain file with a program's name does not hide the program further along the PATH", () => {
  const { root } = makeHome({ 'a/tool/README': '', 'b/tool': '', 'c/tool': '#!/bin/sh' });
  chmodSync(`${root}/c/tool`, 0o755);
  expect(findProgram(['tool'], `${root}/a:${root}/b:${root}/c`)).toBe(`${root}/c/tool`);
});
