/** A clock that runs at the usual speed from whatever time, in UTC, it is set to. */
export function settableClock(time) {
  let offset = 0;
  const clock = () => Date.now() + offset;
  clock.set = (to) => {
    offset = Date.parse(`${to}Z`) - Date.now();
  };
  clock.advance = (ms) => {
    offset += ms;
  };
  if (time) clock.set(time);
  return clock;
}
