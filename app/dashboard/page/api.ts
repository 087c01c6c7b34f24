/** The hub's routes, each with the type of its answer. */
import type { Approval } from '../../../src/journal/approval.ts';
import type { Run } from '../../../src/journal/run.ts';
import type { TracedCall } from '../../../src/journal/trace.ts';
import type { AgentProfile } from '../../operations/agent-profile.ts';
import type { Charts } from '../../operations/charts.ts';
import type { Comparison } from '../../operations/compare.ts';
import type { Kept, Listed } from '../../operations/memory.ts';
import type { Status } from '../../operations/status.ts';
import type { Supervision } from '../../operations/supervision.ts';
import type { Timeline } from '../../operations/timeline.ts';
import { type Reply, request } from './request.ts';

/** Something that can be read again and again. Two sources with one path are the same. */
export interface Source<Value> {
  path: string;
  read(this: void): Promise<Reply<Value>>;
}

const source = <Value>(path: string): Source<Value> => ({ path, read: () => request('GET', path) });

const part = encodeURIComponent;
const only = (agent?: string): string => (agent === undefined ? '' : `&agent=${part(agent)}`);

export const sources = {
  status: source<Status>('status'),
  supervision: source<Supervision>('supervision'),
  approvals: source<Approval[]>('approvals'),
  facts: source<Listed[]>('memory'),
  proposals: source<Listed[]>('memory/proposals'),
  charts: (days: number, agent?: string) => source<Charts>(`charts?days=${days}${only(agent)}`),
  agent: (name: string) => source<AgentProfile>(`agents/${part(name)}`),
  versions: (name: string) => source<Comparison>(`agents/${part(name)}/versions`),
  runs: (limit: number, agent?: string) => source<Run[]>(`runs?limit=${limit}${only(agent)}`),
  timeline: (runId: string) => source<Timeline>(`runs/${part(runId)}/timeline`),
  call: (runId: string, step: number, call: number) =>
    source<TracedCall>(`runs/${part(runId)}/steps/${step}/calls/${call}`),
};

export interface FactDraft {
  text?: string;
  expires?: string;
}

export const actions = {
  halt: () => request('POST', 'halt'),
  unhalt: () => request('POST', 'unhalt'),
  pause: (agent: string) => request('POST', `agents/${part(agent)}/pause`),
  resume: (agent: string) => request('POST', `agents/${part(agent)}/resume`),
  trigger: (agent: string) => request<{ runId: string }>('POST', `agents/${part(agent)}/trigger`),
  cancel: (runId: string) => request<Run>('POST', `runs/${runId}/cancel`),
  rate: (runId: string, rating: { score: number; why?: string }) =>
    request('POST', `runs/${runId}/rate`, rating),
  answer: (id: string, answer: 'approve' | 'deny') => request('POST', `approvals/${id}/${answer}`),
  addFact: (draft: FactDraft) => request<Kept>('POST', 'memory', draft),
  editFact: (id: string, draft: FactDraft) => request<Kept>('PATCH', `memory/${id}`, draft),
  forget: (id: string) => request('DELETE', `memory/${id}`),
  confirm: (id: string) => request('POST', `memory/${id}/confirm`),
};
