// Measures how often rankTools shows the right tool, and how fast. docs/ranking.md has the method.
// Usage: npm run rank -- DIR
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { rankTools } from '../dist/app/index.js';

const TARGETS = { small: 83, whole: 70, ms: 10 };
const SHOWN = 12;
const SMALL = { catalogues: 20, tools: 42, step: 10 };
const TIMED = { tools: 1000, calls: 500 };

const folder = process.argv[2];
if (!folder) {
  console.error('Name a folder with tools.jsonl, {name, description}, and tool-queries.jsonl, {query, tool}');
  process.exit(2);
}
const [tools, queries] = ['tools.jsonl', 'tool-queries.jsonl'].map((file) =>
  readFileSync(resolve(process.env.INIT_CWD ?? '.', folder, file), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line)),
);

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const mean = (numbers) => sum(numbers) / numbers.length;

function judged(text, isMet) {
  if (!isMet) process.exitCode = 1;
  return isMet ? text : `${text} MISSED`;
}

/** Each call gets new objects and new strings, so that nothing can be remembered by identity. */
function time() {
  const json = JSON.stringify(
    Array.from({ length: TIMED.tools }, (_, index) => {
      const { name, description } = tools[index % tools.length];
      return { name: `${name}_${index}`, description: `${description} Number ${index}.` };
    }),
  );
  const [first, ...later] = Array.from({ length: 1 + TIMED.calls }, (_, call) => {
    const catalogue = JSON.parse(json);
    const start = performance.now();
    rankTools(queries[call % queries.length].query, catalogue, SHOWN);
    return performance.now() - start;
  });
  later.sort((a, b) => a - b);
  const [median, p99] = [0.5, 0.99].map((share) => later[Math.floor(share * later.length)]);
  const ms = (value) => `${value.toFixed(1)} ms`;
  return {
    'first call': ms(first),
    median: judged(ms(median), median < TARGETS.ms),
    '99th percentile': ms(p99),
  };
}

/** The baseline: words in lower case, with names split at their capitals, and nothing more. */
function bm25(catalogue) {
  const words = (text) => text.toLowerCase().match(/[a-z\d]+/g) ?? [];
  const documents = catalogue.map(({ name, description }) =>
    words(`${name.replace(/([a-z])([A-Z])/g, '$1 $2')} ${description}`),
  );
  const meanLength = mean(documents.map(({ length }) => length));
  return (query) => {
    const scored = catalogue.map(({ name }) => ({ name, score: 0 }));
    for (const word of words(query)) {
      const counts = documents.map((document) => document.filter((other) => other === word).length);
      const having = counts.filter(Boolean).length;
      const rarity = Math.log(1 + (catalogue.length - having + 0.5) / (having + 0.5));
      counts.forEach((times, index) => {
        scored[index].score +=
          (rarity * times) / (times + 1.2 * (0.25 + (0.75 * documents[index].length) / meanLength));
      });
    }
    return scored
      .sort((a, b) => b.score - a.score)
      .slice(0, SHOWN)
      .map(({ name }) => name);
  };
}

const arnes = (catalogue) => (query) => rankTools(query, catalogue, SHOWN);

// The halves let a change be tuned on one and checked on the other. The hash's first byte would not do: it is even
// for every query of the measured set.
const halfOf = ({ query }) => createHash('sha256').update(query).digest().at(-1) % 2;
const PARTS = {
  'half A': (trial) => halfOf(trial) === 0,
  'half B': (trial) => halfOf(trial) === 1,
  all: () => true,
};

/** Gives, for a part of the queries, the percentage whose tool is shown: the mean over the catalogues. */
function recall(ranker, catalogues) {
  const trials = catalogues.map((catalogue) => {
    const shown = ranker(catalogue);
    return queries
      .filter(({ tool }) => catalogue.some(({ name }) => name === tool))
      .map(({ query, tool }) => ({ query, percent: shown(query).includes(tool) ? 100 : 0 }));
  });
  return (isInPart) =>
    mean(
      trials
        .map((trial) => trial.filter(isInPart).map(({ percent }) => percent))
        .filter((percents) => percents.length > 0)
        .map(mean),
    );
}

// Timing comes first, while nothing is compiled or remembered.
console.table({ [`${TIMED.tools} tools`]: time() });

const small = Array.from({ length: SMALL.catalogues }, (_, index) =>
  Array.from({ length: SMALL.tools }, (_, place) => tools[(SMALL.step * index + place) % tools.length]),
);
const rows = {};
for (const { catalogues, target } of [
  { catalogues: small, target: TARGETS.small },
  { catalogues: [tools], target: TARGETS.whole },
]) {
  const [ours, baseline] = [arnes, bm25].map((ranker) => recall(ranker, catalogues));
  for (const [part, isInPart] of Object.entries(PARTS))
    rows[`${catalogues[0].length} tools, ${part}`] = {
      rankTools: judged(`${ours(isInPart).toFixed(1)}%`, ours(isInPart) >= target),
      'plain BM25': `${baseline(isInPart).toFixed(1)}%`,
      target: `${target}%`,
    };
}
console.table(rows);
