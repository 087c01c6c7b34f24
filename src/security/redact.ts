/** Shorter values are too likely to be ordinary words or numbers. */
const MIN_SECRET_LENGTH = 8;

export type Redact = (text: string) => string;

/** Replaces each secret, as it stands and as it looks inside JSON or a URL. `secrets` may grow later. */
export const redactor =
  (secrets: ReadonlySet<string>): Redact =>
  (text) =>
    [...secrets]
      .filter(({ length }) => length >= MIN_SECRET_LENGTH)
      .toSorted((a, b) => b.length - a.length)
      .flatMap((secret) => [
        secret,
        JSON.stringify(secret).slice(1, -1),
        encodeURIComponent(secret.toWellFormed()),
      ])
      .reduce((clean, form) => clean.replaceAll(form, '[secret]'), text);

export const redactWithin = (json: Record<string, unknown>, redact: Redact): Record<string, unknown> =>
  JSON.parse(
    JSON.stringify(json, (_key, value: unknown) => (typeof value === 'string' ? redact(value) : value)),
  ) as Record<string, unknown>;
