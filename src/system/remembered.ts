/**
 * A pure function that keeps its latest result for each `subject`, as long as that object lives and the other arguments
 * stay the same. A run's past is looked at again after every step, and never changes. Nor may a caller change a result.
 */
export function remembered<Subject extends object, Given extends unknown[], Value>(
  compute: (subject: Subject, ...given: Given) => Value,
): (subject: Subject, ...given: Given) => Value {
  const known = new WeakMap<Subject, { given: unknown[]; value: Value }>();
  // What `map` and its like pass beyond these is no argument.
  const count = compute.length - 1;
  return (subject, ...given) => {
    const last = known.get(subject);
    let isSame = last !== undefined;
    for (let at = 0; isSame && at < count; at++) isSame = last?.given[at] === given[at];
    if (last && isSame) return last.value;
    const value = compute(subject, ...given);
    known.set(subject, { given: given.slice(0, count), value });
    return value;
  };
}
