/** Which of many tools a run is shown. This saves tokens and is no permission: a tool that is not shown can still be called. */
import { DEFAULT_TASK, WEBHOOK_TASK } from '../config/agent.ts';
import type { Route } from '../config/words.ts';
import type { Thread } from '../journal/events.ts';
import { sentencesOf } from '../memory/sentences.ts';
import { standingOf } from '../memory/standing.ts';
import { matchTools, type RankedTool, rank } from '../ranking/rank-tools.ts';
import { staplesOf } from '../ranking/staples.ts';

export const SHOWN = { least: 5, most: 12 };

/** For this many turns after its last call, a tool stays in view. */
const RECENT_TURNS = 3;

const QUESTION = /[?¿]|^(what|how|who|when|where|qu[eé]|c[oó]mo|cu[aá](l|nto|ndo)|d[oó]nde|qui[eé]n)\s/i;

/** What a run's tools are chosen by. Its data is not among it, so outside text cannot steer the choice. */
export interface Occasion {
  route: Route;
  instructions: string;
  task: string;
  thread?: Thread;
}

/** Names, best first, of which up to this many more get a place. */
type Claim = [names: readonly string[], places: number];

/** Best first. With `picked`, which is a model's choice, the ranking only makes up the least number. */
export function chooseTools(
  { route, instructions, task, thread }: Occasion,
  catalogue: readonly RankedTool[],
  picked?: readonly string[],
): string[] {
  const all = catalogue.map(({ name }) => name);
  const recent = (thread?.turns ?? [])
    .slice(-RECENT_TURNS)
    .flatMap(({ calls }) => calls.map(({ tool }) => tool))
    .toReversed();
  const last = thread?.turns.at(-1);
  // "Yes, do it" names nothing. What it agrees to is in the turn before.
  const forLastTurn = last ? matchTools(`${last.task}\n${last.answer}`, catalogue) : [];
  const scored = rank(task, catalogue);
  const forTask = [DEFAULT_TASK, WEBHOOK_TASK].includes(task)
    ? []
    : scored.flatMap(({ name, isMatch }) => (isMatch ? name : []));
  const ranking = scored.map(({ name }) => name);
  const staples = staplesOf(forTask, ranking);
  const forInstructions = matchTools(instructions, catalogue);
  const named = (instructions.match(/[\w-]+/g) ?? []).filter((word) => /_|[a-z][A-Z]/.test(word));

  const ranked: Claim[] =
    route === 'scheduled'
      ? [
          [named, 8],
          [forTask, 6],
          [forInstructions, 6],
        ]
      : [
          [all.includes('memory_remember') && statesFact(task) ? ['memory_remember'] : [], 1],
          [recent, 4],
          [forTask, 6],
          [forLastTurn, 2],
          [named, 2],
          [staples.near, 4],
          // A question seldom says that its answer is on the web.
          [QUESTION.test(task) ? ['web_search'] : [], 1],
        ];
  const rest = [
    forTask,
    recent,
    thread?.shown ?? [],
    forLastTurn,
    named,
    staples.all,
    forInstructions,
    ranking,
  ];
  const chosen = allot([...ranked, ...rest.map((names): Claim => [names, SHOWN.most])], all, SHOWN.most);
  if (!picked) return chosen;
  const wanted = allot(
    [
      [recent, 4],
      [picked, SHOWN.most],
    ],
    all,
    SHOWN.most,
  );
  return allot(
    [
      [wanted, SHOWN.most],
      [chosen, SHOWN.least],
    ],
    all,
    Math.max(SHOWN.least, wanted.length),
  );
}

/** "My daughter is called Ana" has no word of remembering. */
const statesFact = (task: string): boolean =>
  sentencesOf(task).sentences.some((one) => standingOf(one) === 'stated');

function allot(claims: readonly Claim[], all: readonly string[], most: number): string[] {
  const free = new Set(all);
  const chosen: string[] = [];
  for (const [names, places] of claims) {
    const given = [...new Set(names)].filter((name) => free.has(name)).slice(0, places);
    for (const name of given) free.delete(name);
    chosen.push(...given);
  }
  return chosen.slice(0, most);
}
