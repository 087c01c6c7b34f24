/** One record of Hermes's `cron/jobs.json`. */
import { dirname, join } from 'node:path';
import { expandTilde } from '../../../src/config/home.ts';
import { oneLine } from '../../../src/system/text.ts';
import { type Files, isFile, isWithin } from '../read/files.ts';
import type { JobRecord } from '../read/json.ts';
import type { Loose } from '../read/loose.ts';
import type { Job, Script, Target, Work } from '../read/source.ts';
import { type Dialect, stampIn, timingOf } from '../read/timing.ts';
import type { Variables } from '../read/variables.ts';
import type { HermesModels } from './models.ts';
import { lastOutput } from './outputs.ts';

/** What Hermes notes of a job's past. */
const BOOKKEEPING =
  /^(last_|paused_|origin$|origin\.|schedule_display$|monitor_state$|failure_streak$|(created|updated)_at$|\w+_(claim|snapshot)$)/;

export interface Around {
  files: Files;
  folder: string;
  variables: Variables;
  models: HermesModels;
  dialect: Dialect;
  scriptTimeoutMs: number;
  /** The toolsets of a job that names none. */
  toolsets?: string[];
}

export function readJob({ record, damage }: JobRecord, around: Around): Job {
  const [id, name] = [record.text('id', 'job_id'), record.text('name')];
  const state = record.text('state');
  const enabled = record.flag('enabled') !== false && state !== 'paused' && state !== 'completed';
  return { id, name, enabled, work: damage ?? workOf(record, around) };
}

function workOf(job: Loose, around: Around): Work | string {
  const { files, folder, dialect } = around;
  const timing = timingOf(job, dialect);
  if (typeof timing === 'string') return timing;
  const given = job.text('workdir');
  const workdir = given && files.resolve(given, folder);
  const [script, monitor] = ['script', 'monitor_script'].map((key) => scriptOf(job, key, workdir, around));
  if (typeof script === 'string') return script;
  if (typeof monitor === 'string') return monitor;
  const isCommand = job.flag('no_agent') ?? false;
  if (isCommand && !script) return 'it has `no_agent` and no script';

  const stamp = stampIn(dialect.zone);
  const [id = '', url] = [job.text('id', 'job_id'), monitor ? undefined : job.text('monitor_url')];
  const last = job.as(stamp, 'last_run_at', 'created_at')?.at;
  const times = job.amount('repeat') ?? job.part('repeat').amount('times');
  const completed = job.part('repeat').number('completed') ?? 0;
  const toolsets = job.list('enabled_toolsets');
  const work = {
    description: job.text('description'),
    timing: timing.kind === 'every' ? { ...timing, anchor: last && last + timing.everyMs } : timing,
    next: job.as(stamp, 'next_run_at'),
    runsLeft: job.text('state') === 'completed' ? 0 : times && Math.max(0, times - completed),
    prompt: job.text('prompt') ?? '',
    [isCommand ? 'command' : 'before']: script,
    watch: monitor ?? (url === undefined ? undefined : { url }),
    models: around.models.of(job),
    allowed: toolsets?.length ? toolsets : around.toolsets,
    skills: job.list('skills', 'skill') ?? [],
    outputs: job.list('context_from') ?? [],
    workdir,
    targets: (job.list('deliver') ?? [job.data.origin ? 'origin' : 'local']).flatMap((one) =>
      targetsOf(one, job.part('origin'), around.variables),
    ),
    lastOutput: /^\w[\w.-]*$/.test(id)
      ? lastOutput(files, join(folder, 'cron/output', id), dialect.zone)
      : undefined,
  };
  if (work.prompt === '' && !script && work.skills.length === 0) return 'it has no prompt, script or skill';
  const unread = job.unread().filter((path) => !BOOKKEEPING.test(path));
  return { ...work, differences: unread.length > 0 ? [`not carried over: ${unread.join(', ')}`] : [] };
}

/** Hermes goes by a script's ending and not by its first line, and runs it in its own folder. */
function scriptOf(
  job: Loose,
  key: string,
  workdir: string | undefined,
  around: Around,
): Script | string | undefined {
  const name = job.text(key);
  if (name === undefined) return undefined;
  const scripts = join(around.folder, 'scripts');
  const spellings = [name, name.normalize(), name.normalize('NFD')];
  const paths = spellings.map((one) => around.files.resolve(one, scripts));
  const path = paths.find((one) => isWithin(scripts, one) && isFile(one));
  if (path === undefined) {
    const why = paths.some((one) => isWithin(scripts, one)) ? 'is not in' : 'lies outside';
    return `its script "${oneLine(name, 200)}" ${why} ${around.files.show(scripts)}/, so Hermes cannot run it either`;
  }
  const python = expandTilde(job.text('interpreter') ?? 'python3');
  const argv = [/\.(ba)?sh$/i.test(path) ? 'bash' : python, path];
  return { argv, cwd: workdir ?? dirname(path), timeoutMs: around.scriptTimeoutMs };
}

function targetsOf(text: string, origin: Loose, variables: Variables): Target[] {
  const [word = '', given, thread] = text.split(':').map((part) => part.trim());
  const name = word.toLowerCase();
  if (name === 'local' || name === 'none') return [];
  const [platform, chat, topic] =
    name === 'origin'
      ? [origin.text('platform')?.toLowerCase(), origin.text('chat_id'), origin.text('thread_id')]
      : [name, given, thread];
  if (platform === 'telegram' && chat) return [{ kind: 'telegram', chat, topic }];
  if (platform !== undefined && !['telegram', 'all', 'cli'].includes(platform))
    return [{ kind: 'other', platform }];

  const [home, homeTopic] = variables.own.get('TELEGRAM_HOME_CHANNEL')?.split(':') ?? [];
  const homeThread = homeTopic ?? variables.own.get('TELEGRAM_HOME_CHANNEL_THREAD_ID');
  const others = [...variables.own.keys()].flatMap(
    (key) => /^(?!TELEGRAM)(\w+)_HOME_CHANNEL$/.exec(key)?.[1] ?? [],
  );
  return [
    home ? { kind: 'telegram', chat: home, topic: homeThread } : { kind: 'owner' },
    ...(name === 'all' ? others : []).map(
      (other) => ({ kind: 'other', platform: other.toLowerCase() }) as const,
    ),
  ];
}
