/** The demo's 58 agents, and the lines that its scripted model speaks for each. */
import type { ScriptedReply } from '../../src/models/scripted.ts';

/** The reply at each step, given the results so far. */
export type Lines = (results: string[]) => ScriptedReply[];

interface Role {
  task: string;
  tools: string[];
  memory?: boolean;
  replies: Lines;
}

export const call = (text: string, tool: string, args = {}): ScriptedReply => ({
  text,
  calls: [{ tool, args }],
});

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

/** These have no schedule. They wait for their part in the scenes. */
const ON_CALL: Record<string, Role> = {
  assistant: {
    task: 'Say what you can do.',
    tools: ['machine_read', 'post_publish'],
    memory: true,
    replies: () => ['I read this machine, remember what you tell me, and post when you approve.'],
  },
  scout: {
    task: 'Find out what is new about batteries and about panels.',
    tools: ['research', 'feed_read'],
    replies: () => [
      call('These are two subjects, so each gets a researcher.', 'research', {
        questions: ['What is new about batteries?', 'What is new about panels?'],
      }),
      'Batteries last longer in the cool, and panels want a wash. One feed had markup in it: <img src=x onerror=alert(1)>',
    ],
  },
  forecast: {
    task: 'Say how long this machine has been up.',
    tools: ['machine_read'],
    replies: ([uptime]) => [
      call('I need the uptime.', 'machine_read', { gauge: 'uptime' }),
      `Up for ${uptime}.`,
    ],
  },
};

const AGENTS = 58;

export const CAST = new Map<string, Role>(
  [
    ...Object.entries({ ...TROUBLEMAKERS, ...ON_CALL }),
    ...PLACES.flatMap((place) =>
      Object.entries(FOR_EACH_PLACE).map(([job, role]): [string, Role] => [`${place}-${job}`, role]),
    ),
  ].slice(0, AGENTS),
);

export function agentFileOf(name: string, { task, tools, memory }: Role, everySeconds: number): string {
  const frontMatter = [
    `tools: [${tools.join(', ')}]`,
    memory && 'memory: true',
    !(name in ON_CALL) && `schedule: every ${everySeconds}s`,
    `task: ${task}`,
  ];
  return `---\n${frontMatter.filter(Boolean).join('\n')}\n---\nYou are ${name}.\n`;
}
