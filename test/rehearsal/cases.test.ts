import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { readCases } from '../../app/evals/cases.ts';
import { checkHome } from '../../app/operations/check.ts';
import { evaluate } from '../../app/rehearsal/eval.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { describeProblem } from '../../src/config/problems.ts';
import { exampleFile, exampleHome } from '../examples/example.ts';
import { ROOT } from '../support/cli.ts';
import { LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';
import { signal } from './desk.ts';

test.each([
  [
    '- name: x\n  task: y\n  expect:\n    tols: [a]',
    '4: 0.expect.tols: unknown key "tols"; did you mean "tools"?',
  ],
  ['- name: x\n  task: y\n- name: z', '3: 1.task: required'],
  ['- { name: x, task: y }\n- { name: x, task: z }', '2: 1.name: an earlier case has this name'],
  ['- name: x\n  task: y\n  route: queue', '3: 0.route: unknown value "queue"; did you mean "queued"?'],
  ['- name: x\n  task: y\n  at: Monday', '3: 0.at: expected a time such as'],
  ['- name: x\n  task: y\n  results:\n    - tool: a', '4: 0.results.0.result: required'],
  [
    '- name: x\n  task: y\n  expect:\n    answer: { pattern: "(" }',
    '4: 0.expect.answer.0.pattern: Invalid regular',
  ],
  [
    '- name: x\n  task: y\n  expect:\n    answer: {}',
    '4: 0.expect.answer.0: expected one of: pattern, schema, judge',
  ],
  [
    '- { name: x, task: y, expect: { tools: ab, forbidden: "a*" } }',
    '1: 0.expect.forbidden: ab is expected too',
  ],
  ['- { name: x, task: y, data: &d [*d] }', '1: an alias stands inside its own anchor'],
  ['- { name: x, task: y, expect: { tools: ["a*"] } }', "1: 0.expect.tools.0: expected a tool's whole name"],
  ['name: x', '1: expected a list of cases'],
])('a mistake in a case is named with its line: %j', (source, message) => {
  const { problems } = readCases(makeHome({ 'evals/a.yaml': source }), 'a');
  expect(problems.map(describeProblem)).toEqual([expect.stringContaining(`evals/a.yaml:${message}`)]);
});

test('no file, or one of comments, is no cases', () => {
  const home = makeHome({ 'evals/a.yaml': '# To come.' });
  expect([readCases(home, 'a').value, readCases(home, 'b').value]).toEqual([[], []]);
});

test('`check` reports files that would not be read, and expectations that cannot be met or broken', async () => {
  const home = makeHome({
    'arnes.yaml': 'models: { m: { provider: deepseek, apiKey: k } }',
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/news.md': agentFile('tools: [look, wipe]'),
    'agents/b.md': agentFile(),
    'evals/news.yaml':
      '- name: x\n  task: y\n  route: scheduled\n  expect:\n    tools: [wipe]\n    forbidden: [sendd]',
    'evals/nws.yaml': '',
    'evals/b.yml': '',
    'evals/b.yaml': '- name: x',
  });
  const { errors, warnings } = await checkHome(placeOf(home), loadSetup);
  expect(errors.map(describeProblem)).toEqual([
    'evals/b.yaml:1: 0.task: required',
    'evals/b.yml: is not read; rename it to b.yaml',
    'evals/nws.yaml: is named after an unknown agent "nws"; did you mean "news"?',
  ]);
  expect(warnings.map(describeProblem).filter((line) => line.startsWith('evals'))).toEqual([
    'evals/news.yaml:5: 0.expect.tools.0: wipe is red, and a red tool never runs on a schedule',
    'evals/news.yaml:6: 0.expect.forbidden.0: unknown tool "sendd"; did you mean "send"?',
  ]);
});

test("the router shows the expected tools of each of the example's cases, and of the manual's", async () => {
  const manual = /```yaml\n(.*?)```/s.exec(readFileSync(`${ROOT}docs/evals.md`, 'utf8'))[1];
  const home = exampleHome({
    'arnes.yaml': stringify({ ...parse(exampleFile('arnes.yaml')), telegram: undefined }),
    'evals/assistant.yaml': `${exampleFile('evals/assistant.yaml')}\n${manual}`,
    'evals/news.yaml': exampleFile('evals/news.yaml'),
  });
  const fleet = await startFleet(home, { script: ['Done.'], standIn: 'cheap' });
  const { agents } = await evaluate(fleet.hub.fleet, { signal });
  const cases = agents.flatMap((agent) => agent.cases);
  expect(cases).toHaveLength(18);
  expect(cases.filter(({ tries }) => !tries[0].shownExpected).map(({ name }) => name)).toEqual([]);
  expect(fleet.logged.filter(({ msg }) => msg.startsWith('evals/'))).toEqual([]);
});
