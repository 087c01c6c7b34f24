import { sha256 } from '../system/digest.ts';

/** Sets outside text apart. The mark is the text's own hash, which the text cannot contain, so it cannot close its block. */
export function markedBlock(text: string): string {
  const mark = `untrusted-${sha256(text).slice(0, 24)}`;
  return `<${mark}>\n${text}\n</${mark}>`;
}

/** The text as it was before `markedBlock`. */
export function unmarked(block: string): string {
  const text = block.slice(block.indexOf('\n') + 1, block.lastIndexOf('\n'));
  return block.startsWith('<untrusted-') && markedBlock(text) === block ? text : block;
}
