/** Figures in Prometheus's text format. */

type Family = [type: 'counter' | 'gauge', help: string] | [type: 'histogram', help: string, bounds: number[]];
type Labels = Record<string, string>;

const escaped = (value: string): string => value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');

function labelText(labels: Labels): string {
  const pairs = Object.entries(labels).map(([name, value]) => `${name}="${escaped(value)}"`);
  return pairs.length > 0 ? `{${pairs.join(',')}}` : '';
}

export class Metrics<Name extends string> {
  readonly #families: Record<Name, Family>;
  /** Each family's series, by their names with their labels. */
  readonly #series = new Map<string, Map<string, number>>();

  constructor(families: Record<Name, Family>) {
    this.#families = families;
  }

  /** For a histogram, `value` is one observation. */
  add(name: Name, labels: Labels, value: number): void {
    const series = this.#series.get(name) ?? new Map<string, number>();
    this.#series.set(name, series);
    const raise = (suffix: string, by: number, more?: Labels): void => {
      const key = name + suffix + labelText({ ...labels, ...more });
      series.set(key, (series.get(key) ?? 0) + by);
    };
    const [, , bounds] = this.#families[name];
    if (!bounds) return raise('', value);
    for (const bound of bounds) raise('_bucket', Number(value <= bound), { le: String(bound) });
    raise('_bucket', 1, { le: '+Inf' });
    raise('_sum', value);
    raise('_count', 1);
  }

  text(): string {
    return Object.entries<Family>(this.#families)
      .flatMap(([name, [type, help]]) => [
        `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`,
        ...[...(this.#series.get(name) ?? [])].map(([key, value]) => `${key} ${value}\n`),
      ])
      .join('');
  }
}
