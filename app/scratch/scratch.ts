/**
 * The owner's fleet, on a store of its own and with inert tools: for drills, replays and evals. It has a queue and a
 * worker, and none of the hub's services, so nothing is scheduled, archived or delivered.
 */
import type { Origin, Task } from '../../queues/admissions.ts';
import type { Route } from '../../src/config/words.ts';
import { type Approval, approvalOf } from '../../src/journal/approval.ts';
import { fold } from '../../src/journal/fold.ts';
import type { RunState } from '../../src/journal/run-state.ts';
import { UsageError } from '../../src/system/errors.ts';
import { type Service, Services } from '../../src/system/service.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import { decideApproval } from '../operations/approvals.ts';
import type { Fleet, Setup } from '../operations/fleet.ts';
import { openFleet } from '../runtime/fleet.ts';
import { type ScratchOptions, scratchSetup } from './setup.ts';
import { openStore } from './store.ts';

export type { InertCall } from './inert.ts';
export type { ScratchOptions };

export interface Watch {
  /** Answers each approval that the run asks for. Default: no. Undefined leaves it waiting. */
  approve?(this: void, approval: Approval): boolean | undefined | Promise<boolean | undefined>;
  /** Ends the watch before the run ends, say once it is parked. */
  until?(this: void, run: RunState): boolean;
  signal?: AbortSignal;
}

export interface Scratch extends Service {
  fleet: Fleet;
  /** Of its Redis. */
  address: string;
  /** Admits a run, by default on the interactive route, and gives its id. */
  begin(this: void, task: Task & Origin & { route?: Route }): Promise<string>;
  /** The run once it has ended; or as it stands, if `until` holds, the signal aborts or the scratch fleet stops. */
  watch(this: void, runId: string, watch?: Watch): Promise<RunState>;
  /** `begin`, then `watch`. */
  run(this: void, task: Parameters<Scratch['begin']>[0], watch?: Watch): Promise<RunState>;
}

export const openScratch = (owners: Setup, options: ScratchOptions): Promise<Scratch> =>
  Services.start(async (services) => {
    const { home, redis, address } = services.add(await openStore(owners));
    const fleet = services.add(openFleet(scratchSetup(owners, home, options), redis));
    const worker = await fleet.work();
    // No call here is worth waiting for.
    services.add({ stop: () => worker.stop(Promise.resolve()) });
    const stopping = new AbortController();
    services.add({ stop: async () => stopping.abort() });

    const begin: Scratch['begin'] = async ({ agent, task, data, id, route = 'interactive', ...origin }) => {
      const result = await fleet.admissions.submit({ agent, task, data, id }, route, origin);
      if (result.status === 'refused') throw new UsageError(result.why);
      return result.runId;
    };
    const watch: Scratch['watch'] = (runId, given = {}) => follow(fleet, runId, given, stopping.signal);
    return { fleet, address, begin, watch, run: async (task, given) => watch(await begin(task), given) };
  });

async function follow(
  fleet: Fleet,
  runId: string,
  { approve = () => false, until, signal }: Watch,
  stopping: AbortSignal,
): Promise<RunState> {
  const seenEnough = new AbortController();
  const answered = new Set<string>();
  const answer = async (approval: Approval): Promise<void> => {
    answered.add(approval.id);
    const isApproved = await approve(approval);
    if (isApproved !== undefined)
      await decideApproval(fleet, approval.id, {
        decision: isApproved ? 'approved' : 'denied',
        by: 'a script',
      });
  };
  let run!: RunState;
  const over = AbortSignal.any([seenEnough.signal, stopping, ...(signal ? [signal] : [])]);
  await fleet.history.follow(runId, over, (journal) => {
    run = fold(runId, journal);
    const approval = approvalOf(run);
    if (until?.(run)) seenEnough.abort();
    else if (approval && !answered.has(approval.id))
      answer(approval).catch(logFailure(fleet.setup.log, 'answering an approval'));
  });
  return run;
}
