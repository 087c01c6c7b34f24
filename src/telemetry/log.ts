import { type DestinationStream, type Logger, levels, pino, stdTimeFunctions } from 'pino';
import type { Environment } from '../config/home.ts';
import { unknown } from '../config/suggest.ts';
import { UsageError } from '../system/errors.ts';
import { rewriteTexts } from '../system/text.ts';
import { linesTo } from './log-lines.ts';

export type { Logger };

export interface LogOptions {
  /** Used unless ARNES_LOG_LEVEL says otherwise. */
  level: 'info' | 'warn' | 'silent';
  /** Default: JSON lines on stderr. */
  to?: DestinationStream;
}

const filters = new WeakMap<Logger, (line: string) => string>();

export function createLog({ level: usual, to }: LogOptions, env: Environment): Logger {
  const level = env.ARNES_LOG_LEVEL || usual;
  const known = [...Object.keys(levels.values), 'silent'];
  if (!known.includes(level)) throw new UsageError(`ARNES_LOG_LEVEL: ${unknown('level', level, known)}`);
  const streamWrite = (line: string): string => filters.get(log)?.(line) ?? line;
  const log: Logger = pino(
    { level, base: { pid: process.pid }, timestamp: stdTimeFunctions.isoTime, hooks: { streamWrite } },
    to ?? linesTo(2),
  );
  return log;
}

/** A log exists before the secrets are known. From now on each text in its lines, and in its children's, passes `hide`. */
export function hideInLog(log: Logger, hide: (text: string) => string): void {
  filters.set(log, (line) =>
    hide(line) === line
      ? line
      : `${JSON.stringify(rewriteTexts(JSON.parse(line) as Record<string, unknown>, hide))}\n`,
  );
}

/** An error handler for work that goes on in the background and will be tried again. */
export const logFailure =
  (log: Logger, what: string) =>
  (error: unknown): void =>
    log.error({ err: error }, `${what} failed`);
