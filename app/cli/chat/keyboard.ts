/** The owner's messages, from a terminal or from a pipe. */
import { createInterface, type Interface } from 'node:readline';

/** Lines that reach a terminal closer together than this were pasted, and are one message. */
const PASTE_MS = 30;

export class Keyboard {
  readonly isTerminal = process.stdin.isTTY && process.stderr.isTTY;
  /** What Ctrl-C does on a terminal. With nothing set, it ends the input. */
  onInterrupt?: () => void;
  readonly #lines: Interface;
  readonly #messages: string[] = [];
  #pasted: string[] = [];
  #pasting?: NodeJS.Timeout;
  #ended = false;
  #wake?: () => void;

  constructor(prompt: string) {
    const output = this.isTerminal ? process.stderr : undefined;
    this.#lines = createInterface({ input: process.stdin, output, prompt, terminal: this.isTerminal })
      .on('line', (line) => this.#receive(line))
      .on('SIGINT', () => (this.onInterrupt ? this.onInterrupt() : this.close()))
      .on('close', () => {
        this.#ended = true;
        this.#send();
      });
  }

  /** Undefined once there are no more. */
  async next(): Promise<string | undefined> {
    while (this.#messages.length === 0 && !this.#ended) {
      if (this.isTerminal) this.#lines.prompt(true);
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    return this.#messages.shift();
  }

  /** What was typed ahead is dropped. */
  close(): void {
    this.#pasted = [];
    this.#messages.length = 0;
    this.#lines.close();
  }

  #receive(line: string): void {
    this.#pasted.push(line);
    clearTimeout(this.#pasting);
    if (!this.isTerminal) return this.#send();
    // A paste that does not end with a line break is still being written.
    this.#pasting = setTimeout(() => this.#lines.line === '' && this.#send(), PASTE_MS);
  }

  #send(): void {
    const message = this.#pasted.splice(0).join('\n').trim();
    if (message !== '') this.#messages.push(message);
    this.#wake?.();
  }
}
