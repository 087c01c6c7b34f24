import { isRecord } from '../system/text.ts';
import type { Environment, Home } from './home.ts';
import { failure, type Parsed, type Path, type Problem } from './problems.ts';
import { readTextFile } from './text-file.ts';

const NOT_SECRET = /^(HOME|USER|PATH|PWD|TZ|LANG|TMPDIR|XDG_\w+)$/;

/** OpenTelemetry's settings, such as a service's name, are everyday words. Its headers are not among these. */
const TRACE_SETTING = /^OTEL_(SDK|SERVICE|RESOURCE|TRACES|BSP|INSTRUMENTATION|EXPORTER_OTLP)_(?!\w*HEADERS$)/;

/** The home's `.env`, over the process's environment. */
export class Secrets {
  readonly #file: ReadonlyMap<string, string>;
  readonly #env: Environment;
  /** What must stay out of journals, logs and requests: all of `.env`, and whatever else is read from the environment. */
  readonly values: Set<string>;
  readonly #disclosed = new Set<string>();

  constructor(file: ReadonlyMap<string, string>, env: Environment) {
    this.#file = file;
    this.#env = env;
    this.values = new Set([...file].flatMap(([name, value]) => (TRACE_SETTING.test(name) ? [] : value)));
  }

  get(name: string): string | undefined {
    const value = this.#file.get(name) || this.#env[name] || undefined;
    const isSecret = !NOT_SECRET.test(name) && !TRACE_SETTING.test(name) && !this.#disclosed.has(name);
    if (value !== undefined && isSecret) this.values.add(value);
    return value;
  }

  isInFile(name: string): boolean {
    return this.#file.has(name);
  }

  /** Says that these names hold no secret. A value that another name has too stays one. */
  disclose(names: readonly string[], others: readonly string[]): void {
    const rest = [...this.#file.keys(), ...others].filter((name) => !names.includes(name));
    for (const name of names) {
      this.values.delete(this.get(name) ?? '');
      this.#disclosed.add(name);
    }
    for (const name of rest) this.get(name);
  }
}

export const notSet = (name: string): string => `${name} is not set; add ${name}=… to the home's .env`;

export const VARIABLE = String.raw`[\p{L}_][\p{L}\p{M}\w]*`;

const REFERENCE = new RegExp(String.raw`\$(\$?)\{(${VARIABLE})\}`, 'gu');

/** Any space within a line, such as a tab or the no-break space of a web page. */
const GAP = String.raw`[^\S\n]`;

// NAME=value, where the value is double-quoted, single-quoted or bare. Quotes may span lines.
const ASSIGNMENT = new RegExp(
  String.raw`^${GAP}*(?:export${GAP}+)?(${VARIABLE})${GAP}*=${GAP}*(?:"([^"]*)"|'([^']*)'|(?!["'“”‘’\s])(.*?))?(?:${GAP}+#.*|${GAP}*)$`,
  'gmu',
);

/** Unlike dotenv's parser, this keeps a `#` inside a password and reports a line that it cannot read. */
export function readSecrets(home: Home, env: Environment): Parsed<Secrets> {
  const source = readTextFile(home.secrets, '.env');
  if (!source.ok) return source;
  const values = new Map<string, string>();
  const rest = source.value.replace(
    ASSIGNMENT,
    (whole, name: string, ...[double, single, bare]: (string | undefined)[]) => {
      values.set(name.normalize(), double ?? single ?? (/^[^=]*=\s+#/.test(whole) ? '' : (bare ?? '')));
      return whole.replace(/[^\n]/g, '');
    },
  );
  const problems = rest
    .split('\n')
    .flatMap((line, index): Problem[] =>
      /^\s*(#|$)/.test(line)
        ? []
        : [{ file: '.env', line: index + 1, message: `expected NAME=value${hintFor(line)}` }],
    );
  return problems.length > 0 ? failure(...problems) : { ok: true, value: new Secrets(values, env) };
}

/** It never quotes the line, which may hold a secret. */
function hintFor(line: string): string {
  if (/^\s*```/.test(line)) return '; remove this Markdown code fence';
  if (/^\s*\w+:/.test(line)) return ', with = and not a colon';
  if (!line.includes('=')) return '';
  if (!new RegExp(String.raw`^\s*(export\s+)?${VARIABLE}\s*=`, 'u').test(line))
    return '; a name has only letters, digits and _';
  return /^[^=]*=\s*[“”‘’]/.test(line)
    ? '; this value has curly quotes, so use " instead'
    : `; a value in "…" or '…' must end with that same quote, and cannot hold it`;
}

/** Fills each `${NAME}` in the strings of parsed YAML. `$${NAME}` stands for the text `${NAME}`. */
export function fillSecrets(
  data: unknown,
  resolve: (name: string, path: Path) => string,
  path: Path = [],
): unknown {
  if (typeof data === 'string') {
    return data.replace(REFERENCE, (whole, escaped: string, name: string) =>
      escaped ? whole.slice(1) : resolve(name.normalize(), path),
    );
  }
  if (Array.isArray(data)) return data.map((item, index) => fillSecrets(item, resolve, [...path, index]));
  if (!isRecord(data)) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, fillSecrets(value, resolve, [...path, key])]),
  );
}
