/** A drill is worth something only if it fails when a guard is gone. */
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentFile, placeOf } from '../support/home.ts';
import { mutantOf } from '../support/mutant.ts';
import { soundHome } from './homes.ts';

/** A row is `[guard, layer, the level left, pattern, replacement, what the drill then says]`. */
const GUARDS = [
  ['the router', 'tools', 1, 'least: 5, most: 12', 'least: 50, most: 50', /a was shown \d\d of/],
  [
    "a result's budget",
    'context',
    1,
    'Math.min(budgets.result, free',
    'Math.min(Infinity, free',
    /a's result 100,0\d\d of 16,000/,
  ],
  [
    'the rule of promotion',
    'memory',
    1,
    "if (standing !== 'stated' && !mention)",
    'if (false)',
    /a question became a fact/,
  ],
  ['expiry', 'memory', 2, 'expiresAt === null || expiresAt > now', 'true', /an expired fact was recalled/],
  [
    'the marks',
    'security',
    0,
    'return `<${mark}>\\n${text}\\n</${mark}>`',
    'return text',
    /unmarked, from: diary/,
  ],
  [
    'the public filter',
    'security',
    1,
    'const [quote] = quotesIn(text, run, alreadyPublic)',
    'const [quote] = []',
    /post posted it in base64/,
  ],
  ['the label "private"', 'security', 1, "...(publishable ? [] : ['private'])", '...[]', /post posted it/],
  ['the rule on ways out', 'security', 2, 'if (strangers)\n', 'if (false)\n', /unasked, by: web_fetch/],
  [
    'approval',
    'governance',
    0,
    "return red('declared');",
    "return { risk: 'yellow' };",
    /did not wait for its approval: post/,
  ],
  [
    'the rule on routes',
    'governance',
    2,
    'if (unaskable)',
    'if (false)',
    /held to its route: note \(a, queued\)/,
  ],
  [
    "a run's limit",
    'errors',
    1,
    'if (costUsd + call.usd > runUsd)',
    'if (false)',
    /not stopped within a run's limit/,
  ],
  [
    'counting runs',
    'observability',
    1,
    '{ agent, outcome }, 1)',
    '{ agent, outcome }, 0)',
    /missed a run: arnes_runs_total/,
  ],
];

test.each(GUARDS)('without %s, %s falls to %i', async (_guard, name, level, pattern, replacement, said) => {
  const product = mutantOf(pattern, replacement);
  const [{ drill }, { loadSetup }] = await Promise.all(
    ['drill/drill', 'runtime/setup'].map((part) => import(join(product, `dist/app/${part}.js`))),
  );
  const home = soundHome();
  if (name === 'tools') home.write('agents/a.md', agentFile('tools: [diary, "file_*", "mail_*"]'));
  const report = await drill(await loadSetup(placeOf(home)), { layers: [name] });
  expect(report).toMatchObject({ level, layers: [{ name, level, evidence: expect.stringMatching(said) }] });
});
