import { UsageError } from '../system/errors.ts';

/** Something wrong, or worth knowing, in one of the home's files. */
export interface Problem {
  /** Relative to the home. */
  file: string;
  line?: number;
  field?: string;
  message: string;
}

export type Path = readonly PropertyKey[];

/** Turns a message about a field of one file into a problem that says where the field is. */
export type Locate = (path: Path, message: string) => Problem;

export type Parsed<T> = { ok: true; value: T } | { ok: false; problems: Problem[] };

export const failure = (...problems: Problem[]): Parsed<never> => ({ ok: false, problems });

export function describeProblem({ file, line, field, message }: Problem): string {
  return `${file}${line === undefined ? '' : `:${line}`}: ${field ? `${field}: ` : ''}${message}`;
}

export class ConfigError extends UsageError {
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super(problems.map(describeProblem).join('\n'));
    this.problems = problems;
  }
}

export function orThrow<T>(parsed: Parsed<T>): T {
  if (!parsed.ok) throw new ConfigError(parsed.problems);
  return parsed.value;
}
