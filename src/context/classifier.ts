/** How a cheap model is asked to pick a run's tools, and how its answer is read. */

import type { ModelRequest } from '../models/model.ts';
import { tokensOf } from '../models/tokens.ts';
import { type RankedTool, rankTools } from '../ranking/rank-tools.ts';
import { markedBlock } from '../security/marked-block.ts';
import type { Redact } from '../security/redact.ts';
import { oneLine } from '../system/text.ts';
import { abridge, firstThatFit } from './cut.ts';
import { type Occasion, SHOWN } from './router.ts';

/** A larger request would cost more than it saves. */
const MOST_TOKENS = 16_000;

/** Of the request. The catalogue gets the rest, and loses the tools that rank worst. */
const SHARES = { task: 0.1, instructions: 0.1, lastTurn: 0.05 };

const RULES = `You pick the tools that an agent will need for a task. Do not do the task.
Answer with a JSON list of at most ${SHOWN.most} names from the list below, the most needed first, and nothing else.`;

export function classifierRequest(
  { instructions, task, thread }: Occasion,
  catalogue: readonly (RankedTool & { trustedDescription?: boolean })[],
  { limit, redact }: { limit: number; redact: Redact },
): ModelRequest {
  const room = Math.min(limit, MOST_TOKENS);
  const last = thread?.turns.at(-1);
  const text = [
    `The agent's instructions:\n${abridge(redact(instructions), room * SHARES.instructions)}`,
    last && `The turn before:\n${abridge(`${last.task}\n${last.answer}`, room * SHARES.lastTurn)}`,
    `The task:\n${abridge(task, room * SHARES.task)}`,
  ]
    .filter(Boolean)
    .join('\n\n');

  const lines = new Map(
    catalogue.map(({ name, description, trustedDescription = true }) => {
      const brief = oneLine(redact(description), 200);
      return [name, `- ${name}: ${trustedDescription ? brief : markedBlock(brief)}\n`];
    }),
  );
  const ranked = rankTools(text, catalogue, catalogue.length).map((name) => lines.get(name) ?? '');
  const listed = firstThatFit(ranked, room - tokensOf(RULES + text), tokensOf).toSorted();
  return {
    system: `${RULES}\n\n${listed.join('')}`.toWellFormed(),
    tools: [],
    turns: [{ role: 'user', text: text.toWellFormed() }],
  };
}

/** Cheap models dress a list in many ways, so any word that is a tool's name counts. */
export function picksIn(answer: string, catalogue: readonly RankedTool[]): string[] {
  const names = new Set(catalogue.map(({ name }) => name));
  return [...new Set(answer.match(/[\w-]+/g))].filter((word) => names.has(word)).slice(0, SHOWN.most);
}
