/** From a source and a home, all that an import would add, and what to tell the owner. It writes nothing. */
import { webSettings } from '../../../src/config/web.ts';
import { count, isRecord } from '../../../src/system/text.ts';
import type { Profile } from '../read/source.ts';
import { planAssistant } from './assistant.ts';
import { planBot } from './delivery.ts';
import { type Desk, type Note, note, SETTINGS } from './desk.ts';
import { planFacts } from './facts.ts';
import { agentsIn, type JobReport, type NewAgent, planJobs } from './jobs.ts';
import { ASSUMED_PRICE, planDefaultModels } from './models.ts';
import { planPersonas } from './personas.ts';
import { planScripts } from './programs.ts';
import { isSecret, isSecretName } from './secrets.ts';
import { planServers } from './servers.ts';
import { Skills } from './skills.ts';
import { assignment } from './vault.ts';

export interface Plan {
  jobs: JobReport[];
  agents: NewAgent[];
  skills: string[];
  facts: string[];
  notes: Note[];
}

export function planImport(profiles: Profile[], desk: Desk): Plan {
  const { files, vault, ledger } = desk;
  for (const profile of profiles) vault.learn(profile);
  // Also those that nothing uses yet: a value in `.env` is hidden if a script prints it.
  for (const { folder, variables } of profiles)
    for (const [name, value] of variables.own)
      if (isSecretName(name) && isSecret(name, value) && ledger.isFirst(`secret ${folder} ${name}`))
        vault.keep(value, name, `${folder} ${name}`);

  const existing = agentsIn(desk);
  const timezone = planTimezone(profiles, existing.size, desk);
  const hasSearch = planSearch(profiles, desk);
  const { bot, notes } = planBot(profiles, desk);
  const shelf = new Skills(desk);
  const commons = profiles.map((profile) => {
    const { servers, notes: ofServers } = planServers(profile, desk);
    notes.push(...planDefaultModels(profile, desk), ...ofServers);
    const [personas, skills, scripts] = [
      planPersonas(profile, desk),
      shelf.of(profile),
      planScripts(profile, desk),
    ];
    return { profile, personas, skills, scripts, servers, bot, hasSearch, timezone };
  });
  // Before the jobs, so that none of them takes its name.
  const talking = commons.find(({ profile }) => profile === bot?.profile);
  const assistant = talking && planAssistant(talking, existing, desk);
  const planned = commons.map((common) => planJobs(common, existing, desk));
  const { facts, notes: ofFacts } = planFacts(profiles, desk);
  const all = [
    ...(assistant?.notes ?? []),
    ...notes,
    ...ofFacts,
    ...closingNotes(profiles, facts, desk),
    ...files.leftOut.map((line) => note(`${line}.`)),
  ];
  return {
    jobs: planned.flatMap(({ reports }) => reports),
    agents: [...planned.flatMap(({ agents }) => agents), ...(assistant ? [assistant.agent] : [])],
    skills: shelf.added,
    facts,
    notes: [...new Map(all.map((one) => [one.why, one])).values()],
  };
}

/** The home's zone is left alone once agents or its owner rely on it. */
function planTimezone(profiles: Profile[], agents: number, { settings, hasTimezone, draft }: Desk): string {
  const zone = agents === 0 && !hasTimezone ? profiles.find(({ timezone }) => timezone)?.timezone : undefined;
  if (zone !== undefined) draft.set(['timezone'], zone);
  return settings.defaults.timezone ?? zone ?? settings.timezone;
}

function planSearch(profiles: Profile[], { settings, files, ledger, draft, vault }: Desk): boolean {
  if (settings.web.search?.brave ?? settings.web.search?.searxng) return true;
  const search = profiles.map((profile) => profile.search).find(({ brave, searxng }) => brave ?? searxng);
  if (!search || !webSettings.safeParse({ search }).success || !ledger.isFirst(`search ${files.root}`))
    return false;
  draft.set(['web', 'search'], {
    searxng: search.searxng && vault.setting(search.searxng, 'searxng'),
    brave: search.brave && vault.refer(search.brave, 'BRAVE_API_KEY'),
  });
  return true;
}

function closingNotes(profiles: Profile[], facts: string[], { settings, draft }: Desk): Note[] {
  const added = (key: string) => draft.settings.filter(({ path }) => path[0] === key);
  const guessed = added('models').flatMap(({ path, value }) =>
    isRecord(value) && value.price === ASSUMED_PRICE ? path.slice(1) : [],
  );
  const unwritable = [...draft.secrets].filter(([name, value]) => assignment(name, value) === undefined);
  const works = profiles.flatMap(({ jobs }) =>
    jobs.flatMap(({ work }) => (typeof work === 'string' ? [] : work)),
  );
  const unlisted = works.filter(({ command, allowed }) => !command && !allowed).length;
  const notes = [
    unlisted > 0 &&
      `${count(unlisted, 'job')} could use any tool. The needs of such a job are guessed from its words, so try it with \`arnes trigger\` even if it is exact.`,
    guessed.length > 0 &&
      `No price is known for ${guessed.join(', ')}, so $${ASSUMED_PRICE.input} in and $${ASSUMED_PRICE.output} out for a million tokens is assumed. Set \`price\` in ${SETTINGS}, since budgets go by it.`,
    added('models').length > 0 &&
      `The fleet stops for the day at $${settings.budget.dailyUsd}. To spend more, raise \`budget.dailyUsd\` in ${SETTINGS}.`,
    added('mcpServers').length > 0 &&
      'Each MCP tool is red until you grade it, and a job has a server only if it names that server or one of its tools.',
    works.some(({ before }) => before) &&
      'A script that runs before the model wakes it even if it prints nothing; [SILENT] skips it. One that fails alerts you, with no model call.',
    facts.length > 0 &&
      'The facts count as your own words, though a model wrote many: read them with `arnes memory`. Only an agent with `memory: true` recalls them.',
    ...unwritable.map(
      ([name]) => `${name} has characters that .env cannot hold. Set it in the hub's environment.`,
    ),
  ];
  return notes.flatMap((why) => (why ? note(why) : []));
}
