/** `arnes eval --save`: a real run becomes a case at the end of its agent's file. */
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import { casesFile, casesPath, MAX_NAME, parseCases } from '../../src/config/cases.ts';
import { ConfigError, orThrow } from '../../src/config/problems.ts';
import { MAX_FILE_BYTES, readTextFile } from '../../src/config/text-file.ts';
import { labelsOfTool } from '../../src/executor/results.ts';
import { allCalls, type RunState } from '../../src/journal/run-state.ts';
import { earlierTurnsOf } from '../../src/journal/view.ts';
import { iso } from '../../src/system/clock.ts';
import { ifExists, UsageError } from '../../src/system/errors.ts';
import { oneLine, shortId } from '../../src/system/text.ts';
import type { Registry } from '../../src/tools/tool.ts';
import { knownAgent } from '../operations/agents.ts';
import type { Fleet } from '../operations/fleet.ts';
import { gotThrough, isAid, wasRefused } from './canned.ts';
import { cannedOf } from './recording.ts';
import { heritageOfData, recordedRun } from './replay.ts';

/** Over the run's own, as a model does not take the same way twice. */
const SPARE_STEPS = 2;

export async function saveCase(
  { setup, history }: Pick<Fleet, 'setup' | 'history'>,
  prefix: string,
  wanted: { agent?: string; name?: string },
): Promise<{ agent: string; file: string; name: string }> {
  const run = await recordedRun(history, prefix);
  const agent = knownAgent(setup.roster, run.admitted.agent);
  if (wanted.agent !== undefined && wanted.agent.normalize() !== agent)
    throw new UsageError(`Run ${shortId(run.runId)} is ${agent}'s, not ${wanted.agent}'s.`);
  const name = wanted.name?.trim() ?? `${oneLine(run.admitted.task, 50)} (${shortId(run.runId)})`;
  if (name === '' || name.length > MAX_NAME)
    throw new UsageError(`A case's name has 1 to ${MAX_NAME} characters.`);
  const file = casesFile(agent);
  // A value may have become a secret since the run.
  const written = JSON.parse(JSON.stringify({ name, ...caseOf(run, setup.tools) }), (_key, value: unknown) =>
    typeof value === 'string' ? setup.redact(value) : value,
  ) as unknown;
  append(
    casesPath(setup.home, agent),
    file,
    stringify([written], { lineWidth: 0, aliasDuplicateObjects: false }),
  );
  return { agent, file, name };
}

const unlessEmpty = <Item>(list: Item[]): Item[] | undefined => (list.length > 0 ? list : undefined);

function caseOf(run: RunState, tools: Registry): Record<string, unknown> {
  const { admitted, prepared, ended, steps } = run;
  const calls = allCalls(run).filter((call) => !isAid(run, call));
  const results = calls.flatMap((call) => {
    const canned = cannedOf(call);
    if (!canned) return [];
    const { text, fault, labels, risk, decision } = canned;
    const tool = tools.get(call.tool);
    const isMade = !wasRefused(call);
    return {
      tool: call.tool,
      // Arguments only tell one result from another. A model seldom words them the same way twice.
      args: calls.some((other) => other !== call && other.tool === call.tool) ? call.args : undefined,
      risk: risk === tool?.risk ? undefined : risk,
      decision: decision === 'approved' ? undefined : decision,
      labels: !isMade || (tool && isDeepStrictEqual(labels, labelsOfTool(tool))) ? undefined : labels,
      ...((isMade || decision === 'approved') && { fault, result: text }),
    };
  });
  const thread = earlierTurnsOf(run).map(({ task, calls: made, answer }) => ({
    task,
    calls: unlessEmpty(
      made.map(({ tool, args, ok, result }) => ({ tool, args, ok: ok ? undefined : ok, result })),
    ),
    answer,
  }));
  const expected = calls.filter(gotThrough).map(({ tool }) => tool);
  const behindData = heritageOfData(run);
  return {
    route: admitted.route,
    at: iso(prepared?.at ?? admitted.at),
    task: admitted.task,
    data: admitted.data,
    privateData: behindData?.private.length ? true : undefined,
    dataLinks: unlessEmpty(behindData?.links ?? []),
    memory: prepared?.memory?.map(({ text }) => text),
    thread: unlessEmpty(thread),
    results: unlessEmpty(results),
    expect: {
      tools: unlessEmpty([...new Set(expected)]),
      // Of a run that was stopped, neither the steps nor the outcome is what the owner wants.
      ...(steps.at(-1)?.calls.length === 0 && {
        maxSteps: steps.length + SPARE_STEPS,
        outcome: ended?.outcome,
      }),
    },
  };
}

/** No byte of the file changes, and nothing is added unless all of it would then read as it did, with one case more. */
function append(path: string, file: string, yaml: string): void {
  const source = orThrow(readTextFile(path, file));
  const before = orThrow(parseCases(source, file)).cases;
  const bytes = ifExists(() => readFileSync(path)) ?? Buffer.alloc(0);
  const refuse = (message: string): never => {
    throw new ConfigError([{ file, message: `${message}, so the case was not added` }]);
  };
  if (bytes.includes(0)) refuse('is not UTF-8');
  const [added] = orThrow(parseCases(yaml, 'the new case')).cases;
  if (before.some(({ name }) => name === added?.name))
    refuse(`already has a case named ${JSON.stringify(added?.name)}; give another with --name`);

  const indent = /^( *)-(?= |$)/m.exec(source)?.[1] ?? '';
  const item = yaml.replace(/(?<=^|\n)(?=[^\n])/g, indent);
  const lineEnd = source === '' || source.endsWith('\n') ? '' : '\n';
  const addition = [source === '' ? '' : '\n', '']
    .map((gap) => lineEnd + gap + item)
    .find((text) => {
      const after = parseCases(source + text, file);
      return after.ok && isDeepStrictEqual(after.value.cases, [...before, added]);
    });
  const text = addition ?? refuse('cannot take one more item that begins with "- name:" at its end');
  const ended = bytes.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
  if (bytes.length + Buffer.byteLength(ended) > MAX_FILE_BYTES) refuse('would be over the limit of 1 MiB');
  mkdirSync(dirname(path), { recursive: true });
  // It now holds what the agent read, which may be private.
  appendFileSync(path, ended, { mode: 0o600, flush: true });
}
