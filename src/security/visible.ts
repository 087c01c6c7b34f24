/** Whatever a screen would hide, or would let move or reorder other text. A plain space and a line feed show as they are. */
const INVISIBLE = /(?![ \n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc⟨]/gu;

/** A text in which nothing can hide: each such character stands as its code, like ⟨U+200B⟩. */
export const visible = (text: string): string =>
  text.replace(
    INVISIBLE,
    (one) => `⟨U+${(one.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
