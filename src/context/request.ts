/**
 * Builds each request from the journal alone, out of whole steps: the prefix, memory, the thread, the task, the digest, the steps.
 * Within a run each extends the one before, until a compaction or `find_tools`.
 */
import type { Sections } from '../journal/events.ts';
import type { RunState, Step } from '../journal/run-state.ts';
import { aidName, compactedStepsOf, type Frame, systemOf } from '../journal/view.ts';
import type { ModelRequest, StepTurn, Turn } from '../models/model.ts';
import { FRAME_TOKENS, tokensOf, tokensOfTool, tokensOfTurns } from '../models/tokens.ts';
import { markedBlock } from '../security/marked-block.ts';
import { sum } from '../system/numbers.ts';
import { remembered } from '../system/remembered.ts';
import { shareOut } from './cut.ts';
import { digestOf } from './digest.ts';
import { type Layout, layoutOf, preparedOf } from './layout.ts';
import { notesAfter } from './notes.ts';
import { DATA_ID, partOf } from './paging.ts';
import { memoryText, tokensOfMemory } from './recall.ts';
import { fitThread, threadTurns } from './thread.ts';
import { dateLine, exchangeOf, say } from './turns.ts';

export interface Built {
  request: ModelRequest;
  /** Estimates, with no correction. */
  sections: Sections;
  tokens: number;
}

/** All that stands before the digest and the steps. */
const openingOf = remembered(
  (
    admitted: Frame['admitted'],
    prepared: Frame['prepared'],
    routed: Frame['routed'],
    found: Frame['found'],
    room: number,
  ) => {
    const run = { admitted, prepared, routed, found };
    const { system, skills = '', memory: facts, thread, aids } = preparedOf(run);
    const layout = layoutOf(run, room);
    const memory = memoryText(facts, layout.memory);
    const earlier = thread ? threadTurns(fitThread(thread, layout.thread)) : [];
    const task = taskText(run, layout);
    return {
      layout,
      task,
      request: {
        system: systemOf(preparedOf(run)).toWellFormed(),
        tools: layout.tools,
        aids: aids?.map(({ name }) => name),
        memory: memory || undefined,
        earlier,
      },
      sections: {
        instructions: FRAME_TOKENS.request + tokensOf(system),
        skills: tokensOf(skills),
        tools: sum(layout.tools.map(tokensOfTool)),
        memory: tokensOfMemory(memory),
        thread: tokensOfTurns(earlier),
        task: FRAME_TOKENS.turn + tokensOf(task),
      },
    };
  },
);

/** `room` is the tokens that the request may have. Keeping the steps within it is the business of compaction. */
export function buildRequest(run: RunState, room: number): Built {
  const { layout, task, ...opening } = openingOf(run.admitted, run.prepared, run.routed, run.found, room);
  const compaction = run.compactions.at(-1);
  const digest = compaction?.step ? digestOf(run, compaction, layout) : '';

  const turns: Turn[] = [];
  for (const text of [task, digest]) if (text) say(turns, text);
  const compactedSteps = compactedStepsOf(run);
  for (const [index, step] of stepTurns(run, layout).entries()) {
    for (const note of notesAfter(run, compactedSteps + index)) say(turns, note);
    turns.push(step);
  }
  for (const note of notesAfter(run, run.steps.length)) say(turns, note);

  const sections = { ...opening.sections, digest: tokensOf(digest), steps: 0 };
  sections.steps = Math.max(0, tokensOfTurns(turns) - sections.task - sections.digest);
  return {
    request: {
      ...opening.request,
      turns,
      compacted: () => stepTurns(run, layout, 0).slice(0, compactedSteps),
      noCalls: run.wrappingUp !== undefined,
    },
    sections: Object.fromEntries(Object.entries(sections).filter(([, tokens]) => tokens > 0)),
    tokens: sum(Object.values(sections)),
  };
}

function taskText(run: Frame, layout: Layout): string {
  const { task, data } = run.admitted;
  const shown = data && partOf({ id: DATA_ID, text: data, pager: aidName(run, 'read_more') }, layout.data);
  const parts = [task, shown && `Data for this task:\n${markedBlock(shown)}`, dateLine(preparedOf(run))];
  return parts.filter(Boolean).join('\n\n');
}

/** By default, the steps that are not compacted. */
export function stepTurns(run: RunState, layout: Layout, from = compactedStepsOf(run)): StepTurn[] {
  const pager = aidName(run, 'read_more');
  // Once a provider has refused its own earlier reasoning, all of that reasoning is left out, whole.
  const refusedAt = [...run.steps, run].findLastIndex(({ failures }) =>
    failures.some(({ fault }) => fault === 'stale_reasoning'),
  );
  return run.steps
    .slice(from)
    .map((step, place) =>
      turnOf(step, layout, pager, from + place < refusedAt, from + place < run.reshapedAt),
    );
}

const turnOf = remembered(
  (
    { reply, calls }: Step,
    layout: Layout,
    pager: string | undefined,
    refused: boolean,
    moved: boolean,
  ): StepTurn => {
    const sizes = calls.map(({ result }) => Math.min(tokensOf(result?.text ?? ''), layout.result));
    const each = Math.min(layout.result, shareOut(sizes, layout.step));
    return {
      role: 'step',
      text: reply.text.toWellFormed(),
      calls: calls.map((call) => exchangeOf(call, (text) => partOf({ id: call.id, text, pager }, each))),
      attachment: refused ? undefined : reply.attachment,
      moved,
    };
  },
);
