/** JSON as other programs and their users leave it. */
import JSON5 from 'json5';
import { isRecord, parseJson } from '../../../src/system/text.ts';
import { type Files, statOf, textOf } from './files.ts';
import { Loose } from './loose.ts';

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/gs;
const LONGEST_RECORD = 1024 * 1024;

/** The fields by which a job is told from the other objects of a damaged file. */
const JOB_FIELDS = ['schedule', 'payload', 'prompt'];

const escaped = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** JSON, with raw control characters in its strings or not, or JSON5. Undefined if it is none of them. */
export function parseLoosely(text: string): unknown {
  const json =
    parseJson(text) ?? parseJson(text.replace(STRING, (string) => string.replace(/\p{Cc}/gu, escaped)));
  try {
    return json ?? JSON5.parse<unknown>(text);
  } catch {
    return undefined;
  }
}

/** A job's record. One that cannot be read has `damage`, and whatever could be made out of its id and name. */
export interface JobRecord {
  record: Loose;
  damage?: string;
}

/** The jobs of a file: a list or an object keyed by id, bare or under `jobs`. */
export function readJobFile(files: Files, path: string): JobRecord[] {
  const bytes = files.bytes(path);
  // A control character in one prompt must not make the whole file pass for binary.
  const text = bytes ? (textOf(bytes) ?? bytes.toString().replace(/^\ufeff/, '')) : '';
  if (!bytes && statOf(path)) files.illegible.push(path);
  if (text.trim() === '') return [];
  const whole = parseLoosely(text);
  if (typeof whole !== 'object' || whole === null) {
    files.note(path, 'is not valid JSON, so its jobs were read one by one');
    const records = salvage(text, files.show(path));
    if (records.length === 0) files.illegible.push(path);
    return records;
  }
  const jobs = isRecord(whole) && 'jobs' in whole ? (whole.jobs ?? []) : whole;
  if (Array.isArray(jobs)) return jobs.map((job) => asRecord(job));
  if (!isRecord(jobs) || isJob(jobs)) return [asRecord(jobs)];
  return Object.entries(jobs).flatMap(([id, job]) =>
    jobs === whole && !isRecord(job) ? [] : asRecord(job, id),
  );
}

const isJob = (value: unknown): boolean => isRecord(value) && JOB_FIELDS.some((field) => field in value);

const asRecord = (job: unknown, id?: string): JobRecord =>
  isRecord(job)
    ? { record: new Loose({ ...job, id: job.id ?? id }) }
    : { record: new Loose({ id }), damage: 'its record is not an object' };

/** What stands where a job should, and is not JSON. */
export function damaged(text: string, damage: string): JobRecord {
  const field = (name: string): unknown =>
    parseJson(new RegExp(`"${name}"\\s*:\\s*("[^"\\n]{0,200}")`).exec(text)?.[1] ?? '');
  return { record: new Loose({ id: field('(?:id|jobId)'), name: field('name') }), damage };
}

/** Each object that is whole and is a job. Between them lie the damaged ones, each of which begins at its id. */
function salvage(text: string, file: string): JobRecord[] {
  const records: JobRecord[] = [];
  let done = 0;
  const passOver = (to: number): void => {
    for (const piece of text.slice(done, to).split(/(?="(?:id|jobId)"\s*:)/)) {
      if (/^"(id|jobId)"/.test(piece)) {
        const line = text.slice(0, done).split('\n').length;
        records.push(damaged(piece, `its record, at line ${line} of ${file}, is not valid JSON`));
      }
      done += piece.length;
    }
  };
  for (const { index } of text.matchAll(/\{\s*"/g)) {
    const object = index < done ? '' : objectAt(text, index);
    const job = parseLoosely(object);
    if (!isJob(job)) continue;
    const [, key] = /"([^"\n]+)"\s*:\s*$/.exec(text.slice(Math.max(0, index - 200), index)) ?? [];
    passOver(index);
    records.push(asRecord(job, key));
    done = index + object.length;
  }
  passOver(text.length);
  return records;
}

/** From this brace to the one that closes it; empty if none does. */
function objectAt(text: string, start: number): string {
  const rest = text.slice(start, start + LONGEST_RECORD);
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(new RegExp(`${STRING.source}|[{}]`, 'gs'))) {
    if (token === '{') depth++;
    else if (token === '}' && --depth === 0) return rest.slice(0, index + 1);
  }
  return '';
}
