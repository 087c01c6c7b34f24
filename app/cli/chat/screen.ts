/** Keeps the three that write to a chat's terminal out of each other's way: the answer, what is typed, and the log. */
import { Writable } from 'node:stream';

export class Screen {
  readonly isInteractive = process.stdin.isTTY && process.stderr.isTTY;
  #redraw?: () => void;
  #held?: string[];

  /** What is typed shows only at the prompt. */
  readonly echo = Object.defineProperty(
    new Writable({
      write: (chunk: Buffer, _encoding, done) => {
        if (this.#redraw) process.stderr.write(chunk);
        done();
      },
    }),
    'columns',
    { get: () => process.stderr.columns },
  );

  /** A line of the log. It waits for the end of an answer's line. */
  log(text: string): void {
    if (this.#held) return void this.#held.push(text);
    process.stderr.write(text);
    this.redraw();
  }

  redraw(): void {
    this.#redraw?.();
  }

  async prompting(draw: () => void, until: Promise<void>): Promise<void> {
    this.#redraw = this.isInteractive ? draw : undefined;
    this.redraw();
    await until;
    this.#redraw = undefined;
  }

  /** Holds the log back while a line of the answer is open. */
  setMidLine(isOpen: boolean): void {
    const held = this.#held ?? [];
    this.#held = isOpen ? held : undefined;
    if (!isOpen) for (const text of held) this.log(text);
  }
}
