import { basename, join } from 'node:path';
import { MAX_FILE_BYTES, readTextFile } from '../../../src/config/text-file.ts';
import type { Profile } from '../read/source.ts';
import { type Desk, slug } from './desk.ts';
import { withOurWords } from './wording.ts';

export interface Persona {
  name: string;
  text: string;
}

/** One that the owner has since deleted is not brought back. */
export function planPersonas(profile: Profile, desk: Desk): Persona[] {
  const { home, files, ledger, draft, vault } = desk;
  return profile.personas.flatMap((path) => {
    const wanted = slug([profile.name, basename(path, '.md')].join('-').toLowerCase(), 48);
    const given = files.text(path) ?? '';
    // A fresh installation has a file with nothing but a comment in it.
    if (given.replace(/<!--.*?-->|^#.*?$/gms, '').trim() === '') return [];
    if (Buffer.byteLength(given) > MAX_FILE_BYTES / 2)
      return files.note(path, 'is not carried over: it is over 512 KiB') ?? [];
    const text = withOurWords(vault.hide(given, wanted));
    const name = ledger.name('persona', path, wanted, (one) => {
      const there = readTextFile(join(home.personas, `${one}.md`), one);
      return draft.has(`personas/${one}.md`) && !(there.ok && there.value === text);
    });
    const isGone = !draft.has(`personas/${name}.md`);
    if (ledger.isFirst(`persona ${path}`)) draft.add(`personas/${name}.md`, { text });
    else if (isGone) return [];
    return { name, text };
  });
}
