/** Shorter values are too likely to be ordinary words or numbers. */
export const MIN_SECRET_LENGTH = 8;

export const REDACTED = '[secret]';

export type Redact = (text: string) => string;

/** The part of a text's base64 that does not depend on its neighbours, for each place at which it can begin. */
function base64Forms(secret: string): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(secret)]);
    const [from, to] = [Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3)];
    return [bytes.toString('base64'), bytes.toString('base64url')].map((form) => form.slice(from, to));
  });
}

function formsOf(secret: string): string[] {
  const hex = Buffer.from(secret).toString('hex');
  const escaped = [JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
  return [secret, ...escaped, hex, hex.toUpperCase(), ...base64Forms(secret)];
}

/** Replaces each secret: as it stands, as it looks inside JSON or a URL, and in hex or base64. `secrets` may grow later. */
export function redactor(secrets: ReadonlySet<string>): Redact {
  let known = { size: 0, forms: [] as string[] };
  return (text) => {
    if (known.size !== secrets.size) {
      const forms = [...secrets].filter(({ length }) => length >= MIN_SECRET_LENGTH).flatMap(formsOf);
      known = { size: secrets.size, forms: [...new Set(forms)].toSorted((a, b) => b.length - a.length) };
    }
    return known.forms.reduce((clean, form) => clean.replaceAll(form, REDACTED), text);
  };
}
