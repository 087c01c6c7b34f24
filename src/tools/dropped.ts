/** How a result says that its middle was too much to keep. The note stands last, which a model is always shown. */
export const withoutMiddle = (
  start: string,
  end: string,
  { dropped, limit }: { dropped: string; limit: string },
): string =>
  `${start}\n[… dropped here …]\n${end}\n[arnes] ${dropped} were dropped from the middle of this, and cannot be read. The limit is ${limit}.`;

export const noteOfDropped = (text: string): string | undefined =>
  /\[arnes\] [\d,]+ \w+ were dropped from the middle.*/.exec(text.slice(-20_000))?.[0];
