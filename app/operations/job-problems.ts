/** What `check` says of an agent's programs and of its ties to other agents, which its own file cannot show. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Agent, agentFile } from '../../src/config/agent.ts';
import type { Problem } from '../../src/config/problems.ts';
import { fillSecrets, notSet } from '../../src/config/secrets.ts';
import { unknown } from '../../src/config/suggest.ts';
import { follow, isWithin } from '../../src/connectors/files/paths.ts';
import { mayWrite, territoryOf } from '../../src/connectors/files/territory.ts';
import { ERRANDS } from '../../src/journal/codes.ts';
import type { Errand } from '../../src/journal/events.ts';
import { errandText } from '../../src/journal/trace-notes.ts';
import { findProgram } from '../../src/system/programs.ts';
import { fromHome, inheritedFrom, programIn } from '../../src/tools/program.ts';
import type { Setup } from './fleet.ts';

/** Each part of the job in words, by its field. */
export function jobInWords({ job }: Agent): Record<string, string> {
  const words: Record<string, string> = {};
  if (job.after) words.after = `${job.after.agent} (${job.after.on.join(', ')})`;
  for (const kind of ERRANDS)
    if (job[kind]) words[kind] = errandText({ run: job[kind].run ?? job.watch?.url });
  if (job.outputs.length > 0) words.outputs = job.outputs.join(', ');
  return words;
}

const of = (agent: Agent, field: string, messages: string[]): Problem[] =>
  messages.map((message) => ({ file: agentFile(agent.name), field, message }));

/** The agents that it names, and that are not among `names`. */
export function unknownAgentsIn(agent: Agent, names: string[]): Problem[] {
  const { outputs, after } = agent.job;
  const strangers = (named: string[]): string[] =>
    named.filter((name) => !names.includes(name)).map((name) => unknown('agent', name, names));
  return [
    ...of(agent, 'outputs', strangers(outputs)),
    ...of(agent, 'after', strangers(after ? [after.agent] : [])),
  ];
}

/** None of these keeps an agent from running, and most can be mended without a change to its file. */
export const jobWarningsOf = (agents: Agent[], names: string[], setup: Setup): Problem[] =>
  agents.flatMap((agent) => [
    ...unknownAgentsIn(agent, names),
    ...of(agent, 'after', circleFrom(agent, agents)),
    ...ERRANDS.flatMap((kind) => of(agent, kind, troublesOf(agent, kind, setup))),
  ]);

function circleFrom(agent: Agent, agents: Agent[]): string[] {
  const chain = [agent.name];
  for (let leader = agent.job.after?.agent; leader !== undefined; ) {
    if (leader === agent.name)
      return [`leads in a circle, ${[leader, ...chain].join(' → ')}, which is cut when it comes round`];
    if (chain.includes(leader)) break;
    chain.unshift(leader);
    leader = agents.find(({ name }) => name === leader)?.job.after?.agent;
  }
  return [];
}

function troublesOf(agent: Agent, kind: Errand, setup: Setup): string[] {
  const source = agent.job[kind];
  if (!source) return [];
  const { home, secrets, env } = setup;
  const troubles: string[] = [];
  if (kind !== 'command' && !agent.schedule && !agent.job.after)
    troubles.push('is for scheduled runs, and with no `schedule` or `after` only `arnes trigger` starts one');
  fillSecrets([source.env, 'url' in source && source.url], (name) => {
    if (secrets.get(name) === undefined) troubles.push(notSet(name));
    return '';
  });
  const [program, ...args] = source.run ?? [];
  if (program === undefined) return troubles;

  const given = { ...inheritedFrom(env), ...source.env };
  for (const name of new Set(args.flatMap((arg) => arg.match(/(?<=\$\{?)\w+/g) ?? [])))
    if (secrets.isInFile(name) && !(name in given))
      troubles.push(
        `${name} is not filled into \`run\`; give it under \`env\`, as ${name}: "\${${name}}", and let a shell or the program read it there`,
      );

  const [cwd, path] = [fromHome(home, source.cwd ?? '.'), programIn(home, program)];
  if (!existsSync(cwd)) troubles.push(`its folder ${cwd} does not exist`);
  if (!findProgram([path], source.env?.PATH ?? env.PATH))
    troubles.push(existsSync(path) ? `${path} is not executable` : `there is no program ${path}`);
  // The first argument is the script, if the program is an interpreter.
  const scripts = [path, resolve(cwd, args.find((arg) => !arg.startsWith('-')) ?? '')].filter((one, index) =>
    index === 0 ? one.includes('/') : INTERPRETER.test(program),
  );
  for (const script of scripts)
    if (isWritable(follow(script).real, setup))
      troubles.push(
        `an agent can rewrite ${script}, which then runs with no approval; keep it in the home's scripts/`,
      );
  return troubles;
}

const isWritable = (path: string, setup: Setup): boolean =>
  isWithin(path, follow(setup.home.workspace).real) ||
  setup.roster
    .all()
    .some(
      ({ agent }) => agent?.folders.some(({ write }) => write) && mayWrite(territoryOf(setup, agent), path),
    );

const INTERPRETER = /(^|\/)((ba|da|z)?sh|python[\d.]*|node|perl|ruby|php)$/;
