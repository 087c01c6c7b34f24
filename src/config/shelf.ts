import { readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { codeOf, messageOf } from '../system/errors.ts';
import type { Home } from './home.ts';
import type { Parsed, Problem } from './problems.ts';
import { offered, parseSkill, type Skill } from './skill.ts';
import { readTextFile, stampOf } from './text-file.ts';

/** Collections sort their skills into folders of topics. This also bounds a link that leads back to its own folder. */
const MAX_DEPTH = 6;

/** Of hidden folders, only those in which other runtimes keep skills are looked into. */
const PASSED_OVER = /^\.(?!claude$|agents$)|^node_modules$|^(README|LICEN[CS]E)\b/i;

/** The skills of a home. Like the roster it checks each file's stamp, so an edit holds from the next use. */
export class Shelf {
  readonly #home: Home;
  #loaded = new Map<string, { stamp?: string; skill: Parsed<Skill> }>();

  constructor(home: Home) {
    this.#home = home;
  }

  /** Sorted by name. One that cannot be read is a problem, and costs no other. */
  all(): { skills: Skill[]; problems: Problem[] } {
    const problems: Problem[] = [];
    const paths = this.#find(this.#home.skills, 0, problems);
    this.#loaded = new Map(paths.map((path) => [path, this.#refresh(path)]));

    const skills = new Map<string, Skill>();
    for (const [path, { skill }] of this.#loaded) {
      const first = skill.ok ? skills.get(skill.value.name) : undefined;
      if (!skill.ok) problems.push(...skill.problems);
      else if (!first) skills.set(skill.value.name, skill.value);
      else {
        const message = `${this.#inHome(first.folder)} has this name too, so this skill is left out`;
        problems.push({ file: this.#inHome(path), field: 'name', message });
      }
    }
    return { skills: [...skills.values()].toSorted((a, b) => (a.name < b.name ? -1 : 1)), problems };
  }

  /** Each SKILL.md, unread. */
  files(): string[] {
    return this.#find(this.#home.skills, 0, []);
  }

  get folder(): string {
    return this.#home.skills;
  }

  matching(patterns: readonly string[]): Skill[] {
    return offered(this.all().skills, patterns);
  }

  #find(folder: string, depth: number, problems: Problem[]): string[] {
    try {
      const names = readdirSync(folder).toSorted();
      const own = depth > 0 && names.find((name) => name.toUpperCase() === 'SKILL.MD');
      if (own) return [join(folder, own)];
      return names
        .filter((name) => depth < MAX_DEPTH && !PASSED_OVER.test(name))
        .flatMap((name) => {
          const found = this.#find(join(folder, name), depth + 1, problems);
          if (depth === 0 && found.length === 0)
            problems.push({
              file: this.#inHome(join(folder, name)),
              message: 'holds no skill, which is a folder with a SKILL.md in it',
            });
          return found;
        });
    } catch (error) {
      if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR')
        problems.push({ file: this.#inHome(folder), message: messageOf(error) });
      return [];
    }
  }

  #refresh(path: string): { stamp?: string; skill: Parsed<Skill> } {
    const [stamp, before] = [stampOf(path), this.#loaded.get(path)];
    if (before && before.stamp === stamp) return before;
    const [file, folder] = [this.#inHome(path), dirname(path)];
    const source = readTextFile(path, file);
    return { stamp, skill: source.ok ? parseSkill(source.value, { file, folder }) : source };
  }

  #inHome(path: string): string {
    return relative(this.#home.root, path);
  }
}
