const ROUTINE = new Set(
  'watch before command gave gathered routing routed tools_found summary delegated researched approved denied judging verified'.split(
    ' ',
  ),
);

/** This event of a trace is the harness at its ordinary work, and no cause for concern. */
export const isRoutine = ({ type }: { type: string }): boolean => ROUTINE.has(type);
