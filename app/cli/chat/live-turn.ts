/** Shows one turn of a chat as it happens: the model's words on stdout, and its calls on stderr. */
import type { JournalEvent } from '../../../src/journal/events.ts';
import type { Piece } from '../../../src/journal/live-text.ts';
import type { Run } from '../../../src/journal/run.ts';
import { showableLength } from '../../../src/models/soundness.ts';
import { Progress } from '../output/progress.ts';
import { printable, writeOut } from '../output/terminal.ts';
import type { Screen } from './screen.ts';

/** The journal is the authority. The stream only lets the words of a call be shown before the call has ended. */
export class LiveTurn {
  readonly #progress: Progress;
  readonly #screen: Screen;
  #events = 0;
  /** Pieces of a call that the journal has yet to reach. */
  #early: Piece[] = [];
  /** Of the call under way. */
  #heard = '';
  #shown = '';
  #lastSaid = '';
  /** An answer that may yet be rejected is shown only at the end. */
  #verifies = false;

  constructor(runId: string, screen: Screen) {
    this.#screen = screen;
    this.#progress = new Progress(process.stderr, runId, { callsOnly: true });
  }

  hear(piece: Piece): void {
    if (piece.after > this.#events) this.#early.push(piece);
    if (piece.after !== this.#events || piece.offset !== this.#heard.length) return;
    this.#heard += piece.text;
    this.#show(this.#heard.slice(0, showableLength(this.#heard)).trim());
  }

  update(journal: JournalEvent[]): void {
    for (const event of journal.slice(this.#events)) {
      this.#verifies ||= event.type === 'prepared' && event.verifies === true;
      const isHeld = this.#verifies && event.type === 'replied' && event.calls.length === 0;
      this.#finish(
        (event.type === 'replied' && !isHeld) || event.type === 'summed_up' ? event.text.trim() : '',
      );
      this.#progress.update(journal.slice(0, ++this.#events));
    }
    for (const piece of this.#early.splice(0)) this.hear(piece);
  }

  /** The output may have more than the model said, such as what is missing. */
  close(run: Run, workedHere: boolean): void {
    const output = run.output ?? '';
    const rest = output.startsWith(this.#lastSaid) ? output.slice(this.#lastSaid.length) : output;
    this.#finish(rest.trim());
    this.stop();
    this.#progress.close(run, workedHere);
  }

  cancelling(): void {
    this.#progress.announce('cancelling');
  }

  stop(): void {
    this.#endLine();
    this.#progress.hush();
  }

  #finish(text: string): void {
    // What was shown of a reply that was then discarded stays on a line of its own.
    if (!text.startsWith(this.#shown)) this.#endLine();
    this.#show(text);
    this.#endLine();
    this.#heard = '';
    this.#lastSaid = text || this.#lastSaid;
  }

  #show(text: string): void {
    if (text.length <= this.#shown.length) return;
    if (this.#shown === '') this.#progress.hush();
    writeOut(printable(text.slice(this.#shown.length)));
    this.#shown = text;
    this.#screen.setMidLine(true);
  }

  #endLine(): void {
    if (this.#shown !== '') writeOut('\n');
    this.#shown = '';
    this.#screen.setMidLine(false);
  }
}
