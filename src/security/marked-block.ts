import { createHash } from 'node:crypto';

/** Sets outside text apart. The mark is the text's own hash, which the text cannot contain, so it cannot close its block. */
export function markedBlock(text: string): string {
  const mark = `untrusted-${createHash('sha256').update(text).digest('hex').slice(0, 24)}`;
  return `<${mark}>\n${text}\n</${mark}>`;
}
