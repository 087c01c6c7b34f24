import { formatDuration } from '../../src/config/duration.ts';
import type { Message } from '../../src/journal/message.ts';
import { mend, raise, settle } from './incidents.ts';
import type { Phrases } from './phrases.ts';
import type { Incident, Told } from './told.ts';

/** How things stand, apart from the news. */
export interface Facts {
  now: number;
  say: Phrases;
  budget: { dailyUsd: number; day: string; spentUsd: number };
  models: readonly string[];
  /** The destinations that others than the owner read. */
  audiences: readonly string[];
  /** Where a message goes that names no destination. */
  usual: readonly string[];
  /** Undefined for an agent that has no file, or no good one. */
  agent(
    name: string,
  ): { frequent: boolean; deliver?: readonly string[]; goAhead?: boolean; hasRedTool?: boolean } | undefined;
}

export const lines = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n');

/** Where one batch of news is worked through. It changes `told`, and gathers the messages. */
export class Desk {
  readonly told: Told;
  readonly facts: Facts;
  readonly messages: Message[] = [];

  constructor(told: Told, facts: Facts) {
    this.told = told;
    this.facts = facts;
  }

  send(message: Message): void {
    this.messages.push(message);
  }

  /** The alert is sent only if the incident is new. */
  raise(cause: string, subject: string, alert: Omit<Message, 'kind'>): void {
    if (raise(this.told.incidents, { cause, subject, alert: alert.text }, this.facts.now))
      this.send({ kind: 'alert', ...alert });
  }

  mend(isWell: (subject: string, cause: string) => boolean): void {
    this.#announce(mend(this.told.incidents, isWell, this.facts.now));
  }

  /** For subjects that no longer exist, and so have not recovered. */
  forget(isGone: (subject: string) => boolean): void {
    for (const [cause] of mend(this.told.incidents, isGone, this.facts.now))
      this.told.incidents.delete(cause);
  }

  settle(): void {
    this.#announce(settle(this.told.incidents, this.facts.now));
  }

  #announce(recovered: [string, Incident][]): void {
    // One good run may end two incidents of its agent.
    const texts = new Set(recovered.map(([cause, incident]) => this.#recovery(cause, incident)));
    for (const text of texts) if (text) this.send({ kind: 'recovery', text });
  }

  #recovery(cause: string, { since, overAt = since, agents }: Incident): string | undefined {
    const { say } = this.facts;
    const [kind, name = ''] = cause.split(/:(.*)/);
    const lost = agents.length > 0 && say.runsLost(agents.toSorted().join(', '));
    if (kind === 'outage') return lines(say.modelsWell(formatDuration(Math.abs(overAt - since))), lost);
    if (kind === 'model') return lines(say.modelWell(name), lost);
    if (kind === 'budget') return say.budgetFresh;
    if (kind === 'service') return say.serviceWell(name);
    if (kind === 'disk') return say.diskWell;
    if (kind === 'deaf') return say.hearing;
    if (kind === 'unlisted') return say.listed(name);
    if (kind === 'file') return say.fileWell(name);
    const present = agents.filter((agent) => this.facts.agent(agent));
    return present.length > 0 ? say.agentsWell(present.toSorted().join(', ')) : undefined;
  }
}
