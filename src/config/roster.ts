import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ifExists } from '../system/errors.ts';
import { type Agent, agentFile, parseAgent } from './agent.ts';
import { stampOfPersonas } from './personas.ts';
import { describeProblem, failure, type Parsed, type Problem } from './problems.ts';
import type { Surroundings } from './references.ts';
import { unknown } from './suggest.ts';
import { readTextFile, stampOf } from './text-file.ts';

const AGENT_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,63}$/u;

export interface RosterEntry {
  name: string;
  /** The last good version. Without one the agent is dead. */
  agent?: Agent;
  /** What is wrong with the file as it stands. */
  problems: Problem[];
}

interface Loaded {
  path: string;
  stamp: string;
  /** The tools that its patterns were matched against. */
  tools: Surroundings['tools'];
  /** The personas' stamp, if it may have one. */
  personas?: string;
  entry: RosterEntry;
}

/**
 * The agents of a home. Each look checks the file's stamp, so an edit holds from the next use with no watcher to
 * miss it. An entry stays the same object until its file, a persona or the home's set of tools changes.
 */
export class Roster {
  readonly #folder: string;
  readonly #around: Surroundings;
  readonly #revise: (agent: Agent) => Agent;
  readonly #loaded = new Map<string, Loaded>();

  constructor(folder: string, around: Surroundings, revise = (agent: Agent): Agent => agent) {
    this.#folder = folder;
    this.#around = around;
    this.#revise = revise;
  }

  /** The same files, with each agent changed as it is read. */
  revised(revise: (agent: Agent) => Agent): Roster {
    return new Roster(this.#folder, this.#around, (agent) => revise(this.#revise(agent)));
  }

  all(): RosterEntry[] {
    const files = (ifExists(() => readdirSync(this.#folder)) ?? []).filter((file) =>
      /^[^.].*\.md$/i.test(file),
    );
    const entries = files
      .toSorted()
      .flatMap((file) => this.#refresh(file.slice(0, -3).normalize(), join(this.#folder, file)) ?? []);
    const present = new Set(entries.map(({ name }) => name));
    for (const name of this.#loaded.keys()) if (!present.has(name)) this.#loaded.delete(name);
    return entries;
  }

  /** The agent, or the reason why there is none to run. */
  find(typed: string): Agent | string {
    const name = typed.normalize();
    const known = this.#loaded.get(name);
    const entry =
      (known && this.#refresh(name, known.path)) ?? this.all().find((other) => other.name === name);
    if (!entry) return unknown('agent', typed, this.#loaded.keys());
    return entry.agent ?? `agent "${name}" cannot run: ${entry.problems.map(describeProblem).join('; ')}`;
  }

  /** Adopts the versions that the hub still runs, for files that were edited badly before this process began. */
  keep(sources: Readonly<Record<string, string>>): void {
    for (const entry of this.all()) {
      const source = entry.agent || !Object.hasOwn(sources, entry.name) ? undefined : sources[entry.name];
      const parsed = source === undefined ? undefined : parseAgent(entry.name, source, this.#around);
      if (parsed?.ok) entry.agent = this.#revise(parsed.value);
    }
  }

  /** What a file of this name and text would be. */
  parse(name: string, source: string): Parsed<Agent> {
    if (AGENT_NAME.test(name)) return parseAgent(name, source, this.#around);
    const message = 'rename the file: a name is up to 64 letters, digits, dots, dashes and underscores';
    return failure({ file: agentFile(name), message });
  }

  /** Where the agent's file is, or would be. */
  pathOf(name: string): string {
    return this.#loaded.get(name)?.path ?? join(this.#folder, `${name}.md`);
  }

  #refresh(name: string, path: string): RosterEntry | undefined {
    const stamp = stampOf(path);
    if (stamp === undefined) return undefined;
    const before = this.#loaded.get(name);
    const { tools, defaults, personas: folder } = this.#around;
    const isSame = before?.stamp === stamp && before.tools === tools;
    if (isSame && (before.personas === undefined || before.personas === stampOfPersonas(folder)))
      return before.entry;
    const source = readTextFile(path, agentFile(name));
    const mayHavePersona = defaults.persona || (source.ok && source.value.includes('persona'));
    const personas = mayHavePersona ? stampOfPersonas(folder) : undefined;
    const parsed = source.ok ? this.parse(name, source.value) : source;
    const entry = parsed.ok
      ? { name, agent: this.#revise(parsed.value), problems: [] }
      : { name, agent: before?.entry.agent, problems: parsed.problems };
    this.#loaded.set(name, { path, stamp, tools, personas, entry });
    return entry;
  }
}
