/** The runs that another's end begins: those of the agents whose `after` names its agent and its outcome. */
import type { Agent } from '../src/config/agent.ts';
import { HOUR } from '../src/config/duration.ts';
import type { Roster } from '../src/config/roster.ts';
import { type Admission, MAX_LINE, newRunId } from '../src/journal/admit.ts';
import type { Ending } from '../src/journal/events.ts';
import type { Output } from '../src/journal/outputs.ts';
import type { RunState } from '../src/journal/run-state.ts';
import { lineLength } from '../src/journal/standing.ts';
import type { Redact } from '../src/security/redact.ts';
import type { Redis } from '../src/store/connection.ts';
import { type Logger, logFailure } from '../src/telemetry/log.ts';
import { lineIsFull } from './admissions.ts';
import type { RunQueue } from './run-queue.ts';

type Why = Pick<Ending, 'reason' | 'detail'>;

export interface FollowersOptions {
  redis: Redis;
  roster: Pick<Roster, 'all'>;
  queue: RunQueue;
  /** Why the agent's unattended work may not start now, if it may not. */
  whyHeld(this: void, agent: string): Promise<Why | undefined>;
  redact: Redact;
  log: Logger;
}

export class Followers {
  readonly #options: FollowersOptions;

  constructor(options: FollowersOptions) {
    this.#options = options;
  }

  heirsOf(name: string): Agent[] {
    const inherits = ({ job }: Agent): boolean => job.after?.agent === name || job.outputs.includes(name);
    return this.#options.roster.all().flatMap(({ agent }) => (agent && inherits(agent) ? agent : []));
  }

  followersAmong(heirs: Agent[], run: RunState, output: Output): Promise<Admission[]> {
    const follows = ({ job: { after } }: Agent): boolean =>
      after?.agent === run.admitted.agent && after.on.some((outcome) => outcome === run.ended?.outcome);
    return Promise.all(heirs.filter(follows).map((agent) => this.#admissionOf(agent, run, output)));
  }

  /** A job that is lost here is made again by the next reconciliation. */
  async wake(followers: readonly Admission[]): Promise<void> {
    const { queue, log } = this.#options;
    for (const { runId, admitted, ending } of followers)
      if (!ending) await queue.add(runId, admitted.agent).catch(logFailure(log, 'waking a run'));
  }

  /** The other run's end is its due time, so it goes by the rules of a one-off scheduled run. */
  async #admissionOf(
    agent: Agent,
    { runId, admitted, ended }: RunState,
    { text, at, heritage }: Output,
  ): Promise<Admission> {
    const agents = [...(admitted.after?.agents ?? []), admitted.agent];
    const why = await this.#whySkipped(agent.name, agents);
    const told = `## The output of ${admitted.agent}, whose run has ended as ${ended?.outcome}\n${text || '(nothing)'}`;
    return {
      runId: newRunId(),
      at,
      admitted: {
        type: 'admitted',
        agent: agent.name,
        route: 'scheduled',
        task: this.#options.redact(agent.task),
        // A command takes no input, so its own output has none of these labels.
        ...(!why && !agent.job.command && { data: told, dataHeritage: heritage }),
        dueAt: at,
        lateAt: at + (agent.lateMs ?? HOUR),
        after: { runId, agents },
      },
      ending: why && { outcome: 'skipped', ...why, output: '' },
    };
  }

  async #whySkipped(agent: string, leaders: string[]): Promise<Why | undefined> {
    const { redis, whyHeld } = this.#options;
    if (leaders.includes(agent))
      return { reason: 'loop', detail: `\`after\` leads in a circle: ${[...leaders, agent].join(' → ')}` };
    if ((await lineLength(redis, agent)) >= MAX_LINE) return { reason: 'overlap', detail: lineIsFull(agent) };
    return whyHeld(agent);
  }
}
