/** What is wrong with `webhooks`, beyond its form. */
import type { Problem } from './problems.ts';
import type { Roster } from './roster.ts';
import type { SettingsFile } from './settings.ts';
import { unknown } from './suggest.ts';

export const webhookErrors = ({ settings, locate }: SettingsFile, token: string | undefined): Problem[] =>
  Object.entries(settings.webhooks)
    .filter(([, { secret }]) => secret === token)
    .map(([agent]) =>
      locate(
        ['webhooks', agent, 'secret'],
        'is the token in data/token, which would let its sender act as you',
      ),
    );

/** These are no errors, since removing an agent's file must not stop the fleet. */
export function webhookWarnings({ settings, locate }: SettingsFile, roster: Roster): Problem[] {
  const hooked = Object.keys(settings.webhooks);
  const agents = hooked.length > 0 ? roster.all().map(({ name }) => name) : [];
  return hooked
    .filter((agent) => !agents.includes(agent.normalize()))
    .map((agent) => locate(['webhooks', agent], unknown('agent', agent, agents)));
}
