/** Finds OpenClaw's jobs: in its database, or in the JSON file of older versions. */
import { dirname, join } from 'node:path';
import { saysNothing } from '../../../src/journal/run-state.ts';
import { messageOf, Obstacle } from '../../../src/system/errors.ts';
import { isRecord, parseJson } from '../../../src/system/text.ts';
import { type Files, isFile } from '../read/files.ts';
import { damaged, type JobRecord, parseLoosely, readJobFile } from '../read/json.ts';
import { Loose } from '../read/loose.ts';
import type { Work } from '../read/source.ts';
import { type Row, readTables, type Tables } from './database.ts';

export interface StoredJob extends JobRecord {
  /** What changes with each run. Some versions keep it apart from the job. */
  state: Loose;
  lastOutput: Work['lastOutput'];
}

const idOf = ({ record }: JobRecord): string => record.text('id', 'jobId') ?? '';

const textIn = (cell: unknown): string =>
  cell instanceof Uint8Array ? Buffer.from(cell).toString() : typeof cell === 'string' ? cell : '';

export function readStore(files: Files, jobFile: string): StoredJob[] {
  const database = join(files.root, 'state/openclaw.sqlite');
  const tables = isFile(database) ? tablesOf(files, database) : undefined;
  const inFile = readJobFile(files, jobFile);
  if (!tables && inFile.length === 0 && isFile(`${jobFile}.migrated`))
    files.note(
      `${jobFile}.migrated`,
      `is stale: its jobs have moved to ${files.show(database)}, which is missing`,
    );
  const folder = dirname(jobFile);
  const lastOutputOf = (id: string): Work['lastOutput'] => {
    const rows = (tables?.runs ?? []).filter((run) => run.job_id === id).map((run) => textIn(run.entry_json));
    const log = /^\w[\w.-]*$/.test(id) ? files.text(join(folder, 'runs', `${id}.jsonl`)) : undefined;
    return lastSaid([...(log?.split('\n') ?? []), ...rows]);
  };

  if (!tables?.jobs?.length) {
    const states = new Loose(parseLoosely(files.text(jobFile.replace(/(\.json)?$/, '-state.json')) ?? ''));
    return inFile.map((job) => ({
      ...job,
      state: new Loose({ ...job.record.part('state').data, ...states.part('jobs', idOf(job), 'state').data }),
      lastOutput: lastOutputOf(idOf(job)),
    }));
  }
  const jobs = tables.jobs.map(fromRow);
  const stale = inFile.filter((job) => !jobs.some((other) => idOf(other) === idOf(job)));
  if (stale.length > 0) {
    const names = stale.map((job) => job.record.text('name') ?? idOf(job)).join(', ');
    files.note(jobFile, `is no longer read by OpenClaw, whose database lacks these of its jobs: ${names}`);
  }
  return jobs.map((job) => ({ ...job, lastOutput: lastOutputOf(idOf(job)) }));
}

/** To go on without it would bring in stale jobs, or none, and call that all. */
function tablesOf(files: Files, path: string): Tables {
  try {
    return readTables(path);
  } catch (error) {
    throw new Obstacle(
      `Cannot read ${join(files.root, files.show(path))}: ${messageOf(error)}. Nothing was imported.`,
    );
  }
}

function fromRow(row: Row): Omit<StoredJob, 'lastOutput'> {
  const [job, state] = [row.job_json, row.state_json].map((cell) => parseLoosely(textIn(cell)));
  const columns = { id: row.job_id ?? row.id, name: row.name, enabled: row.enabled };
  if (!isRecord(job)) {
    const { record, damage } = damaged(textIn(row.job_json), 'its `job_json` is not a JSON object');
    const known = { id: columns.id ?? record.data.id, name: columns.name ?? record.data.name };
    return { record: new Loose(known), damage, state: new Loose({}) };
  }
  const record = new Loose({ ...columns, ...job });
  const states = { nextRunAtMs: row.next_run_at_ms, ...record.part('state').data, ...new Loose(state).data };
  return { record, state: new Loose(states) };
}

function lastSaid(lines: string[]): Work['lastOutput'] {
  for (const line of lines.toReversed()) {
    const run = new Loose(parseJson(line));
    const [text, at = 0] = [run.text('summary'), run.number('ts', 'runAtMs')];
    const isSaid = text && !saysNothing(text.replaceAll('HEARTBEAT_OK', 'NO_REPLY'));
    if (isSaid && (run.text('status') ?? 'ok') === 'ok') return { text, at };
  }
  return undefined;
}
