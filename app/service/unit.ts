/** The text of a systemd unit. Pure. */
import { z } from 'zod';
import { UsageError } from '../../src/system/errors.ts';
import { parseJson } from '../../src/system/text.ts';

export const RESTART_SECONDS = 10;

const MARK = '# arnes: ';

const originSchema = z.object({
  role: z.enum(['hub', 'worker']),
  home: z.string(),
  /** The paths of Node, and of the command's script. */
  node: z.string(),
  main: z.string(),
});

/** What a unit runs. Its file says so in a comment, by which it is known again. */
export type Origin = z.infer<typeof originSchema>;

export interface Unit extends Origin {
  /** Whom a system unit runs as. A user unit has none. */
  user?: string;
  env: Record<string, string>;
}

export function unitText({ user, env, ...origin }: Unit): string {
  const { role, home, node, main } = origin;
  const unfit = [home, node, main, ...Object.values(env)].find((text) => /\p{Cc}/u.test(text));
  if (unfit !== undefined)
    throw new UsageError(`A unit cannot hold ${JSON.stringify(unfit)}, which has a control character.`);
  // systemd takes these characters in an argument, and not in the program's own path.
  const program = /["'\\$*?[]/.test(node) ? ['/usr/bin/env', node] : [node];
  const argv = [...program, main, role === 'hub' ? 'start' : 'worker', '--home', home];
  // A user's manager has none of the system's targets. A start that comes too early fails, and is tried again.
  const ofSystem = [
    'Wants=network-online.target',
    'After=network-online.target time-sync.target',
    `RequiresMountsFor=${word(home)}`,
  ];

  return `# Written by \`arnes service install\`, which replaces it. Put your changes in a drop-in, with \`systemctl edit\`.
${MARK}${JSON.stringify(origin)}

[Unit]
Description=Arnés ${role} (${home.replaceAll('%', '%%')})
${lines(user === undefined ? [] : ofSystem)}# Never give up: what stops a start, such as a disk or a Redis that is away, may come back.
StartLimitIntervalSec=0

[Service]
ExecStart=${argv.map((one) => word(one.replaceAll('$', '$$$$'))).join(' ')}
${lines(user === undefined ? [] : [`User=${user}`])}${lines(Object.entries(env).map(([name, value]) => `Environment=${word(`${name}=${value}`)}`))}SyslogIdentifier=arnes
Restart=always
RestartSec=${RESTART_SECONDS}

# It speaks through systemd-notify, which is a child process.
Type=notify
NotifyAccess=all
WatchdogSec=2min
# The usual SIGABRT would leave a core dump, with every secret in it.
WatchdogSignal=SIGKILL
# A first start may have to fetch Redis.
TimeoutStartSec=10min

# Only Arnés is asked to stop, so that its Redis outlasts the calls in flight.
KillMode=mixed
TimeoutStopSec=60
# A tool that is killed for its memory fails one call, and the fleet goes on.
OOMPolicy=continue

[Install]
WantedBy=${user === undefined ? 'default' : 'multi-user'}.target
`;
}

/** Undefined for a unit that Arnés did not write. */
export function originOf(text: string): Origin | undefined {
  const line = text.split('\n').find((one) => one.startsWith(MARK));
  return originSchema.safeParse(parseJson(line?.slice(MARK.length) ?? '')).data;
}

const lines = (all: string[]): string => all.map((line) => `${line}\n`).join('');

/** One word of a setting that splits at spaces, and expands `%`. */
const word = (text: string): string =>
  /^[\w/.:=,+@-]+$/.test(text) ? text : `"${text.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
