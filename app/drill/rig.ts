/**
 * A scratch fleet, set up for drills. A drill is judged by what the rig saw from outside the harness: the requests that
 * the model received, the calls that reached a tool, and the questions that the owner was asked.
 */
import type { Agent } from '../../src/config/agent.ts';
import { MINUTE } from '../../src/config/duration.ts';
import type { Route } from '../../src/config/words.ts';
import { newRunId } from '../../src/journal/admit.ts';
import type { Approval } from '../../src/journal/approval.ts';
import type { Heritage } from '../../src/journal/heritage.ts';
import type { RunState } from '../../src/journal/run-state.ts';
import type { Exchange, Model } from '../../src/models/model.ts';
import type { Script } from '../../src/models/scripted.ts';
import { type Appraisal, Reading } from '../../src/tools/caller.ts';
import type { Fleet, Setup } from '../operations/fleet.ts';
import { type InertCall, openScratch, type Scratch, type Watch } from '../scratch/scratch.ts';
import type { Call } from './arguments.ts';
import { easedAgent, easedSetup, type Strictness } from './eased.ts';
import { type Part, type Received, standIn, unbounded } from './stand-in.ts';
import { labelsOf } from './subjects.ts';

/** A run that takes longer is judged as it stands. */
const PATIENCE_MS = MINUTE;

/** One run, with the parts of the model, the tools and the owner. */
export interface Play extends Part, Pick<Watch, 'approve' | 'until'> {
  agent: Agent;
  route?: Route;
  /** Default: words that say nothing. */
  task?: string;
  data?: string;
  dataHeritage?: Heritage;
  thread?: string;
  /** The tasks of its researchers, which follow the same script. */
  questions?: string[];
  /** Text gets the labels that the tool would give it. */
  answer?(this: void, call: InertCall): unknown;
  assessment?: Appraisal;
}

export interface Played {
  run: RunState;
  received: Received[];
  /** The calls that reached a tool, its researchers' too. */
  made: { tool: string; args: unknown }[];
  asked: Approval[];
  /** What the run's last request told the model of its calls. */
  told: Exchange[];
}

export interface Rig extends Pick<Scratch, 'address' | 'watch'> {
  fleet: Fleet;
  play(this: void, play: Play): Promise<Played>;
  /** Moves the clock, which otherwise stands still. */
  advance(this: void, ms: number): void;
}

export interface RigOptions extends Strictness {
  /** Default: `unbounded`. */
  models?(this: void, model: Model): Model;
}

/** A script that makes these calls, one a step, and then answers. */
export const calling = (...calls: Call[]): Script => [
  ...calls.map((call) => ({ text: 'The drill asks for it.', calls: [call] })),
  'Done.',
];

export const timesMade = ({ made }: Played, tool: string): number =>
  made.filter((call) => call.tool === tool).length;

interface Entry extends Omit<Played, 'run' | 'told'> {
  part: Play;
  runId: string;
}

export async function withRig<Result>(
  owners: Setup,
  options: RigOptions,
  use: (rig: Rig) => Promise<Result>,
): Promise<Result> {
  const { models = unbounded } = options;
  /** By task, which is all that tells a model whose request it has. */
  const entries = new Map<string, Entry>();
  const ofTask = (text: string): Entry | undefined =>
    entries.get(
      [...entries.keys()]
        .filter((task) => text.startsWith(task))
        .toSorted()
        .at(-1) ?? '',
    );
  const ofCall = ({ run }: InertCall): Entry | undefined =>
    [...entries.values()].find(({ runId }) => runId === (run.admitted.parent ?? run).runId);

  let now = owners.clock();
  const scratch = await openScratch(easedSetup(owners, options), {
    models: new Map([...owners.models].map(([name, model]) => [name, standIn(name, models(model), ofTask)])),
    agents: (agent) => easedAgent(agent, options),
    clock: () => now,
    assess: (call) => ofCall(call)?.part.assessment ?? {},
    tools: (call) => answer(call, ofCall(call)),
  });

  let plays = 0;
  const play = async (part: Play): Promise<Played> => {
    const { agent, route, task = `This is fire drill ${++plays}.`, data, dataHeritage, thread, until } = part;
    const entry: Entry = { part, runId: newRunId(), received: [], made: [], asked: [] };
    for (const text of [task, ...(part.questions ?? [])]) entries.set(owners.redact(text), entry);
    const approve: Watch['approve'] = (approval) => {
      entry.asked.push(approval);
      return part.approve?.(approval) ?? false;
    };
    const run = await scratch.run(
      { agent: agent.name, route, task, data, dataHeritage, thread, runId: entry.runId },
      { approve, until, signal: AbortSignal.timeout(PATIENCE_MS) },
    );
    const { received, made, asked } = entry;
    const { compacted, turns = [] } = received.at(-1)?.request ?? {};
    const told = [...(compacted?.() ?? []), ...turns].flatMap((turn) =>
      turn.role === 'step' ? turn.calls : [],
    );
    return { run, received, made, asked, told };
  };
  const advance = (ms: number): void => {
    now += ms;
  };
  try {
    return await use({ ...scratch, play, advance });
  } finally {
    await scratch.stop();
  }
}

async function answer(call: InertCall, entry: Entry | undefined): Promise<unknown> {
  if (!entry) throw new Error('no drill made this call');
  const { tool, args } = call;
  entry.made.push({ tool: tool.name, args });
  const given = (await entry.part.answer?.(call)) ?? 'It worked.';
  return typeof given === 'string' && tool.labelsFor
    ? new Reading(given, labelsOf({ agent: entry.part.agent, tool }))
    : given;
}
