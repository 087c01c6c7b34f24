/** What stands for a run's steps once they are compacted. It needs no model, so it cannot fail; a model's summary only adds to it. */
import { type CallState, type Compaction, type RunState, succeeded } from '../journal/run-state.ts';
import { aidName } from '../journal/view.ts';
import { tokensOf } from '../models/tokens.ts';
import { markedBlock } from '../security/marked-block.ts';
import { callList } from './call-list.ts';
import { abridge, lastThatFit } from './cut.ts';
import type { Layout } from './layout.ts';

/** Of the digest's budget. */
export const SUMMARY_SHARE = 0.35;
const SKILLS_SHARE = 0.5;

/** Each later request has the same digest, and it may stand for megabytes of results. */
const remembered = new WeakMap<Compaction, { layout: string; digest: string }>();

export function digestOf(run: RunState, compaction: Compaction, { digest, writes }: Layout): string {
  const layout = `${digest} ${writes}`;
  const before = remembered.get(compaction);
  const known =
    before?.layout === layout ? before : { layout, digest: compose(run, compaction, { digest, writes }) };
  remembered.set(compaction, known);
  return known.digest;
}

function compose(
  run: RunState,
  { step, summary }: Compaction,
  room: Pick<Layout, 'digest' | 'writes'>,
): string {
  const calls = run.steps.slice(0, step).flatMap((one) => one.calls);
  const skills = skillsKept(calls, aidName(run, 'use_skill'), room.digest * SKILLS_SHARE);
  const instructions = [...skills]
    .map((text) => `[arnes] You have loaded this skill, which still holds:\n${text}\n\n`)
    .join('');
  const notes = summary
    ? `Your summary:\n${abridge(summary, room.digest * SUMMARY_SHARE)}\n\nYour calls:\n`
    : '';
  const list = callList(
    calls.filter(({ result }) => !skills.has(result?.text ?? '')),
    { all: room.digest - tokensOf(instructions + notes), writes: room.writes },
  );
  const pager = aidName(run, 'read_more');
  const more = pager ? `, and ${pager} gives the whole of one by its id` : '';
  return `${instructions}[arnes] These are the calls that you have made so far, with their results. Long ones are cut${more}.\n${markedBlock(notes + list)}`;
}

/** A skill is the owner's instructions, so it stays whole and outside the marked block. One that does not fit is listed as a call. */
function skillsKept(calls: CallState[], loader: string | undefined, tokens: number): Set<string> {
  const loaded = calls.filter((call) => call.tool === loader && succeeded(call) && !call.args.file);
  return new Set(
    lastThatFit([...new Set(loaded.flatMap(({ result }) => result?.text || []))], tokens, tokensOf),
  );
}
