/** What happens once every agent has had its first run, so that each page of the dashboard has something to show. */
import { appendFileSync } from 'node:fs';
import { EVIDENCE } from '../operations/compare.ts';
import type { Fleet } from '../operations/fleet.ts';
import { submit } from '../operations/submit.ts';
import { call, type Lines } from './cast.ts';

interface Scene {
  agent: string;
  task: string;
  replies: Lines;
}

const remember = (task: string, text: string): Scene => ({
  agent: 'assistant',
  task,
  replies: () => [call('That is worth keeping.', 'memory_remember', { text }), 'Noted.'],
});

/** Each is a run of the owner's own. */
export const SCENES: Scene[] = [
  {
    agent: 'assistant',
    task: 'Post a word on how this machine is doing.',
    replies: ([uptime]) => [
      call('The post needs a figure.', 'machine_read', { gauge: 'uptime' }),
      call('The draft is ready, and publishing it needs your yes.', 'post_publish', {
        text: `Up for ${uptime}, with 58 agents at work.\nNot bad for one small machine.`,
      }),
      'That is settled.',
    ],
  },
  remember('Remember that I prefer metric units.', 'I prefer metric units'),
  remember('Recuerda que el riego es los martes.', 'El riego es los martes'),
  // The owner has not said this, so it is only a proposal.
  remember('Is the printer out of paper?', 'The owner prints a great deal'),
  {
    agent: 'forecast',
    task: "Forecast tomorrow's sunshine.",
    replies: () => {
      throw new Error('the script plays a provider that rejects this request');
    },
  },
];

/** An edit that makes an agent slower and dearer, for the comparison of its versions to expose. */
export const BAD_EDIT: Scene & { instruction: string } = {
  agent: 'attic-brief',
  task: 'Brief me on this machine.',
  instruction: 'Take one reading at a time.',
  replies: ([load, memory, disk]) => [
    ...['load', 'memory', 'disk'].map((gauge) => call(`Now the ${gauge}.`, 'machine_read', { gauge })),
    `Load ${load}, memory ${memory}, disk ${disk}.`,
  ],
};

export async function playScenes({ admissions, setup }: Fleet): Promise<void> {
  appendFileSync(setup.roster.pathOf(BAD_EDIT.agent), `${BAD_EDIT.instruction}\n`);
  for (const { agent, task } of SCENES) await submit(admissions, { agent, task }, 'interactive');
  const { agent, task } = BAD_EDIT;
  for (let run = 0; run < EVIDENCE.runs; run++) await submit(admissions, { agent, task }, 'queued');
}
