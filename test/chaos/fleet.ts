/** The simulated home: its agents, their models and their caps. */
import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { agentFile } from '../support/home.ts';

const FLEET_USD = 8;

/** The last tenth of the fleet's budget is for the owner's own runs, and there are none here. */
export const CAPS = { run: 0.35, agent: 1.05, fleet: 0.9 * FLEET_USD };

/** A call that is cut off is charged in full and billed in part. Cheap models keep that slack from hiding an overrun. */
export const TARIFFS = {
  cheap: { price: { input: 0.1, output: 1 }, maxOutput: 200 },
  dear: { price: { input: 1, output: 100 }, maxOutput: 1000 },
};

const AMPLE = { usd: 100, dailyUsd: 100 };

/** For each cap, an agent on the dear model that meets that cap before any other. */
export const SPENDERS = {
  run: { name: 'run-spender', limits: { ...AMPLE, usd: CAPS.run } },
  agent: { name: 'day-spender', limits: { ...AMPLE, dailyUsd: CAPS.agent } },
  fleet: { name: 'fleet-spender', limits: AMPLE },
};

const SCHEDULED = [
  { name: 'skipper', schedule: 'every 1s', overlap: 'skip' },
  { name: 'queuer', schedule: '*/2 * * * * *', overlap: 'queue' },
];

/** The only agent that loses both of its models at once. */
export const UNLUCKY = 'unlucky';

/** Each clerk has its own models and tools, and so its own breakers: most of them work while some are held up. */
export const clerksOf = (count) => Array.from({ length: count }, (_, index) => `clerk-${index + 1}`);

export const agentsOf = (clerks) => [
  ...[...clerks, UNLUCKY].map((name) => ({ name, concurrency: 2 })),
  ...SCHEDULED.map((agent) => ({ ...agent, task: 'Do task [scheduled].', late: '10s' })),
  ...Object.values(SPENDERS).map((agent) => ({ ...agent, concurrency: 8, model: ['dear'] })),
];

const chainOf = ({ name, model }) => model ?? [`${name}-primary`, `${name}-fallback`];

function writeAgent(home, agent) {
  const { name, ...fields } = agent;
  const frontMatter = { limits: AMPLE, ...fields, model: chainOf(agent), tools: [`${name}_*`] };
  home.write(`agents/${name}.md`, agentFile(stringify(frontMatter), `You are agent [${name}].`));
}

export function furnish(home, { agents, modelUrl, timezone }) {
  const model = (name) => ({
    api: 'openai',
    baseUrl: `${modelUrl}/${name}`,
    // Each process has a key of its own, which is how the server knows who is calling.
    apiKey: '${CHAOS_PROCESS}',
    model: name,
    timeout: name === 'dear' ? '1m' : '2s',
    ...TARIFFS[name === 'dear' ? 'dear' : 'cheap'],
  });
  const models = Object.fromEntries(agents.flatMap(chainOf).map((name) => [name, model(name)]));
  const settings = { timezone, budget: { dailyUsd: FLEET_USD }, models };
  home.write('arnes.yaml', stringify(settings, { aliasDuplicateObjects: false }));
  home.write('tools/chaos.mjs', readFileSync(new URL('planted/tools.mjs', import.meta.url)));
  for (const agent of agents) writeAgent(home, agent);
}

export function endSchedules(home) {
  for (const { name } of SCHEDULED) writeAgent(home, { name });
}
