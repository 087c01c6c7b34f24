import { unescape as percentDecode } from 'node:querystring';
import { ConfigError } from '../config/problems.ts';
import type { Secrets } from '../config/secrets.ts';
import { unknown } from '../config/suggest.ts';

/** One variable of the environment or of the home's `.env`, in OpenTelemetry's syntax. An empty one counts as unset. */
export class Variable {
  readonly name: string;
  readonly text: string | undefined;

  constructor(name: string, secrets: Secrets) {
    this.name = name;
    this.text = secrets.get(name)?.trim() || undefined;
  }

  refuse(message: string): never {
    throw new ConfigError([{ file: this.name, message }]);
  }

  oneOf<Word extends string>(kind: string, words: readonly Word[], text = this.text): Word | undefined {
    if (text === undefined) return undefined;
    return words.find((word) => word === text.toLowerCase()) ?? this.refuse(unknown(kind, text, words));
  }

  wholeNumber(most: number, least = 1): number | undefined {
    if (this.text === undefined) return undefined;
    const number = /^\d+$/.test(this.text) ? Number(this.text) : -1;
    return number >= least && number <= most
      ? number
      : this.refuse(`expected a whole number from ${least} to ${most}`);
  }

  /** The message quotes nothing, since these may be secrets. */
  pairs(): [string, string][] {
    const entries = this.text?.split(',').filter((entry) => entry.trim() !== '') ?? [];
    return entries.map((entry, index) => {
      const at = entry.indexOf('=');
      if (entry.slice(0, Math.max(0, at)).trim() === '')
        this.refuse(`expected name=value,name=value; entry ${index + 1} is not of that form`);
      return [percentDecode(entry.slice(0, at).trim()), percentDecode(entry.slice(at + 1).trim())];
    });
  }
}
