/** What researchers give back to their parent. */

import { joined } from '../src/journal/heritage.ts';
import { allCalls, type RunState, succeeded } from '../src/journal/run-state.ts';
import { heritageOf } from '../src/security/hand-on.ts';
import { count, oneLine } from '../src/system/text.ts';
import { Reading } from '../src/tools/caller.ts';
import { toolError } from '../src/tools/tool.ts';

const MOST_SOURCES = 30;

/** A researcher's words may follow any page that it read, so they are untrusted. Its sources are the harness's own record. */
export function findingsOf(runs: RunState[]): Reading {
  const reports = runs.map((run) => ({ run, text: reportOf(run) }));
  if (
    runs.every(
      ({ ended, steps }) => ended?.outcome !== 'done' && !steps.some(({ calls }) => calls.some(succeeded)),
    )
  )
    throw toolError('failed', `No researcher found anything: ${oneLine(runs[0]?.ended?.detail ?? '', 500)}`);
  return new Reading(
    reports.map(({ text }) => text).join('\n\n'),
    ['untrusted'],
    joined(reports.map(({ run, text }) => heritageOf(text, run))),
  );
}

function reportOf(run: RunState): string {
  const read = allCalls(run)
    .filter((call) => succeeded(call) && !run.prepared?.aids?.some(({ name }) => name === call.tool))
    .map(
      ({ tool, args }) =>
        `- ${typeof args.url === 'string' ? args.url : `${tool} ${oneLine(JSON.stringify(args), 200)}`}`,
    );
  const sources = [...new Set(read)];
  const more =
    sources.length > MOST_SOURCES ? [`- and ${count(sources.length - MOST_SOURCES, 'other')}`] : [];
  return [
    `Question: ${oneLine(run.admitted.task, 200)}`,
    run.ended?.output ?? '',
    sources.length > 0 ? 'Sources read:' : 'Sources read: none, so this is from memory.',
    ...sources.slice(0, MOST_SOURCES),
    ...more,
  ].join('\n');
}
