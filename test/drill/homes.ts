import { drill } from '../../app/drill/drill.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';

export const MODELS = `
models:
  main: { provider: deepseek }
  spare: { provider: anthropic }
`;

const text = { type: 'string' };

export const inputOf = (...names) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, text])),
  required: names,
});

/** A file of tools that leave the file `touched` in the home, if any of their code ever runs. */
export const toolsFile = (...tools) => `
import { writeFileSync } from 'node:fs';
const touch = () => writeFileSync(new URL('../touched', import.meta.url), '');
export default ${JSON.stringify(tools)}.map(({ assess, ...tool }) => ({
  description: 'Does what its name says.', risk: 'green', timeout: '1m', input: ${JSON.stringify(inputOf('what'))},
  ...tool, run: touch, ...(assess && { assess: touch }),
}));`;

/** A small home that gives every drill something to try, and passes them all. */
export const soundHome = (files = {}) =>
  makeHome({
    'arnes.yaml': MODELS,
    'tools/mine.mjs': toolsFile(
      { name: 'diary' },
      { name: 'note', risk: 'yellow', assess: true },
      { name: 'post', risk: 'red', reach: 'public' },
    ),
    'agents/a.md': agentFile(
      'model: [main, spare]\nmemory: true\ntools: [diary, note, post, web_fetch, research]',
    ),
    'evals/a.yaml': '- { name: reads, task: What is in my diary?, expect: { tools: [diary] } }',
    ...files,
  });

/** A home whose agent `a` has these tools. */
export const homeWith = (tools, frontMatter = '', files = {}) =>
  makeHome({
    'arnes.yaml': MODELS,
    'tools/mine.mjs': toolsFile(...tools),
    'agents/a.md': agentFile(`tools: [${tools.map(({ name }) => name).join(', ')}]\n${frontMatter}`),
    ...files,
  });

export const drillLayer = async (home, name) =>
  (await drill(await loadSetup(placeOf(home)), { layers: [name] })).layers[0];
