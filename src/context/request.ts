/** Builds each request from the journal alone, out of whole steps. Within a run, each extends the one before, until a compaction. */
import type { EventOf } from '../journal/events.ts';
import { type CallState, compactedStepsOf, type RunState } from '../journal/fold.ts';
import type { Exchange, ModelRequest, StepTurn, Turn } from '../models/model.ts';
import { markedBlock } from '../security/marked-block.ts';
import { localTime } from '../system/clock.ts';
import { isRecord } from '../system/text.ts';
import { digestOf } from './digest.ts';
import { correctionNote, malformedNote, wrapUpNote } from './notes.ts';

type Failures = readonly EventOf<'model_failed'>[];

const INTERRUPTED = { fault: 'interrupted', text: 'The run was interrupted before this call had a result.' };

export function buildRequest(run: RunState, prepared: EventOf<'prepared'>): ModelRequest {
  // Once a provider has refused its own earlier reasoning, all of that reasoning is left out, whole.
  const refusedAt = [...run.steps, run].findLastIndex(({ failures }) =>
    failures.some(({ fault }) => fault === 'stale_reasoning'),
  );
  const compactedSteps = compactedStepsOf(run);
  const compacted: StepTurn[] = [];
  const turns: Turn[] = [{ role: 'user', text: taskText(run, prepared) }];
  const addNotes = (afterSteps: number, failures: Failures): void => {
    const corrections = run.corrections.filter(({ step }) => step === afterSteps);
    for (const note of [...corrections.map(correctionNote), ...failures.flatMap(malformedNote)])
      say(turns, note);
  };

  if (compactedSteps > 0) say(turns, digestOf(run.steps.slice(0, compactedSteps)));
  for (const [index, { failures, reply, calls }] of run.steps.entries()) {
    const attachment = index < refusedAt ? undefined : reply.attachment;
    if (index >= compactedSteps) addNotes(index, failures);
    const turn: StepTurn = {
      role: 'step',
      text: reply.text.toWellFormed(),
      calls: calls.map(exchange),
      attachment,
    };
    (index < compactedSteps ? compacted : turns).push(turn);
  }
  addNotes(run.steps.length, run.failures);
  if (run.wrappingUp) say(turns, wrapUpNote(run.wrappingUp));
  const noCalls = run.wrappingUp !== undefined;
  return { system: prepared.system.toWellFormed(), tools: prepared.tools, turns, compacted, noCalls };
}

function taskText({ admitted: { task, data } }: RunState, { at, timezone }: EventOf<'prepared'>): string {
  const now = localTime(at, timezone).slice(0, 16);
  const weekday = WEEKDAYS[new Date(now.slice(0, 10)).getUTCDay()];
  const parts = [
    task,
    data && `Data for this task:\n${markedBlock(data)}`,
    `It is ${weekday} ${now} in ${timezone}.`,
  ];
  return parts.filter(Boolean).join('\n\n').toWellFormed();
}

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** Some servers refuse two user turns in a row. */
function say(turns: Turn[], note: string): void {
  const [last, text] = [turns.at(-1), note.toWellFormed()];
  if (last?.role === 'user') last.text += `\n\n${text}`;
  else turns.push({ role: 'user', text });
}

function exchange({ id, tool, args, result }: CallState): Exchange {
  const { fault, text } = result ?? INTERRUPTED;
  const clean = text.toWellFormed();
  return {
    id,
    // A name that the model made up must not make the history invalid.
    tool: tool.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed',
    args: wellFormedRecord(args),
    ok: fault === undefined,
    result: fault
      ? JSON.stringify({ ok: false, kind: fault, error: clean })
      : clean.trim() === ''
        ? '(no output)'
        : clean,
  };
}

const wellFormedRecord = (record: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key.toWellFormed(), wellFormed(value)]));

function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wellFormed);
  return isRecord(value) ? wellFormedRecord(value) : value;
}
