/** Windows-1252 is Latin-1 but for the bytes 0x80 to 0x9f. Node 20 decodes it as Latin-1, losing the euro sign and every curly quote. */

const FROM_0X80 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** Mends Windows-1252 that was read as Latin-1. */
export const mended = (text: string): string =>
  text.replace(/[\x80-\x9f]/g, (control) => FROM_0X80.charAt(control.charCodeAt(0) - 0x80));

export const toWindows1252 = (text: string, refuse: (character: string) => never): Buffer =>
  Buffer.from(
    text.replace(/[\x80-\x9f\u0100-\u{10ffff}]/gu, (one) =>
      FROM_0X80.includes(one) ? String.fromCharCode(0x80 + FROM_0X80.indexOf(one)) : refuse(one),
    ),
    'latin1',
  );
