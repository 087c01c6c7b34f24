import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { Command, CommanderError } from 'commander';
import { z } from 'zod';
import { codeOf, messageOf, Obstacle, UsageError } from '../../src/system/errors.ts';
import { commandOf } from './launch/engine.ts';
import { colours, printable, writeOut } from './output/terminal.ts';

/** Each command is loaded only when it is named, so a quick one does not wait for the others' libraries. */
const COMMANDS: Record<string, () => Promise<{ define(command: Command): void }>> = {
  init: () => import('./commands/init.ts'),
  check: () => import('./commands/check.ts'),
  schema: () => import('./commands/schema.ts'),
  import: () => import('./commands/import.ts'),
  login: () => import('./commands/login.ts'),
  start: () => import('./commands/start.ts'),
  worker: () => import('./commands/worker.ts'),
  demo: () => import('./commands/demo.ts'),
  run: () => import('./commands/run.ts'),
  chat: () => import('./commands/chat.ts'),
  enqueue: () => import('./commands/enqueue.ts'),
  trigger: () => import('./commands/trigger.ts'),
  schedule: () => import('./commands/schedule.ts'),
  status: () => import('./commands/status.ts'),
  runs: () => import('./commands/runs.ts'),
  trace: () => import('./commands/trace.ts'),
  rate: () => import('./commands/rate.ts'),
  dashboard: () => import('./commands/dashboard.ts'),
  compare: () => import('./commands/compare.ts'),
  replay: () => import('./commands/replay.ts'),
  eval: () => import('./commands/eval.ts'),
  drill: () => import('./commands/drill.ts'),
  approvals: () => import('./commands/approvals.ts'),
  approve: () => import('./commands/approve.ts'),
  deny: () => import('./commands/deny.ts'),
  halt: () => import('./commands/halt.ts'),
  unhalt: () => import('./commands/unhalt.ts'),
  pause: () => import('./commands/pause.ts'),
  resume: () => import('./commands/resume.ts'),
  cancel: () => import('./commands/cancel.ts'),
  revoke: () => import('./commands/revoke.ts'),
  grant: () => import('./commands/grant.ts'),
  audit: () => import('./commands/audit.ts'),
  memory: () => import('./commands/memory.ts'),
  undo: () => import('./commands/undo.ts'),
  doctor: () => import('./commands/doctor.ts'),
  service: () => import('./commands/service.ts'),
  backup: () => import('./commands/backup.ts'),
  restore: () => import('./commands/restore.ts'),
};

/** These parse enough to repay zod for compiling each schema. Any other command would be slower for it. */
const PARSE_MUCH = ['start', 'worker', 'demo', 'compare'];

/** Runs one command line, and exits. */
export async function runCli(args: string[]): Promise<never> {
  // A reader that goes away, like `head`, is no error.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

  try {
    await (await buildProgram(args)).parseAsync(args, { from: 'user' });
  } catch (error) {
    process.exitCode = report(error, args.includes('--json'));
  }
  // An owner's tool may have left a timer or a socket open, so the exit is explicit, once the output is out.
  await new Promise((done) => writeOut('', done));
  await new Promise((done) => process.stderr.write('', done));
  process.exit();
}

async function buildProgram(args: string[]): Promise<Command> {
  const manifest = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8')) as {
    version: string;
  };
  const program = new Command('arnes')
    .description('Runs a fleet of LLM agents around the clock, and catches them when they fail.')
    .version(manifest.version)
    .option('--home <dir>', 'the home (default: $ARNES_HOME, else ~/.arnes)')
    .option('--json', 'print only JSON on stdout')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();

  const named = commandOf(args);
  z.config({ jitless: !PARSE_MUCH.includes(named) });
  for (const [name, load] of Object.entries(COMMANDS)) {
    if (name === named || !Object.hasOwn(COMMANDS, named)) (await load()).define(program.command(name));
  }
  return program;
}

/** Says what went wrong, and gives the exit code. */
function report(error: unknown, json: boolean): number {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  if (json) writeOut(`${JSON.stringify({ error: messageOf(error) })}\n`);
  // Commander has printed its own message.
  if (error instanceof CommanderError) return 2;

  const expected =
    error instanceof UsageError || error instanceof Obstacle || /^E[A-Z]+$/.test(codeOf(error) ?? '');
  process.stderr.write(
    `${colours(process.stderr).red('error:')} ${printable(expected ? messageOf(error) : inspect(error))}\n`,
  );
  return error instanceof UsageError ? 2 : 1;
}
