/** Reads `arnes.yaml`, fills in its secrets, and checks as much of it as the caller needs. */
import { existsSync } from 'node:fs';
import type { z } from 'zod';
import { validate } from './fields.ts';
import type { Home } from './home.ts';
import { misnamedSettings } from './misnamed.ts';
import { ConfigError, orThrow, type Problem } from './problems.ts';
import { fillSecrets, notSet, type Secrets } from './secrets.ts';
import { readTextFile } from './text-file.ts';
import { parseYaml } from './yaml.ts';

const FILE = 'arnes.yaml';

/** These fields say who the owner is. What fills them stands in every mail, so it cannot be a secret, even if `.env` holds it. */
const IDENTITY =
  /^((owner\.addresses|linkedin\.author|notion\.(shared|private|trusted|publishable)|mail\.aliases)(\.\d+)?|mail\.name|(mail|calendar)(\.\w+)*\.(address|user)|telegram\.owner)$/;

export function readSettingsFile<Schema extends z.ZodType>(
  home: Home,
  secrets: Secrets,
  schema: Schema,
  pick: (data: unknown) => unknown,
) {
  const misnamed = existsSync(home.settings) ? undefined : misnamedSettings(home);
  if (misnamed) throw new ConfigError([misnamed]);
  const { data, locate } = orThrow(parseYaml(orThrow(readTextFile(home.settings, FILE)), FILE));
  const unset: Problem[] = [];
  const filledFields = new Set<string>();
  const [identities, hidden]: [string[], string[]] = [[], []];
  const filled = fillSecrets(pick(data), (name, path) => {
    const value = secrets.get(name);
    filledFields.add(path.join('.'));
    (IDENTITY.test(path.join('.')) ? identities : hidden).push(name);
    if (value === undefined) unset.push(locate(path, notSet(name)));
    return value ?? `\${${name}}`;
  });
  secrets.disclose(
    identities.filter((name) => !hidden.includes(name)),
    hidden,
  );
  const parsed = validate(schema, filled, (path, message) =>
    // The first quotation in a message is the value, and this one has a secret in it.
    locate(
      path,
      filledFields.has(path.join('.')) ? message.replace(/"(?:[^"\\]|\\.)*"/, 'the value given') : message,
    ),
  );
  const unreachable = unset.some(({ field }) => field === 'redis');
  if (parsed.ok && !unreachable) return { settings: parsed.value, secrets, locate, unset };
  const others = parsed.ok
    ? []
    : parsed.problems.filter(({ field }) => !unset.some((name) => name.field === field));
  throw new ConfigError([...unset, ...others]);
}
