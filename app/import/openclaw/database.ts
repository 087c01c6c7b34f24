/** OpenClaw's SQLite database. Even a reader writes beside such a file, so it is a copy that is opened. */
import { chmodSync, copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sqlite, { type Database } from 'node-sqlite3-wasm';
import { stampOf } from '../../../src/config/text-file.ts';
import { ifExists, Obstacle } from '../../../src/system/errors.ts';

/** The latest changes are in the write-ahead log, and an unfinished one is undone from the journal. */
const PARTS = ['', '-wal', '-journal'];
const ATTEMPTS = 10;

export type Row = Record<string, unknown>;

export interface Tables {
  /** Undefined if there is no such table. */
  jobs?: Row[];
  /** The latest runs of each job, oldest first. */
  runs: Row[];
}

export function readTables(path: string): Tables {
  const folder = mkdtempSync(join(tmpdir(), 'arnes-import-'));
  try {
    const copy = join(folder, 'copy.sqlite');
    copyAtRest(path, copy);
    const database = new sqlite.Database(copy, { fileMustExist: true });
    try {
      // This build has no shared memory, and reads a write-ahead log only under an exclusive lock.
      database.exec('PRAGMA locking_mode = EXCLUSIVE');
      return { jobs: jobsIn(database), runs: runsIn(database) };
    } finally {
      database.close();
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A log that grows meanwhile does no harm. A checkpoint does, and it shows in the main file. */
function copyAtRest(path: string, copy: string): void {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const before = stampOf(path);
    for (const part of PARTS) {
      rmSync(copy + part, { force: true });
      ifExists(() => {
        copyFileSync(path + part, copy + part);
        chmodSync(copy + part, 0o600);
      });
    }
    if (stampOf(path) === before) return;
  }
  throw new Obstacle('it keeps changing; stop OpenClaw for a moment');
}

const columnsOf = (database: Database, table: string): unknown[] =>
  database.all('SELECT name FROM pragma_table_info(?)', table).map(({ name }) => name);

function jobsIn(database: Database): Row[] | undefined {
  const columns = columnsOf(database, 'cron_jobs');
  if (columns.length === 0) return undefined;
  return database.all(
    `SELECT * FROM cron_jobs ${columns.includes('sort_order') ? 'ORDER BY sort_order' : ''}`,
  );
}

function runsIn(database: Database): Row[] {
  const columns = columnsOf(database, 'cron_run_logs');
  if (!['job_id', 'ts', 'entry_json'].every((column) => columns.includes(column))) return [];
  return database.all(`
    SELECT job_id, ts, entry_json
    FROM (SELECT *, row_number() OVER (PARTITION BY job_id ORDER BY ts DESC) AS age FROM cron_run_logs)
    WHERE age <= 100 ORDER BY ts`);
}
