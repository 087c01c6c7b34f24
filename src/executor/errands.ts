/**
 * The calls that an agent's own file asks for: `watch`, `before` and `command`. No model has a say in them, so they
 * need no approval. From here on they go the way of any call.
 */
import { isDeepStrictEqual, stripVTControlCharacters } from 'node:util';
import { type Agent, agentFile } from '../config/agent.ts';
import { MINUTE, SECOND } from '../config/duration.ts';
import type { Program, Watch } from '../config/job-fields.ts';
import { fillSecrets, notSet } from '../config/secrets.ts';
import { ROUTES } from '../config/words.ts';
import { ERRANDS } from '../journal/codes.ts';
import type { Errand } from '../journal/events.ts';
import { lastSighting } from '../journal/outputs.ts';
import type { CallState } from '../journal/run-state.ts';
import { rewriteTexts } from '../system/text.ts';
import { type Caller, Reading } from '../tools/caller.ts';
import type { ToolContext } from '../tools/declaration.ts';
import { runProgram } from '../tools/program.ts';
import { type Tool, toolError } from '../tools/tool.ts';
import type { Execution, Toolbox } from './execution.ts';
import { placed } from './own-program.ts';
import type { Cleared } from './proposed.ts';
import { denial, labelsOfTool, type Result } from './results.ts';
import { compared } from './watch.ts';

const TIMEOUT_MS = { program: 10 * MINUTE, url: 30 * SECOND };

/** Not far beyond this, the middle of a program's output is dropped, and a change there would never be seen. */
const MOST_WATCHED_BYTES = 900_000;

/** A program, or a URL. */
type Source = Program | Watch;

const urlOf = (source: Source): string | undefined => ('url' in source ? source.url : undefined);

/** As they are recorded. */
export function argsOf(source: Source, { redact }: Toolbox): Record<string, unknown> {
  const url = urlOf(source);
  return rewriteTexts(url === undefined ? { run: source.run } : { url }, redact);
}

export const errandOf = ({ id }: CallState): Errand | undefined => ERRANDS.find((kind) => kind === id);

export async function clearErrand(
  call: CallState,
  kind: Errand,
  { toolbox, lease }: Execution,
): Promise<Cleared | Result> {
  // A watch only looks, so it may be made again, and leaves nothing in the audit log.
  const risk = kind === 'watch' ? 'green' : 'yellow';
  const agent = toolbox.findAgent(lease.run.admitted.agent);
  if (typeof agent === 'string') return denial(agent, risk);
  const source = agent.job[kind];
  if (!source || !isDeepStrictEqual(argsOf(source, toolbox), call.args))
    return denial(`\`${kind}\` in ${agentFile(agent.name)} has changed since this run began`, risk);
  const isUrl = urlOf(source) !== undefined;
  const revoked = isUrl && (await toolbox.whyRevoked('web_fetch', agent.name));
  if (revoked) return denial(revoked, risk);

  const retryable = risk === 'green';
  const tool: Tool = {
    ...OWN_ACT,
    name: kind,
    risk,
    retryable,
    timeoutMs: timeoutOf(source, agent),
    trusted: source.trusted ?? false,
    publishable: source.publishable ?? (isUrl && !urlOf(source)?.includes('${')),
    givesLinks: isUrl,
    async run(_args, context, caller) {
      const { text, labels } = await read(kind, source, toolbox, context, caller);
      const reading = new Reading(toolbox.redact(text), labels);
      return kind === 'watch'
        ? compared(reading, await lastSighting(toolbox.redis, agent.name), source)
        : reading;
    },
  };
  return { call, agent, tool, args: call.args, risk, retryable };
}

/** What a declaration says to a model and to the policy, neither of which an errand meets. */
const OWN_ACT = {
  description: '',
  input: { schema: {}, check: async (args: unknown) => ({ ok: true as const, args }) },
  routes: ROUTES,
  asksWhenQueued: false,
  trustedDescription: true,
  reach: 'none',
  declaresReach: false,
  poll: false,
} satisfies Partial<Tool>;

const timeoutOf = (source: Source, { limits }: Agent): number =>
  source.timeout ?? (urlOf(source) === undefined ? (limits.timeoutMs ?? TIMEOUT_MS.program) : TIMEOUT_MS.url);

async function read(
  kind: Errand,
  source: Source,
  toolbox: Toolbox,
  context: ToolContext,
  caller: Caller,
): Promise<Reading> {
  const { secrets, redact } = toolbox;
  const filled = (text: string): string =>
    String(
      fillSecrets(text, (name) => {
        const value = secrets.get(name);
        if (value === undefined) throw toolError('failed', notSet(name));
        return value;
      }),
    );
  const { trusted = false, publishable, run = [], okExit = [0], cwd, env = {} } = source;
  const url = urlOf(source);
  if (url !== undefined) {
    const address = filled(url);
    const { text, labels } = await toolbox.readPage(address, context, caller);
    // What a key in its address opens is as private as what the owner's headers open.
    const isPublic = address === url && !labels.includes('private');
    return new Reading(text, labelsOfTool({ trusted, publishable: publishable ?? isPublic }));
  }
  const own = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, filled(value)]));
  const { argv, ...place } = placed({ run, cwd, env: own }, toolbox, caller.run);
  const text = await runProgram(argv, place, { okExit, redact }, context.signal);
  if (kind === 'watch' && Buffer.byteLength(text) > MOST_WATCHED_BYTES)
    throw toolError('failed', 'it printed over 900 kB, the most that a watch compares; have it print less');
  const labels = labelsOfTool({ trusted, publishable: publishable ?? false });
  return new Reading(stripVTControlCharacters(text), labels);
}
