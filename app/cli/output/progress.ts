import { formatDuration } from '../../../src/config/duration.ts';
import type { JournalEvent } from '../../../src/journal/events.ts';
import { isRoutine } from '../../../src/journal/routine.ts';
import type { Run } from '../../../src/journal/run.ts';
import { type Trace, toTrace } from '../../../src/journal/trace.ts';
import { stopwatch } from '../../../src/system/clock.ts';
import { shortId } from '../../../src/system/text.ts';
import { cell, colours, widthOf } from './terminal.ts';
import { callLines, eventLine, isNotable, type Look, stepLines, summaryLine } from './trace-text.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

/** Prints a run's steps as they are recorded. On a terminal, a last line shows what it is waiting for. */
export class Progress {
  readonly #stream: NodeJS.WriteStream;
  readonly #runId: string;
  readonly #look: Look;
  readonly #shown = new Set<string>();
  readonly #callsOnly: boolean;
  #wasAsked = false;
  #spinner?: NodeJS.Timeout;
  #doing = 'waiting for its turn';
  #since = stopwatch();

  /** `callsOnly` is for a chat, which shows the model's words itself. */
  constructor(stream: NodeJS.WriteStream, runId: string, { callsOnly = false } = {}) {
    this.#callsOnly = callsOnly;
    this.#stream = stream;
    this.#runId = runId;
    this.#look = { c: colours(stream), width: widthOf(stream) };
    this.#startSpinning();
  }

  update(journal: JournalEvent[]): void {
    const trace = toTrace(this.#runId, journal);
    const showEvents = (step: number): void => {
      for (const [index, event] of trace.events.entries()) {
        if (
          event.step === step &&
          isNotable(event) &&
          event.type !== 'asked' &&
          !(this.#callsOnly && isRoutine(event))
        )
          this.#show(`event ${index}`, () => [eventLine(event, this.#look)]);
      }
    };
    showEvents(0);
    for (const [index, step] of trace.steps.entries()) {
      if (step.calls.length > 0 && !this.#callsOnly)
        this.#show(`step ${index}`, () => stepLines(step, index, this.#look));
      for (const [place, call] of step.calls.entries()) {
        if (call.ok !== null) this.#show(`call ${index} ${place}`, () => callLines(call, this.#look));
      }
      showEvents(index + 1);
    }
    this.#wasAsked = journal.at(-1)?.type === 'asked';
    this.#doing = doing(trace);
    this.#since = stopwatch();
    this.#startSpinning();
  }

  /** Stands in the last line until the next update. */
  announce(what: string): void {
    this.#doing = what;
  }

  /** Removes the last line, until the next update. */
  hush(): void {
    if (this.#spinner) this.#write('');
    clearInterval(this.#spinner);
    this.#spinner = undefined;
  }

  /** Makes way for the answer. */
  clear(): void {
    this.hush();
    if (this.#shown.size > 0) this.#write('\n');
  }

  close(run: Run, workedHere: boolean): void {
    const next = workedHere ? 'It resumes at the next start' : 'It goes on';
    const waits =
      run.state === 'waiting' && this.#wasAsked
        ? 'Its approval is still pending, and `arnes approvals` shows it'
        : next;
    const unended = `Stopped waiting. ${waits}; see \`arnes trace ${shortId(run.runId)}\`.`;
    const line = `${run.outcome ? summaryLine(run, this.#look.c) : unended}\n`;
    this.#write(this.#callsOnly ? `${line}\n` : `\n${line}`);
  }

  #show(key: string, lines: () => string[]): void {
    if (!this.#shown.has(key)) this.#write(`${lines().join('\n')}\n`);
    this.#shown.add(key);
  }

  #startSpinning(): void {
    if (this.#stream.isTTY) this.#spinner ??= setInterval(() => this.#spin(), 100);
  }

  #spin(): void {
    const { c, width } = this.#look;
    const elapsed = this.#since();
    const line = `${this.#doing}${elapsed >= 1000 ? ` (${formatDuration(elapsed - (elapsed % 1000))})` : ''}`;
    this.#write(
      `  ${c.cyan(SPINNER.charAt(Math.floor(elapsed / 100) % SPINNER.length))}  ${c.dim(cell(line, width - 6))}`,
    );
  }

  #write(text: string): void {
    this.#stream.write(this.#stream.isTTY ? `\r\x1b[K${text}` : text);
  }
}

function doing({ run, steps, events }: Trace): string {
  if (run.state === 'waiting') return `parked ${events.at(-1)?.detail}`;
  if (run.state === 'queued') return 'waiting for its turn';
  const open = steps.at(-1)?.calls.filter(({ ok }) => ok === null) ?? [];
  return open.length > 0 ? `calling ${open.map(({ tool }) => tool).join(', ')}` : 'thinking';
}
