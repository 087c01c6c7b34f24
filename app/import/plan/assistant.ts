/** Who answers on the bot once the other runtime has stopped. */
import { agentFile } from '../../../src/config/agent.ts';
import { contextFor, type Shared } from './agent.ts';
import { asYaml, type Desk, type Note, note } from './desk.ts';
import type { NewAgent } from './jobs.ts';
import { planModels } from './models.ts';
import { needsOf } from './needs.ts';
import { powersOf } from './policy.ts';

/** Chat goes to the agent of this name, unless the settings name another. */
const USUAL = 'assistant';

const INSTRUCTIONS = `You are my personal assistant, and I read you on a phone. Answer in the language that I write in.
When I tell you something lasting about myself, remember it, in my words.
`;

/** It is made once, and never where the home's own bot has someone to answer. */
export function planAssistant(
  shared: Pick<Shared, 'profile' | 'personas' | 'servers' | 'hasSearch' | 'timezone'>,
  existing: ReadonlyMap<string, string>,
  desk: Desk,
): { agent: NewAgent; notes: Note[] } | undefined {
  const { profile, personas, servers, hasSearch } = shared;
  const { product, settings, files, ledger, draft } = desk;
  const isAnswered = settings.telegram && existing.has(settings.telegram.agent ?? USUAL);
  const mark = `Imported from ${product.title}, its assistant`;
  if (!ledger.isFirst(`assistant ${files.root}`) || isAnswered) return undefined;
  const isTaken = (name: string): boolean => draft.has(agentFile(name));
  const name = ledger.name('agent', mark, isTaken(USUAL) ? product.name : USUAL, isTaken);
  if (existing.has(name)) return undefined;
  if (name !== USUAL && !settings.telegram?.agent) draft.set(['telegram', 'agent'], name);

  // It may be asked anything, so whatever it was allowed to use counts as used.
  const allowed = needsOf(servers.map(({ was }) => was).join(' '), profile.chat.allowed, servers);
  const { may } = allowed;
  const needs = { ...allowed, uses: may, shows: may, searches: false };
  const powers = powersOf(needs, {}, hasSearch);
  const tools = [
    ...powers.tools.filter((tool) => tool !== 'research' || hasSearch),
    ...(may('read') ? ['attach_file'] : []),
    ...(may('schedule') ? ['reminder_*', 'fleet_*'] : []),
  ];
  const { model, notes: ofModels } = planModels(profile.chat.models, profile, desk);
  const fields = {
    description: 'My assistant. It talks with me on Telegram.',
    timezone: profile.timezone === shared.timezone ? undefined : profile.timezone,
    model,
    persona: personas.length > 0 ? personas.map((persona) => persona.name) : undefined,
    ...powers,
    tools,
    context: contextFor(personas, INSTRUCTIONS),
  };
  const made = `The agent ${name} answers you on Telegram, also while it is paused. It has no earlier conversation, and no shell, mail or calendar.`;
  const withShell = note(`${made} For a shell that asks you before each command`, [
    agentFile(name),
    { tools: [...tools, 'shell'] },
  ]);
  return {
    agent: { name, text: `---\n# ${mark}\n${asYaml(fields)}---\n${INSTRUCTIONS}` },
    notes: [
      may('shell') ? withShell : note(made),
      ...ofModels.map(({ why }) => note(`As for ${name}, ${why}.`)),
    ],
  };
}
