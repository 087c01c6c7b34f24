/**
 * What a file that a model wrote may grant. A program in it would run for ever, unconfined and unasked, and its
 * arguments do not show what it does, so only the owner writes one. Other gains are named in the approval.
 */
import { isDeepStrictEqual } from 'node:util';
import type { Agent } from '../../src/config/agent.ts';
import { type AgentFields, agentFields } from '../../src/config/agent-fields.ts';
import { splitFrontMatter } from '../../src/config/front-matter.ts';
import { orThrow } from '../../src/config/problems.ts';
import { parseYaml } from '../../src/config/yaml.ts';

type Job = Pick<AgentFields, 'command' | 'before' | 'watch' | 'outputs' | 'after' | 'persona' | 'verify'>;

export function withJob(agent: Agent, defaults: AgentFields): Agent & Job {
  const parts = splitFrontMatter(agent.source);
  const { data } = orThrow(parseYaml(typeof parts === 'string' ? '' : parts.frontMatter, '', 0));
  return { ...defaults, ...agentFields.parse(data ?? {}), ...agent };
}

/** With all that decides what each does, or how its output is labelled. */
const programsOf = ({ command, before, watch, verify = [] }: Job) =>
  [
    { field: 'command', ...command },
    { field: 'before', ...before },
    { field: 'watch', ...watch, ignore: undefined },
    ...verify.map((check) => ({ field: 'verify', run: check.command })),
  ].filter(({ run }) => run !== undefined);

/** The fields whose program is not, as it stands, in anything that the owner wrote. */
export function newPrograms(next: Job, owners: Job[]): string[] {
  const known = owners.flatMap(programsOf);
  const added = programsOf(next).filter((one) => !known.some((other) => isDeepStrictEqual(one, other)));
  return [...new Set(added.map(({ field }) => field))];
}

/** `name (a, b)`, with those of the flags that are set. */
function flagged(name: string, flags: Record<string, boolean | undefined>): string {
  const set = Object.keys(flags).filter((flag) => flags[flag]);
  return set.length > 0 ? `${name} (${set.join(', ')})` : name;
}

/** A pattern, a role or `defaults` can bring more than the file shows, and a long file can bury the rest. */
const GRANTS: Record<string, (agent: Agent & Job) => string[]> = {
  'tools-gained': ({ tools }) => tools,
  'hosts-gained': ({ hosts, network }) => (network ? [...hosts, 'any, from its sandbox'] : hosts),
  'folders-gained': ({ folders }) => folders.map(({ path, ...flags }) => flagged(path, flags)),
  'will-fetch-unasked': ({ watch: { url, trusted, publishable } = {} }) =>
    url ? [flagged(url, { trusted, publishable })] : [],
  'will-read-the-outputs-of': ({ outputs = [] }) => outputs,
  'will-start-after': ({ after }) =>
    after ? [`${after.agent} ends ${(after.on ?? ['done']).join(' or ')}`] : [],
  'will-obey-the-personas': ({ persona = [] }) => persona,
};

/** The owner's programs are named though they are not new, since the change may move when they run, or who reads them. */
export function factsOfChange(next: Agent & Job, now?: Agent & Job): Record<string, string> {
  const programs = programsOf(next).map(({ field, run }) => `${field}: ${JSON.stringify(run)}`);
  const gains = Object.entries(GRANTS).map(([name, grantsOf]): [string, string] => {
    const had = new Set(now && grantsOf(now));
    return [name, [...new Set(grantsOf(next))].filter((one) => !had.has(one)).join(', ')];
  });
  const facts: [string, string][] = [['runs-unasked', programs.join('\n')], ...gains];
  return Object.fromEntries(facts.filter(([, text]) => text !== ''));
}
