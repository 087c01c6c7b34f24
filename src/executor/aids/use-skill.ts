import { readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import { describeProblem } from '../../config/problems.ts';
import type { Skill } from '../../config/skill.ts';
import { unknown } from '../../config/suggest.ts';
import { readTextFile } from '../../config/text-file.ts';
import { matchTools } from '../../ranking/rank-tools.ts';
import { oneLine, shorten } from '../../system/text.ts';
import { toolError } from '../../tools/tool.ts';
import { skillsOf } from '../execution.ts';
import { defineAid } from './aid.ts';

const MOST_LISTED = { files: 100, skills: 8 };

export const useSkill = defineAid({
  description:
    "Load a skill's instructions, or one of the files that come with it. Does NOT run its scripts.",
  input: z.object({
    name: z.string().max(1000),
    file: z.string().max(1000).optional().describe("A path in the skill's folder"),
  }),
  run({ name, file }, { toolbox }, agent) {
    const skills = skillsOf(agent, toolbox);
    const skill = skills.find((one) => one.name === name.normalize());
    if (!skill) throw toolError('not_found', whyNone(name, skills));
    return file ? readWithin(skill, file, toolbox.shelf.folder) : instructionsOf(skill);
  },
});

function whyNone(name: string, skills: Skill[]): string {
  const likely = matchTools(name, skills)
    .slice(0, MOST_LISTED.skills)
    .flatMap((match) => skills.filter((skill) => skill.name === match))
    .map((skill) => `- ${skill.name}: ${oneLine(skill.description, 200)}`);
  return [
    unknown(
      'skill',
      name,
      skills.map((skill) => skill.name),
    ),
    ...likely,
  ].join('\n');
}

function instructionsOf({ body, folder }: Skill): string {
  const files = [];
  for (const path of filesIn(folder)) {
    const file = relative(folder, path);
    if (file.toUpperCase() !== 'SKILL.MD') files.push(file);
    if (files.length === MOST_LISTED.files) break;
  }
  // Other runtimes fill these in, so published skills name their scripts by them.
  const text = body
    .replace(/\{baseDir\}|\$\{(CLAUDE|HERMES)_SKILL_DIR\}/g, () => folder)
    .replaceAll('${CLAUDE_PLUGIN_ROOT}/skills', () => dirname(folder));
  return files.length > 0
    ? `${text}\n\n[arnes] The skill's folder is ${folder}. Its files: ${files.join(', ')}`
    : text;
}

function* filesIn(folder: string): Generator<string> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (/^\.|^node_modules$/.test(entry.name)) continue;
    if (entry.isDirectory()) yield* filesIn(join(folder, entry.name));
    else yield join(folder, entry.name);
  }
}

function readWithin({ name, folder }: Skill, file: string, shelf: string): string {
  // Skills of one collection share files.
  const path = [folder, shelf].map((root) => realFileWithin(root, resolve(folder, file))).find(Boolean);
  if (!path)
    throw toolError('not_found', `The skill ${name} has no file ${JSON.stringify(shorten(file, 200))}.`);
  const text = readTextFile(path, file);
  if (!text.ok) throw toolError('not_found', text.problems.map(describeProblem).join('; '));
  return text.value;
}

/** Neither `..` nor a link leads out of the folder, and a hidden file, such as `.env`, is not there. */
function realFileWithin(folder: string, file: string): string | undefined {
  try {
    const path = realpathSync(file);
    const parts = relative(realpathSync(folder), path).split(sep);
    return parts.every((part) => !part.startsWith('.')) && statSync(path).isFile() ? path : undefined;
  } catch {
    return undefined;
  }
}
