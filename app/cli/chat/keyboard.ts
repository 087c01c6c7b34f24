/** The owner's messages, from a terminal or from a pipe. */

import { createInterface, type Interface, type Key } from 'node:readline';
import { yesOrNo } from '../approver.ts';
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
    if (!typedAhead) await this.#arrival();
    return this.#messages.shift();
  }

  /**
   * On a terminal only what is typed after the question answers it. From a pipe the next line does, if it is a yes or a
   * no; any other stays a message.
   */
  async confirm(question: string, signal: AbortSignal): Promise<boolean | undefined> {
    const { isInteractive } = this.#screen;
    const [prompt, begun] = [this.#lines.getPrompt(), this.#lines.line];
    const typedAhead = isInteractive ? this.#messages.splice(0) : [];
    const wake = (): void => this.#wake?.();
    signal.addEventListener('abort', wake);
    if (isInteractive && !this.#ended) this.#clearLine();
    if (!isInteractive) process.stderr.write(`${question}\n`);
    this.#lines.setPrompt(question);
    try {
      while (!signal.aborted) {
        if (this.#messages.length === 0) await this.#arrival();
        const [line] = this.#messages;
        const answer = line === undefined || signal.aborted ? undefined : yesOrNo(line);
        if (answer !== undefined || (isInteractive && line !== undefined)) this.#messages.shift();
        if (answer !== undefined || !isInteractive || this.#ended) return answer;
      }
      return undefined;
    } finally {
      signal.removeEventListener('abort', wake);
      this.#lines.setPrompt(prompt);
      this.#messages.unshift(...typedAhead);
      if (isInteractive && !this.#ended) this.#clearLine(begun);
    }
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

  /** Prompts, until there is a message or there will be none. */
  async #arrival(): Promise<void> {
    if (this.#ended) return;
    const arrival = new Promise<void>((resolve) => {
      this.#wake = resolve;
    });
    await this.#screen.prompting(() => this.#lines.prompt(true), arrival);
  }

  #clearLine(newText = ''): void {
    for (const name of ['e', 'u']) this.#lines.write(null, { ctrl: true, name });
    this.#lines.write(newText);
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
    this.#clearLine();
    if (this.onInterrupt) this.onInterrupt();
    else if (wasEmpty) this.close();
  }
}
