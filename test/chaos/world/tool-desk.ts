/** Where the planted tools report each stage of a call, and are told how to misbehave. */
import { listen } from './listen.ts';

const LATENCY_MS = [20, 200];

export const TOOL_FAULTS = {
  'tool throws': ({ variant }) => ({ kind: variant % 2 ? 'transient' : 'failed' }),
  'tool hangs': () => ({}),
  // The executor gives an aborted tool 2.5 s to end. One of these is within that, and the other is not.
  'tool finishes late': ({ variant }) => ({ lateMs: variant % 2 ? 300 : 2800 }),
};

export const startToolDesk = ({ calls, injected }) =>
  listen(async ({ body, send }) => {
    const call = JSON.parse(body);
    // A fault counts once the tool has come to it, since a kill may get there first.
    if (call.fault) injected.push(call.fault);
    const orders = await calls.serve(call, call.stage === 'after effect' ? LATENCY_MS : undefined);
    const armed = call.stage === 'before effect' && calls.takeFault(`${call.agent}_${call.verb}`);
    send(200, armed ? { fault: armed.fault, ...TOOL_FAULTS[armed.fault](armed) } : (orders ?? {}));
  });
