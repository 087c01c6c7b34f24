/** The owner's messages, from a terminal or from a pipe. */
import { createInterface, type Interface, type Key } from 'node:readline';
import { printable } from '../output/terminal.ts';
import type { Screen } from './screen.ts';

/** A terminal that is asked to will mark what is pasted, so that its line breaks send nothing. */
const PASTE = { on: '\x1b[?2004h', off: '\x1b[?2004l', start: '\x1b[200~', end: '\x1b[201~' };

export class Keyboard {
  /** What Ctrl-C does on a terminal. With nothing set it clears the message, or if there is none, ends the input. */
  onInterrupt?: () => void;
  readonly #screen: Screen;
  readonly #lines: Interface;
  #messages: string[] = [];
  /** The earlier lines of the message that is being written. */
  #pasted: string[] = [];
  #isPasting = false;
  #ended = false;
  #wake?: () => void;

  constructor(screen: Screen, prompt: string) {
    const terminal = screen.isInteractive;
    this.#screen = screen;
    this.#lines = createInterface({
      input: process.stdin,
      output: terminal ? screen.echo : undefined,
      prompt,
      terminal,
    })
      .on('line', (line) => this.#receive(line))
      .on('SIGINT', () => this.#interrupt())
      .on('SIGCONT', () => {
        this.#markPastes(true);
        this.#lines.resume();
      })
      // A terminal that has hung up gives errors, and no end.
      .on('error', () => this.close())
      .on('close', () => this.#end());
    process.stdin.on('keypress', (_text: unknown, { sequence }: Key) => {
      if (sequence === PASTE.start || sequence === PASTE.end) this.#isPasting = sequence === PASTE.start;
    });
    this.#markPastes(true);
  }

  /** Undefined once there are no more. */
  async next(): Promise<string | undefined> {
    const [typedAhead] = this.#messages;
    if (typedAhead && this.#screen.isInteractive)
      process.stderr.write(`${this.#lines.getPrompt()}${printable(typedAhead)}\n`);
    if (!typedAhead && !this.#ended) {
      const arrival = new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      await this.#screen.prompting(() => this.#lines.prompt(true), arrival);
    }
    return this.#messages.shift();
  }

  /** What was typed ahead is dropped. */
  close(): void {
    this.#messages = [];
    if (this.#ended) return;
    this.#end();
    try {
      this.#lines.close();
    } catch {
      // The terminal is gone, so there is no mode to restore.
    }
  }

  #end(): void {
    if (!this.#ended) this.#markPastes(false);
    this.#ended = true;
    this.#wake?.();
  }

  #markPastes(on: boolean): void {
    if (this.#screen.isInteractive) process.stderr.write(on ? PASTE.on : PASTE.off);
  }

  #receive(line: string): void {
    this.#pasted.push(line);
    const message = this.#isPasting ? undefined : this.#pasted.splice(0).join('\n').trim();
    if (message === '') this.#screen.redraw();
    if (!message) return;
    this.#messages.push(message);
    this.#wake?.();
  }

  #interrupt(): void {
    const wasEmpty = this.#lines.line === '' && this.#pasted.length === 0;
    [this.#messages, this.#pasted] = [[], []];
    for (const name of ['e', 'u']) this.#lines.write(null, { ctrl: true, name });
    if (this.onInterrupt) this.onInterrupt();
    else if (wasEmpty) this.close();
  }
}
