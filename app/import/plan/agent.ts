/** One job as an agent's file. */
import { join } from 'node:path';
import { agentFields } from '../../../src/config/agent-fields.ts';
import { DEFAULT_BUDGETS } from '../../../src/config/budgets.ts';
import { MAX_TIMER_MS } from '../../../src/config/duration.ts';
import { validate } from '../../../src/config/fields.ts';
import { MAX_FILE_BYTES } from '../../../src/config/text-file.ts';
import { tokensOf } from '../../../src/models/tokens.ts';
import { oneLine, parseJson } from '../../../src/system/text.ts';
import { isFile } from '../read/files.ts';
import type { Profile, Work } from '../read/source.ts';
import { copyOf } from './copies.ts';
import { type Bot, planDelivery } from './delivery.ts';
import { asDuration, asYaml, type Desk, MOST_NAME, type Note, note, slug } from './desk.ts';
import type { Content } from './draft.ts';
import { planModels } from './models.ts';
import { type Needs, needsOf } from './needs.ts';
import type { Persona } from './personas.ts';
import { audienceNotes, policyNotes, powersOf, readsPrivate } from './policy.ts';
import { type Planned, planProgram, type Scripts } from './programs.ts';
import type { Timetable } from './schedule.ts';
import type { Server } from './servers.ts';
import type { Shelved } from './skills.ts';
import { withOurWords } from './wording.ts';

/** What the jobs of one profile share. */
export interface Shared {
  profile: Profile;
  personas: Persona[];
  skills: Shelved[];
  scripts: Scripts;
  servers: Server[];
  namedTools: ReadonlyMap<Server, string[]>;
  bot?: Bot;
  hasSearch: boolean;
  /** The home's, after the import. */
  timezone: string;
  /** The agent of the job with this id or name. */
  agentOf(job: string): string | undefined;
}

export interface Subject {
  agent: string;
  /** The comment by which its file is known. */
  mark: string;
  /** Its name in the source. */
  title?: string;
  work: Work;
  timetable: Timetable;
}

export interface Written {
  text: string;
  /** Copies of the files that its prompt names, by their paths in the home. */
  workspace: Map<string, Content>;
  notes: Note[];
  remarks: string[];
}

interface Part {
  fields: object;
  body: string;
  notes: Note[];
  isPrivate: boolean;
  workspace?: Map<string, Content>;
}

const skillNamed = (name: string, skills: Shelved[]): Shelved | undefined =>
  skills.find(({ aliases }) => aliases.includes(name.replace(/^\//, '').normalize().toLowerCase()));

/** What its skills say counts, as the job did what they say. */
export function needsOfJob(work: Work, { skills, servers }: Pick<Shared, 'skills' | 'servers'>): Needs {
  const texts = [work.prompt, ...work.skills.map((name) => skillNamed(name, skills)?.body ?? '')];
  const isFed = [work.before, work.watch, work.outputs.find((job) => !/^self$/i.test(job))].some(Boolean);
  return needsOf(withOurWords(texts.join('\n'), servers), work.allowed, servers, isFed);
}

/** A string says why it cannot be carried over. */
export function writeAgent(subject: Subject, shared: Shared, desk: Desk): Written | string {
  const { agent, mark, title, work, timetable } = subject;
  const { vault } = desk;
  if (Buffer.byteLength(work.prompt) > MAX_FILE_BYTES / 2) return 'its prompt is over the limit of 512 KiB';
  const programs = programsOf(subject, shared, desk);
  const part: Part = work.command
    ? { fields: {}, body: '', notes: [], isPrivate: true }
    : modelPart(subject, shared, desk);
  const delivery = planDelivery(work.targets, agent, shared.bot, desk);
  const about = [title && slug(title, MOST_NAME) !== title ? title : [], work.description ?? []]
    .flat()
    .join(': ');
  const fields = {
    description: oneLine(vault.redact(about), 1024) || undefined,
    schedule: timetable.schedule?.text,
    timezone: timetable.timezone === shared.timezone ? undefined : timetable.timezone,
    ...Object.fromEntries(programs.map(([key, { fields: own }]) => [key, own])),
    ...part.fields,
    deliver: delivery.deliver,
  };
  const valid = validate(agentFields, parseJson(JSON.stringify(fields)), (path, message) => ({
    file: '',
    message: `its \`${path.join('.')}\` would not be valid: ${message}`,
  }));
  if (!valid.ok) return valid.problems.map(({ message }) => message).join('; ');

  const differences = [
    ...timetable.differences,
    ...programs.flatMap(([, one]) => one.differences),
    ...work.differences,
  ];
  return {
    text: `---\n# ${mark}\n${asYaml(fields)}---\n${part.body}`,
    workspace: part.workspace ?? new Map<string, Content>(),
    notes: [
      ...part.notes,
      ...(part.isPrivate ? audienceNotes(delivery.audiences) : []),
      ...delivery.notes,
      ...differences.map((why) => note(why)),
    ],
    remarks: [...new Set(programs.flatMap(([, { remarks }]) => remarks))],
  };
}

function programsOf({ agent, work }: Subject, { profile, scripts }: Shared, desk: Desk): [string, Planned][] {
  return (['watch', 'before', 'command'] as const).flatMap((key): [string, Planned][] => {
    const source = work[key];
    if (source === undefined) return [];
    if ('argv' in source)
      return [[key, planProgram(source, { agent, isCommand: key === 'command', profile, scripts, desk })]];
    return [[key, { fields: { url: desk.vault.setting(source.url, agent) }, differences: [], remarks: [] }]];
  });
}

function modelPart({ agent, work }: Subject, shared: Shared, desk: Desk): Part {
  const { profile, personas, servers, hasSearch, namedTools } = shared;
  const hidden = desk.vault.hide(work.prompt, agent);
  const prompt = withOurWords(hidden, servers)
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])\p{Cc}/gu, ' ');
  const needs = needsOfJob({ ...work, prompt: hidden }, shared);
  const powers = powersOf(needs, work, hasSearch);
  const { model, notes: ofModels } = planModels(work.models, profile, desk);
  const skills = work.skills.map((name) => ({ name, found: skillNamed(name, shared.skills) }));
  const loaded = [...new Set(skills.flatMap(({ found }) => (found && !found.hidden ? found.name : [])))];
  const sources = work.outputs.map((job) => ({
    job,
    found: /^self$/i.test(job) ? agent : shared.agentOf(job),
  }));
  const outputs = [...new Set(sources.flatMap(({ found }) => (found === agent ? 'self' : (found ?? []))))];
  const workspace = powers.tools.includes('file_read')
    ? workspaceOf(prompt, agent, profile, desk)
    : undefined;

  const task = [
    loaded.length > 0 &&
      `First load ${loaded.length > 1 ? 'the skills' : 'the skill'} ${loaded.join(', ')} with use_skill.`,
    'Do the job that your instructions describe.',
    work.workdir && powers.tools.includes('file_read') && `Its relative paths lie in ${work.workdir}.`,
    'Your answer is delivered for you. If there is nothing to report, answer [SILENT] and nothing else.',
  ];
  const differences = [
    hidden !== work.prompt &&
      "its prompt held a secret, which is now in .env and reaches no model; `web.headers` can send it to a host, or a command's `env` give it to a program",
    ...skills.map(({ name, found }) =>
      found
        ? found.hidden && `its skill ${name} has \`disable-model-invocation\`, so it is not offered`
        : `its skill ${name} was not found`,
    ),
    ...sources.map(
      ({ job, found }) => !found && `it was given the output of the job ${job}, which is not carried over`,
    ),
  ];
  return {
    fields: {
      model,
      persona: personas.length > 0 ? personas.map(({ name }) => name) : undefined,
      ...powers,
      skills: loaded.length > 0 ? loaded : undefined,
      outputs: outputs.length > 0 ? outputs : undefined,
      limits: work.timeoutMs && { timeout: asDuration(Math.min(Math.ceil(work.timeoutMs), MAX_TIMER_MS)) },
      context: contextFor(personas, prompt),
      task: task.filter(Boolean).join(' '),
    },
    body: prompt && `${prompt}\n`,
    notes: [
      ...policyNotes({ agent, profile, work, needs, powers, hasSearch, namedTools }, desk),
      ...ofModels,
      ...differences.flatMap((why) => (why ? note(why) : [])),
      ...(workspace?.size
        ? [note(`it has its own copy of ${[...workspace.keys()].join(', ')}, which other agents do not see`)]
        : []),
    ],
    isPrivate: readsPrivate(work, powers),
    workspace,
  };
}

/** Undefined where the usual budget is enough. */
export function contextFor(personas: Persona[], instructions: string): { instructions: number } | undefined {
  const size = tokensOf([...personas.map(({ text }) => text), instructions].join('\n\n'));
  return size > DEFAULT_BUDGETS.instructions * 0.9
    ? { instructions: Math.ceil(size / 800) * 1000 }
    : undefined;
}

/** The files of the source's one workspace that a prompt names by a relative path. */
function workspaceOf(
  prompt: string,
  agent: string,
  { workspace }: Profile,
  desk: Desk,
): Map<string, Content> {
  const copies = new Map<string, Content>();
  if (workspace === undefined) return copies;
  for (const name of prompt.match(/(?<![\w/:.~-])[\p{L}\w][\p{L}\w./-]{0,200}\.\w{1,8}\b/gu) ?? []) {
    const path = join(workspace, name);
    const copy = !name.includes('..') && isFile(path) && copyOf(path, agent, desk);
    if (typeof copy === 'object') copies.set(join('workspace', agent, name), copy);
  }
  return copies;
}
