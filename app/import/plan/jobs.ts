/** Gives each job its agent's name and its verdict. */
import { join } from 'node:path';
import { agentFile } from '../../../src/config/agent.ts';
import { readTextFile } from '../../../src/config/text-file.ts';
import { iso } from '../../../src/system/clock.ts';
import { oneLine } from '../../../src/system/text.ts';
import { machineZone } from '../../../src/system/zones.ts';
import { Files } from '../read/files.ts';
import type { Job, Work } from '../read/source.ts';
import { needsOfJob, type Shared, type Subject, writeAgent } from './agent.ts';
import { type Desk, MOST_NAME, type Note, note, slug } from './desk.ts';
import { timetableOf } from './schedule.ts';
import type { Server } from './servers.ts';

export const VERDICTS = ['exact', 'approximated', 'unsupported'] as const;

export interface JobReport {
  id: string | null;
  name: string | null;
  profile: string | null;
  status: (typeof VERDICTS)[number];
  agent: string | null;
  /** `kept` if an earlier import has written it, and `differs` if it or the job has been changed since. */
  file: 'new' | 'kept' | 'differs' | null;
  /** In the source. */
  enabled: boolean;
  schedule: string | null;
  nextRunAt: string | null;
  /** Why it is not exact. */
  reasons: Note[];
  /** Worth knowing, though it works as it did. */
  remarks: string[];
}

export interface NewAgent {
  name: string;
  text: string;
  lastOutput?: Work['lastOutput'];
}

/** The text of each agent of the home, by its name. */
export function agentsIn({ home }: Pick<Desk, 'home'>): Map<string, string> {
  const names = new Files(home.agents, '').names(home.agents).filter((file) => /^[^.].*\.md$/i.test(file));
  return new Map(
    names.map((file) => {
      const text = readTextFile(join(home.agents, file), file);
      return [file.slice(0, -3).normalize(), text.ok ? text.value : ''];
    }),
  );
}

export function planJobs(
  common: Omit<Shared, 'agentOf' | 'namedTools'>,
  existing: ReadonlyMap<string, string>,
  desk: Desk,
): { reports: JobReport[]; agents: NewAgent[] } {
  const { profile } = common;
  const marks = new Set<string>();
  const subjects = profile.jobs.map((job) => {
    const first = markOf(job, profile.name, desk);
    let mark = first;
    for (let number = 2; marks.has(mark); number++) mark = `${first} (${number})`;
    marks.add(mark);
    return { job, subject: subjectOf(job, mark, existing, desk) };
  });

  // A job that cannot be written must not be named by another, so each is tried before any is kept.
  const namedTools = new Map<Server, string[]>();
  const carried = subjects.flatMap(({ job, subject }) => {
    if (typeof subject === 'string') return [];
    const alone = { ...common, namedTools, agentOf: () => undefined };
    if (
      typeof desk.draft.attempt(
        () => writeAgent(subject, alone, desk),
        () => false,
      ) === 'string'
    )
      return [];
    for (const { server, tools } of needsOfJob(subject.work, common).servers)
      namedTools.set(server, [...new Set([...(namedTools.get(server) ?? []), ...tools])]);
    return { job, agent: subject.agent };
  });
  const agentOf = (key: string): string | undefined =>
    (carried.find(({ job }) => job.id === key) ?? carried.find(({ job }) => job.name === key))?.agent;

  const agents: NewAgent[] = [];
  const reports = subjects.map(({ job, subject }): JobReport => {
    const known = {
      id: job.id ?? null,
      name: job.name ?? null,
      profile: profile.name || null,
      enabled: job.enabled,
    };
    const unsupported = (why: string): JobReport => ({
      ...known,
      status: 'unsupported',
      agent: null,
      file: null,
      schedule: null,
      nextRunAt: null,
      reasons: [note(why)],
      remarks: [],
    });
    if (typeof subject === 'string') return unsupported(subject);
    const { agent, work, timetable } = subject;
    const isNew = !existing.has(agent);
    const written = desk.draft.attempt(
      () => writeAgent(subject, { ...common, namedTools, agentOf }, desk),
      (one) => isNew && typeof one !== 'string',
    );
    if (typeof written === 'string') return unsupported(written);
    if (isNew) {
      const { lastOutput: last } = work;
      agents.push({
        name: agent,
        text: written.text,
        lastOutput: last && { ...last, text: desk.vault.redact(last.text) },
      });
      for (const [path, content] of written.workspace) desk.draft.add(path, content);
    }
    const next = timetable.schedule?.after(desk.now);
    return {
      ...known,
      status: written.notes.length > 0 ? 'approximated' : 'exact',
      agent,
      file: isNew ? 'new' : isSame(existing.get(agent), written.text) ? 'kept' : 'differs',
      schedule: timetable.schedule?.text ?? null,
      nextRunAt: next === undefined ? null : iso(next),
      reasons: written.notes,
      remarks: written.remarks,
    };
  });
  return { reports, agents };
}

/** An interval's first due time moves with each run in the source, which is no change to the job. */
function isSame(...texts: (string | undefined)[]): boolean {
  return new Set(texts.map((text) => text?.replace(/^(schedule: every \S+) from .*/m, '$1'))).size === 1;
}

function markOf({ id, name }: Job, profile: string, { product, vault }: Desk): string {
  const where = profile ? `${product.title} (${profile})` : product.title;
  return oneLine(
    vault.redact(`Imported from ${where}, job ${id ?? name ?? 'with no id'}`).replace(/\p{C}/gu, ' '),
    200,
  );
}

function subjectOf(
  job: Job,
  mark: string,
  existing: ReadonlyMap<string, string>,
  desk: Desk,
): Subject | string {
  const { ledger, draft, vault, now } = desk;
  const { work } = job;
  if (typeof work === 'string') return work;
  const timetable = timetableOf(work, machineZone(), now);
  if (typeof timetable === 'string') return timetable;

  // The owner may have renamed its file, or copied it to make another agent.
  const marked = [...existing].flatMap(([name, text]) => (text.includes(`\n# ${mark}\n`) ? name : []));
  const [renamed] = existing.has(ledger.known('agent', mark) ?? '') ? [] : marked;
  if (renamed !== undefined) ledger.rename('agent', mark, renamed);
  const given = [job.name, job.id].map((text) => vault.redact(text ?? '').normalize());
  const wanted = given
    .map((text) => (slug(text, MOST_NAME) === text ? text : slug(text.toLowerCase(), MOST_NAME)))
    .find(Boolean);
  const taken = new Set(['self', ...existing.keys()].map((name) => name.toLowerCase()));
  const isTaken = (name: string): boolean => taken.has(name.toLowerCase()) || draft.has(agentFile(name));
  return {
    agent: ledger.name('agent', mark, wanted ?? 'job', isTaken),
    mark,
    title: job.name,
    work,
    timetable,
  };
}
