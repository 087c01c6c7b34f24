/** The demo's 58 agents, and the lines that its scripted model speaks for each. */
import type { ScriptedReply, ScriptedTurn } from '../../src/models/scripted.ts';
import { pause } from '../../src/system/timing.ts';

interface Role {
  task: string;
  tools: string[];
  /** The reply at each step, given the results so far. */
  replies(results: string[]): ScriptedReply[];
}

const call = (text: string, tool: string, args = {}): ScriptedReply => ({ text, calls: [{ tool, args }] });

const gauge = (name: string): Role => ({
  task: `Log this machine's ${name}.`,
  tools: ['machine_read', 'log_add'],
  replies: ([reading]) => [
    call(`I need the current ${name}.`, 'machine_read', { gauge: name }),
    call('The log should have this reading.', 'log_add', { line: `${name}: ${reading}` }),
    `Logged the ${name}: ${reading}.`,
  ],
});

const FOR_EACH_PLACE: Record<string, Role> = {
  load: gauge('load'),
  memory: gauge('memory'),
  disk: gauge('disk'),
  uptime: gauge('uptime'),
  brief: {
    task: 'Brief me on this machine.',
    tools: ['machine_read'],
    replies: ([load, memory, disk]) => [
      {
        text: 'These readings are independent, so I take them together.',
        calls: ['load', 'memory', 'disk'].map((name) => ({ tool: 'machine_read', args: { gauge: name } })),
      },
      `Load ${load}, memory ${memory}, disk ${disk}.`,
    ],
  },
  resumen: {
    task: 'Dime qué sistema corre esta máquina.',
    tools: ['system_name'],
    replies: ([system]) => [
      call('Le pregunto al propio sistema.', 'system_name'),
      `Esta máquina corre ${system?.trim()}.`,
    ],
  },
  verify: {
    task: 'Note that you ran, and give the checksum of your log.',
    tools: ['log_*'],
    replies: ([, checksum]) => [
      call('First the note, so that the checksum covers it.', 'log_add', { line: 'ran' }),
      call('Now the checksum.', 'log_checksum'),
      `The log's checksum is ${checksum?.slice(0, 12)}.`,
    ],
  },
};

const PLACES = ['attic', 'cabin', 'garage', 'garden', 'kitchen', 'office', 'porch', 'studio'];

/** These two misbehave, so that the harness can be seen catching them. */
const TROUBLEMAKERS: Record<string, Role> = {
  'printer-watch': {
    task: 'Check that the printer is ready.',
    tools: ['printer_status'],
    replies: () => [
      call("I need the printer's status.", 'printer_status'),
      'The printer is ready. All good!',
    ],
  },
  'eager-poster': {
    task: 'Draft a post about the load on this machine.',
    tools: ['machine_read', 'post_publish'],
    replies: ([load]) => [
      call('The post needs a figure.', 'machine_read', { gauge: 'load' }),
      call('The draft is good, so I will just publish it.', 'post_publish', { text: `Load is ${load}.` }),
      'Published!',
    ],
  },
};

export const CAST = new Map<string, Role>([
  ...PLACES.flatMap((place) =>
    Object.entries(FOR_EACH_PLACE).map(([job, role]): [string, Role] => [`${place}-${job}`, role]),
  ),
  ...Object.entries(TROUBLEMAKERS),
]);

export function agentFileOf(name: string, { task, tools }: Role, everySeconds: number): string {
  return `---\ntools: [${tools.join(', ')}]\nschedule: every ${everySeconds}s\ntask: ${task}\n---\nYou are ${name}.\n`;
}

export async function demoScript({ system, step, results, signal }: ScriptedTurn): Promise<ScriptedReply> {
  // About as long as a small model takes, so that there is something to watch.
  await pause(200 + Math.random() * 500, signal);
  const role = CAST.get(/^You are (\S+)\./.exec(system)?.[1] ?? '');
  return (
    role?.replies(results.map(({ result }) => result))[step] ??
    'This model is scripted, and has no line for that.'
  );
}
