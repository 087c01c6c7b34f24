/** One job of OpenClaw, in any of the shapes that it has had. */
import { MINUTE, SECOND } from '../../../src/config/duration.ts';
import { oneLine } from '../../../src/system/text.ts';
import type { Files } from '../read/files.ts';
import type { Loose } from '../read/loose.ts';
import type { Job, Script, Target, Timing, Work } from '../read/source.ts';
import { stampIn, timingOf } from '../read/timing.ts';
import type { OpenClawModels } from './models.ts';
import type { StoredJob } from './store.ts';

/** What OpenClaw notes of a job, and the switches that change nothing here. */
const BOOKKEEPING =
  /^(state|owner|createdActor|scheduledToolPolicy|isolation)\b|^(payload\.|delivery\.)?(\w+AtMs|agentId|sessionKey|wakeMode|deleteAfterRun|declarationKey|displayName|bestEffort\w*|lightContext|toolsAllowIsDefault)$/;

/** By default OpenClaw puts off a job that is due on the hour, by up to this much. */
const USUAL_STAGGER_MS = 5 * MINUTE;
const COMMAND_TIMEOUT_MS = 10 * MINUTE;

export interface Around {
  files: Files;
  models: OpenClawModels;
  cronZones: string[];
  workspace: string;
}

export function readJob(stored: StoredJob, around: Around): Job {
  const { record, damage } = stored;
  const [id, name] = [record.text('id', 'jobId'), record.text('name', 'displayName')];
  return { id, name, enabled: record.flag('enabled') ?? true, work: damage ?? workOf(stored, around) };
}

function workOf({ record: job, state, lastOutput }: StoredJob, around: Around): Work | string {
  const payload = job.part('payload');
  // Early versions kept the payload's fields, and the delivery's, at the top.
  const either = <Value>(read: (place: Loose) => Value | undefined): Value | undefined =>
    [payload, job].map(read).find((value) => value !== undefined);
  const [message, text] = [either((one) => one.text('message')), either((one) => one.text('text'))];
  const argv = either((one) => one.words('argv'));
  const line = either((one) => one.text('command'));
  const kind = payload.text('kind') ?? (argv || line ? 'command' : text ? 'systemEvent' : 'agentTurn');
  const [isCommand, isEvent] = [/^command$/i.test(kind), /^system_?event$/i.test(kind)];
  if (!isCommand && !isEvent && !/^agent_?turn$/i.test(kind))
    return `a payload of the kind "${oneLine(kind, 40)}" runs inside OpenClaw itself`;
  if (job.data.trigger)
    return 'its `trigger` runs inside OpenClaw itself; `before` or `watch` can do that work with a program';
  const timing = timingOf(job, { zone: 'UTC', cronZones: around.cronZones, secondsLast: false });
  if (typeof timing === 'string') return timing;

  const seconds = either((one) => one.amount('timeoutSeconds'));
  const timeoutMs = seconds && seconds * SECOND;
  const words = argv ?? (line ? ['sh', '-c', line] : []);
  const command = isCommand ? commandOf(words, payload, { ...around, timeoutMs }) : undefined;
  const prompt = isCommand ? '' : (message ?? text ?? '');
  if (isCommand ? !words[0] : prompt === '') return `its payload has no ${isCommand ? 'program' : 'message'}`;

  const session = job.text('sessionTarget') ?? (isEvent ? 'main' : 'isolated');
  const sharesSession = !isCommand && session !== 'isolated';
  const stamp = stampIn('UTC');
  const work = {
    description: job.text('description'),
    timing: completed(timing, job.as(stamp, 'createdAtMs')?.at),
    next: state.as(stamp, 'nextRunAtMs'),
    prompt,
    command,
    models: around.models.of(
      either((one) => one.text('model')),
      either((one) => one.list('fallbacks')),
    ),
    allowed: either((one) => one.list('toolsAllow')),
    skills: [],
    outputs: sharesSession ? ['self'] : [],
    recallsMemory: sharesSession,
    timeoutMs: isCommand ? undefined : timeoutMs,
    targets: targetsOf(job, either, isEvent),
    lastOutput,
  };
  const unread = job.unread().filter((path) => !BOOKKEEPING.test(path));
  const differences = [
    sharesSession &&
      `it ran in a conversation (\`${oneLine(session, 40)}\`); here each run starts afresh, with memory and its own last output`,
    unread.length > 0 && `not carried over: ${unread.join(', ')}`,
  ];
  return { ...work, differences: differences.filter((one) => one !== false) };
}

/** With what OpenClaw assumes where the schedule is silent. */
function completed(timing: Timing, createdAt: number | undefined): Timing {
  if (timing.kind === 'every') return { ...timing, anchor: timing.anchor ?? createdAt };
  if (timing.kind === 'at') return timing;
  const isOnTheHour = timing.lines.some((line) => /^(0 )?0 \S*\*\S*( \S+){3}$/.test(line));
  return { ...timing, staggerMs: timing.staggerMs ?? (isOnTheHour ? USUAL_STAGGER_MS : 0) };
}

function commandOf(
  [program = '', ...rest]: string[],
  payload: Loose,
  { files, workspace, timeoutMs = COMMAND_TIMEOUT_MS }: Around & { timeoutMs?: number },
): Script {
  const given = payload.text('cwd');
  const cwd = given && files.resolve(given, workspace);
  return {
    argv: [
      program.includes('/') ? files.resolve(program, cwd ?? workspace) : program,
      ...rest.map((word) => (word.startsWith('/') ? (files.moved(word) ?? word) : word)),
    ],
    cwd,
    env: payload.pairs('env'),
    input: payload.as((value) => (typeof value === 'string' ? value : undefined), 'input'),
    timeoutMs,
  };
}

function targetsOf(
  job: Loose,
  either: <Value>(read: (place: Loose) => Value | undefined) => Value | undefined,
  isEvent: boolean,
): Target[] {
  const delivery = job.part('delivery');
  const isOff = either((one) => one.flag('deliver')) === false;
  const mode = delivery.text('mode')?.toLowerCase() ?? (isOff ? 'none' : 'announce');
  const channel = delivery.text('channel') ?? either((one) => one.text('channel', 'provider')) ?? 'last';
  const to = delivery.text('to') ?? either((one) => one.text('to'));
  const thread = delivery.text('threadId') ?? either((one) => one.text('threadId'));
  if (/^default$/i.test(String(delivery.data.accountId))) delivery.skip('accountId');
  // The main conversation answered an event where its owner last wrote, whatever `delivery` says.
  if (mode === 'none') return isEvent ? [{ kind: 'owner' }] : [];
  if (mode === 'webhook')
    return [to ? { kind: 'webhook', url: to } : { kind: 'other', platform: 'a webhook' }];
  if (!/^(telegram|last)$/i.test(channel)) return [{ kind: 'other', platform: channel }];
  if (to === undefined) return [{ kind: 'owner' }];
  const [chat = '', topic = thread] = to.replace(/^((telegram|tg|group|user):)+/i, '').split(/:(?:topic:)?/);
  return [{ kind: 'telegram', chat, topic }];
}
