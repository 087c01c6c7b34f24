// The standard load, for each contender in turn, each time in a new process.
import { ENGINE_FLAGS } from '../../dist/app/cli/launch/engine.js';
import { withHub } from '../rig/hub.mjs';
import { installPeers, withPeer } from '../rig/peers.mjs';
import { atMost, printTable } from '../rig/report.mjs';
import { round } from '../rig/round.mjs';
import { medians } from '../rig/usage.mjs';
import { STANDARD } from '../rig/workload.mjs';

const PEERS = ['ai-sdk', 'langgraph', 'bare'];

/** The later rounds show a process that has been kept busy, and whose code is compiled. */
const LINEUP = [
  ...['arnes', ...PEERS].map((name) => ({ name, label: name, rounds: 3 })),
  ...PEERS.map((name) => ({ name, label: `${name}, our flags`, execArgv: ENGINE_FLAGS })),
  ...['arnes', ...PEERS].map((name) => ({ name, label: `${name}, streamed`, streams: true })),
];

function sample(model, { name, streams, execArgv, rounds = 1 }) {
  const play = async (contender) => {
    const first = await round(model, contender, STANDARD);
    if (first.isStreamed !== Boolean(streams)) throw new Error(`${name} did not stream as it was told`);
    let last;
    for (let more = 1; more < rounds; more++) last = await round(model, contender, STANDARD);
    return {
      'CPU ms/step': first.cpuMs,
      'peak MB': first.peakMb,
      'disk KB/step': first.writtenKb,
      ...(last && { '3rd round: CPU': last.cpuMs, '3rd round: peak': last.peakMb }),
    };
  };
  return name === 'arnes'
    ? withHub(model, { model: { stream: streams } }, play)
    : withPeer(name, { model, streams, execArgv }, play);
}

export async function measure(model, repeats) {
  installPeers();
  const samples = LINEUP.map(() => []);
  for (let repeat = 0; repeat < repeats; repeat++)
    for (const [place, entry] of LINEUP.entries()) samples[place].push(await sample(model, entry));

  const rows = {};
  for (const [place, { label }] of LINEUP.entries()) {
    const cpu = samples[place].map((one) => one['CPU ms/step']);
    const range = [Math.min(...cpu), Math.max(...cpu)].map((ms) => ms.toFixed(2)).join(' to ');
    rows[label] = { ...medians(samples[place]), 'CPU range': range };
  }
  printTable(rows);
  const against = (peer) => rows.arnes['CPU ms/step'] / rows[peer]['CPU ms/step'];
  return [
    atMost(1, "CPU per step, over the AI SDK's", against('ai-sdk')),
    atMost(0.33, "CPU per step, over LangGraph's", against('langgraph')),
    atMost(175, 'peak MB, 58 runs at once', rows.arnes['peak MB']),
  ];
}
