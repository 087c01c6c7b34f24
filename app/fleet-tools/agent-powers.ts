/**
 * What a file that a model wrote may grant. A program in it would run for ever, unconfined and unasked, and its
 * arguments do not show what it does, so only the owner writes one. Other gains are named in the approval.
 */
import { isDeepStrictEqual } from 'node:util';
import type { Agent } from '../../src/config/agent.ts';
import type { AgentFields } from '../../src/config/agent-fields.ts';
import { count, oneLine } from '../../src/system/text.ts';

type Acts = Pick<AgentFields, 'command' | 'before' | 'watch' | 'verify'>;

const actsOf = ({ job, verify }: Agent): Acts => ({ ...job, verify });

/** Each with all that decides what it does, and how its output is labelled. A URL counts if a secret is put into it. */
const ownersActs = ({ command, before, watch, verify = [] }: Acts) =>
  [
    { field: 'command', ...command },
    { field: 'before', ...before },
    { field: 'watch', ...watch, run: watch?.url?.includes('${') ? watch.url : watch?.run, ignore: undefined },
    ...verify.map((check) => ({ field: 'verify', run: check.command })),
  ].filter(({ run }) => run !== undefined);

/** The fields that only the owner may write, and that are not as the owner wrote them: in `defaults`, or in this agent. */
export function forgedFields(next: Agent, current: Agent | undefined, defaults: AgentFields): string[] {
  const known = [defaults, current ? actsOf(current) : {}].flatMap(ownersActs);
  const forged = ownersActs(actsOf(next)).filter((one) => !known.some((act) => isDeepStrictEqual(one, act)));
  return [...new Set(forged.map(({ field }) => field))];
}

/** `name (a, b)`, with those of the flags that are set. */
function flagged(name: string, flags: Record<string, boolean | undefined>): string {
  const set = Object.keys(flags).filter((flag) => flags[flag]);
  return set.length > 0 ? `${name} (${set.join(', ')})` : name;
}

/** A pattern, a role or `defaults` can bring more than the file shows, and a long file can bury the rest. */
const GRANTS: Record<string, (agent: Agent) => string[]> = {
  'tools-gained': ({ tools }) => tools,
  'hosts-gained': ({ hosts, network }) => (network ? [...hosts, 'any, from its sandbox'] : hosts),
  'folders-gained': ({ folders }) => folders.map(({ path, ...flags }) => flagged(path, flags)),
  'will-fetch-unasked': ({ job: { watch: { url, trusted, publishable } = {} } }) =>
    url ? [flagged(url, { trusted, publishable })] : [],
  'will-read-the-outputs-of': ({ job }) => job.outputs,
  'will-start-after': ({ job: { after } }) => (after ? [`${after.agent} ends ${after.on.join(' or ')}`] : []),
  'will-obey-the-persona': ({ persona }) =>
    persona ? [`${oneLine(persona, 200)} (${count(persona.length, 'character')})`] : [],
};

/** The owner's programs are named though they are not new, since the change may move when they run, or who reads them. */
export function gainsOf(next: Agent, current: Agent | undefined): Record<string, string> {
  const programs = ownersActs(actsOf(next)).map(({ field, run }) => `${field}: ${JSON.stringify(run)}`);
  const gains = Object.entries(GRANTS).map(([name, grantsOf]): [string, string] => {
    const had = new Set(current && grantsOf(current));
    return [name, [...new Set(grantsOf(next))].filter((one) => !had.has(one)).join(', ')];
  });
  const facts: [string, string][] = [['runs-unasked', programs.join('\n')], ...gains];
  return Object.fromEntries(facts.filter(([, text]) => text !== ''));
}
