import { realpathSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { Shelf } from '../../../src/config/shelf.ts';
import { parseSkill, type Skill } from '../../../src/config/skill.ts';
import { MAX_FILE_BYTES } from '../../../src/config/text-file.ts';
import { oneLine } from '../../../src/system/text.ts';
import { isFile, isFolder } from '../read/files.ts';
import type { Profile } from '../read/source.ts';
import { treeOf } from './copies.ts';
import type { Desk } from './desk.ts';

/** The shelf looks six folders deep. */
const MOST_DEPTH = 5;

export interface Shelved extends Pick<Skill, 'name' | 'body' | 'hidden'> {
  /** Each name by which a job may ask for it. */
  aliases: string[];
}

/** The skills of the home, and those that are on their way. */
export class Skills {
  readonly added: string[] = [];
  readonly #desk: Desk;
  readonly #bodies: Map<string, string>;
  readonly #bySource = new Map<string, Shelved | undefined>();

  constructor(desk: Desk) {
    this.#desk = desk;
    this.#bodies = new Map(new Shelf(desk.home).all().skills.map(({ name, body }) => [name, body]));
  }

  of(profile: Profile): Shelved[] {
    return profile.skills.flatMap((shelf) =>
      this.#find(shelf, 0).flatMap((file) => {
        const real = realpathSync(file);
        if (!this.#bySource.has(real)) this.#bySource.set(real, this.#bring(file, shelf));
        return this.#bySource.get(real) ?? [];
      }),
    );
  }

  #find(folder: string, depth: number): string[] {
    const names = this.#desk.files.names(folder).filter((name) => !/^\.|^node_modules$/.test(name));
    const own = depth > 0 && names.find((name) => name.toUpperCase() === 'SKILL.MD');
    if (own) return isFile(join(folder, own)) ? [join(folder, own)] : [];
    return names.flatMap((name) =>
      depth < MOST_DEPTH && isFolder(join(folder, name)) ? this.#find(join(folder, name), depth + 1) : [],
    );
  }

  #bring(file: string, shelf: string): Shelved | undefined {
    const { files, ledger, draft, vault } = this.#desk;
    const [folder, text] = [join(file, '..'), files.text(file)];
    if (text === undefined) return undefined;
    const place = relative(shelf, folder);
    const source = described(vault.hide(text, basename(folder)), folder);
    const parsed = parseSkill(source, { file, folder });
    if (!parsed.ok) return files.note(file, `is not carried over: ${parsed.problems[0]?.message}`);
    if (Buffer.byteLength(source) > MAX_FILE_BYTES)
      return files.note(file, 'is not carried over: it is over 1 MiB');
    const { name: was, body, hidden } = parsed.value;
    const shelved = {
      body,
      hidden,
      aliases: [was, place, basename(folder)].map((one) => one.normalize().toLowerCase()),
    };
    if (ledger.known('skill', folder) === undefined && this.#bodies.get(was) === body)
      return { ...shelved, name: was };

    const name = ledger.name('skill', folder, was, (one) => this.#bodies.has(one));
    if (this.#bodies.has(name) && ledger.isDone(`skill ${folder}`)) return { ...shelved, name };
    if (!ledger.isFirst(`skill ${folder}`)) return undefined;
    const target = ledger.name('folder', folder, join('skills', place), (one) => draft.has(one));
    const tree = treeOf(folder, was, this.#desk);
    tree.files.set(basename(file), { text: name === was ? source : withField(source, 'name', name) });
    for (const [path, content] of tree.files) draft.add(join(target, path), content);
    this.#bodies.set(name, body);
    this.added.push(name);
    return { ...shelved, name };
  }
}

function withField(source: string, key: string, value: string): string {
  const [, fields = '', rest = `---\n${source}`] =
    /^\s*---[ \t]*\n(.*?)^(---.*)/ms.exec(source.trimStart().startsWith('---') ? source : '') ?? [];
  const others = fields.replace(new RegExp(`^${key}:.*\\n`, 'm'), '');
  return `---\n${key}: ${JSON.stringify(value)}\n${others}${rest}`;
}

/** Arnés needs a description, and Hermes takes the first line for one. */
function described(source: string, folder: string): string {
  const parsed = parseSkill(source, { file: '', folder });
  if (parsed.ok || parsed.problems[0]?.field !== 'description') return source;
  const lines = source.replace(/^\s*---.*?\n---/s, '').split('\n');
  const first = lines.find((line) => /^[^#\s]/.test(line)) ?? basename(folder);
  return withField(source, 'description', oneLine(first, 200));
}
